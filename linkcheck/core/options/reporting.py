"""The options that say what becomes of a job's results."""

import os
from dataclasses import dataclass

from linkcheck.core.model import report_columns
from linkcheck.core.options import values as v
from linkcheck.core.options.declaring import JOB, option

# These are read where a job is submitted or its report is written. They are not stored with it.
LOOK_OPTIONS = ("title", "logo", "append")
LOCAL_OPTIONS = ("accepted", *LOOK_OPTIONS)


def _path(value: object) -> str:
    return v.text(os.fspath(value) if isinstance(value, os.PathLike) else value)


# fmt: off
@dataclass(frozen=True)
class ReportOptions:
    fail_on: tuple[str, ...] = option(("broken", "unreachable"), JOB, v.several(v.failure_rule, commas=True), "WHAT",
        "What fails the run: verdicts, reasons, warning codes, 'warning', 'new' or 'none'")
    unreachable_grace: float = option(0.0, JOB, v.duration, "DURATION",
        "An unreachable link fails the run only once it has failed for this long")
    baseline: str | None = option(None, JOB, _path, "JOB|FILE",
        "The job or JSON Lines report to compare with. Without it, the last finished job with the same input")
    accepted: str | None = option(None, JOB, _path, "FILE",
        "Findings that keep their verdict, and don't fail the run. Without it, linkcheck-accepted.toml if present")
    title: str | None = option(None, JOB, v.text, "TEXT", "The title of HTML, XLSX and Markdown reports")
    logo: str | None = option(None, JOB, _path, "FILE", "A PNG, JPEG or SVG picture for the HTML and XLSX reports")
    append: tuple[str, ...] = option((), JOB, v.several(v.one_of(*report_columns.ALL), commas=True), "COLUMNS",
        "The columns that CSV and XLSX reports append after the verdict. Without it, all")
    retention: float = option(40 * 86_400.0, JOB, v.duration, "DURATION",
        "How long a job is kept after its last activity; 0 for ever")
    webhook: str | None = option(None, JOB, v.web_url, "URL", "Called when the job finishes", secret=True)
    webhook_format: str = option("json", JOB, v.one_of("json", "slack"), "json|slack", "The webhook's message")
    webhook_secret: str | None = option(None, JOB, v.text, "", "Signs the webhook's message", flag=False, secret=True)
# fmt: on
