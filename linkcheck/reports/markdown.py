"""Markdown, for an issue or a pull request: the totals, and what needs attention."""

import re
from collections.abc import Iterable
from typing import IO

from linkcheck.core.model.results import Result, position, shown
from linkcheck.core.text import printable
from linkcheck.reports.source import Report, by_group, likes

_MARKUP = re.compile(r"[\\`*_\[\]|~$#!]")
_PLACES_SHOWN = 3


def _text(text: str) -> str:
    escaped = printable(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _MARKUP.sub(r"\\\g<0>", escaped).replace("@", "@\u200b")  # so that @name notifies nobody on GitHub


def _places(report: Report, result: Result) -> str:
    places = result.referrers if report.all_referrers else result.referrers[:_PLACES_SHOWN]
    named = [_text(shown(place.url)) + f" {_text(position(place))}".rstrip() for place in places]
    more = result.referrer_count - len({place.url for place in places})
    return ", ".join(named) + (f" and {more:,} more" if more > 0 else "")


def write(report: Report, out: IO[str]) -> None:
    status = report.status
    title = report.look.title or f"Link check of {', '.join(status.sources)}"
    out.write(f"# {_text(title)}\n\n{status.total:,} URLs: {status.tally}.\n\n")
    out.writelines(f"> **{_text(notice)}**\n\n" for notice in report.notices)
    if changes := report.changes:
        out.write(f"{_text(changes.heading)}: {changes.tally}.\n\n")
    _table(report, report.findings(), "", out)
    _table(report, report.accepted_findings(), "\n## Accepted\n\n", out)


def _table(report: Report, results: Iterable[Result], heading: str, out: IO[str]) -> None:
    for number, group in enumerate(by_group(results)):
        result = group[0]
        if not number:
            out.write(f"{heading}| Verdict | URL | Evidence | Suggestion | Found on | Change | Failing since |\n")
            out.write("|---|---|---|---|---|---|---|\n")
        note = [f"Accepted: {result.accepted}"] if result.accepted not in (None, "accepted") else []
        evidence = " ".join([result.detail, *(each.detail for each in result.warnings), *note, likes(group)]).strip()
        cells = [result.verdict, *map(_text, (shown(result.url), evidence, shown(result.suggestion or "")))]
        cells += [_places(report, result), result.change or "", _text((result.failing_since or "")[:10])]
        out.write(f"| {' | '.join(cells)} |\n")
