"""One self-contained HTML file. It holds the results as JSON, and its script inserts them only as text."""

import base64
import dataclasses
import hashlib
from collections import Counter
from importlib.resources import files
from typing import IO, Any

import jinja2

from linkcheck.core.model.findings import REASONS, WARNINGS, Verdict
from linkcheck.core.model.results import Result, shown
from linkcheck.core.version import VERSION
from linkcheck.reports.json_lines import encode
from linkcheck.reports.source import Report, shown_text

MEANINGS = {reason: meaning for reason, (_, meaning) in REASONS.items()} | WARNINGS
SHARED_SCRIPTS = ("dom.js", "overview.js", "filters.js", "timeline.js", "rows.js", "findings.js")
_NOT_SHOWN = ("attempts", "elapsed_ms", "trace")


def asset(name: str) -> str:
    return (files("linkcheck.reports") / "assets" / name).read_text(encoding="utf-8")


def _as_script_data(value: object) -> str:
    return encode(value).replace("<", "\\u003c")


def _csp_hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def write(report: Report, out: IO[str]) -> None:
    script, style = "\n".join(map(asset, (*SHARED_SCRIPTS, "matching.js", "report.js"))), asset("style.css")
    template = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(asset("report.html"))
    # The tiles count the whole job, even where `only` leaves its accepted rows out.
    accepted = None
    if report.only and report.run.accepts:
        accepted = Counter(each.verdict.value for each in report.run.accepted_results())
    about = {
        "job": dataclasses.replace(report.status, baseline=None),  # it may be a local path, and reports are passed on
        "meanings": MEANINGS,
        "changes": _changes(report),
        "accepted": accepted,
        "isFiltered": bool(report.only),
    }
    logo = report.look.logo
    page = template.generate(
        status=report.status,
        notices=report.notices,
        title=report.look.title,
        logo=logo and f"data:{logo.media_type};base64,{base64.b64encode(logo.content).decode()}",
        only=sorted(report.only),
        version=VERSION,
        policy=f"default-src 'none'; script-src {_csp_hash(script)}; style-src {_csp_hash(style)}; img-src data:",
        script=script,
        style=style,
        about=_as_script_data(about),
        rows=map(_as_script_data, map(_row, report.results(all_referrers=True))),
    )
    out.writelines(page)


def _changes(report: Report) -> dict[str, Any] | None:
    if not (changes := report.changes):
        return None
    shows_fixed = not report.only or "fixed" in report.only
    return {
        **changes.counts,
        "old_at": changes.old_at,
        "removed": [*map(shown, report.run.removed())] if shows_fixed else [],
        "new_pages": {shown(url): [*map(shown, pages)] for url, pages in changes.new_pages.items()},
    }


def _row(result: Result) -> dict[str, Any]:
    row = {name: value for name, value in result.to_dict().items() if value and name not in _NOT_SHOWN}
    if result.final_url == result.url or not result.redirects:
        row.pop("final_url", None)
    if result.history:
        row["history"] = result.history
    if result.verdict is Verdict.OK:
        row.pop("last_ok", None)  # it repeats `checked_at`
    if result.referrers:
        row["referrers"] = [
            {
                "url": shown(place.url),
                "text": shown_text(place),
                "element": place.element,
                "line": place.line,
                "column": place.column,
            }
            for place in result.referrers
        ]
    return row | {name: shown(row[name]) for name in ("url", "suggestion") if name in row}
