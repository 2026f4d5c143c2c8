"""The options that say what becomes of a job's results."""

from dataclasses import dataclass

from linkcheck.core.options import values as v
from linkcheck.core.options.declaring import JOB, option


# fmt: off
@dataclass(frozen=True)
class ReportOptions:
    fail_on: tuple[str, ...] = option(("broken", "unreachable"), JOB, v.several(v.failure_rule, commas=True), "WHAT",
        "What fails the run: verdicts, reasons, warning codes, 'warning', 'new' or 'none'")
    baseline: str | None = option(None, JOB, v.text, "JOB",
        "The job to compare with. Without it, the last finished job with the same input")
    retention: float = option(30 * 86_400.0, JOB, v.duration, "DURATION",
        "How long a job is kept after its last activity; 0 for ever")
    webhook: str | None = option(None, JOB, v.web_url, "URL", "Called when the job finishes", secret=True)
    webhook_format: str = option("json", JOB, v.one_of("json", "slack"), "json|slack", "The webhook's message")
    webhook_secret: str | None = option(None, JOB, v.text, "", "Signs the webhook's message", flag=False, secret=True)
# fmt: on
