"""Markdown, for an issue or a pull request: the totals, and what needs attention."""

import re
from typing import IO

from linkcheck.core.model.results import Result
from linkcheck.core.text import printable
from linkcheck.reports.source import Report, shown

_MARKUP = re.compile(r"[\\`*_\[\]|~$#!]")
_PLACES_SHOWN = 3


def _text(text: str) -> str:
    escaped = printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _MARKUP.sub(r"\\\g<0>", escaped).replace("@", "@\u200b")  # or it would notify whoever has that name


def _places(report: Report, result: Result) -> str:
    places = result.referrers if report.all_referrers else result.referrers[:_PLACES_SHOWN]
    named = [_text(shown(place.url)) + (f" line {place.line}" if place.line else "") for place in places]
    more = result.referrer_count - len(places)
    return ", ".join(named) + (f" and {more:,} more" if more > 0 else "")


def write(report: Report, out: IO[str]) -> None:
    status = report.status
    out.write(f"# Link check of {_text(', '.join(status.sources))}\n\n{status.total:,} URLs: {status.tally}.\n\n")
    out.writelines(f"> **{_text(notice)}**\n\n" for notice in report.notices)
    if changes := report.changes:
        out.write(f"Since {_text(changes.old or '')}: {changes.tally}.\n\n")
    for number, result in enumerate(report.findings()):
        if not number:
            out.write("| Verdict | URL | Evidence | Suggestion | Found on |\n|---|---|---|---|---|\n")
        cells = (
            shown(result.url),
            " ".join([result.detail, *(each.detail for each in result.warnings)]),
            shown(result.suggestion or ""),
        )
        out.write(f"| {result.verdict} | {' | '.join(map(_text, cells))} | {_places(report, result)} |\n")
