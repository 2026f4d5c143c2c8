"""GitHub Actions: annotations, and the job's summary."""

import io
import os
from collections import Counter
from typing import IO

from linkcheck.core.model.errors import RunError
from linkcheck.core.model.results import Result
from linkcheck.core.text import counted, for_a_log, printable
from linkcheck.reports import code_places, markdown
from linkcheck.reports.code_places import CodePlace
from linkcheck.reports.source import Report

MOST_ANNOTATIONS = 10  # per level and step; GitHub silently drops the rest
_MOST_SUMMARY = 1_000_000  # bytes; GitHub discards a summary of more than 1 MiB


def _message(text: str) -> str:
    return printable(text).replace("%", "%25")


def _property(text: str) -> str:
    return _message(text).replace(":", "%3A").replace(",", "%2C")


def write(report: Report, out: IO[str]) -> None:
    written = Counter[str]()
    if notices := report.notices:
        out.write(f"::warning title=linkcheck::{'%0A'.join(map(_message, notices))}\n")
        written["warning"] += 1
    places = [
        ((not report.run.fails_the_run(result), number > 0), result, place)
        for result in report.findings(all_referrers=True)
        for number, place in enumerate(code_places.of(result))
    ]
    # Findings that fail the job come first, and every finding's first location comes before any second one.
    for _, result, place in sorted(places, key=lambda entry: entry[0]):
        level = "error" if result.is_broken else "warning"
        written[level] += 1
        out.write(_annotation(level, result, place) if written[level] <= MOST_ANNOTATIONS else _log_line(result, place))
    if unshown := sum(max(0, count - MOST_ANNOTATIONS) for count in written.values()):
        more = counted(unshown, "more place")
        out.write(f"::notice title=linkcheck::The step's log has {more}, since GitHub shows only ten annotations.\n")
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        _add_summary(report, path)


def _annotation(level: str, result: Result, place: CodePlace) -> str:
    position = f"file={_property(place.path)},line={place.line}," if place.path else ""
    title = f"title={result.verdict} link ({result.reason})"
    return f"::{level} {position}{title}::{_message(code_places.message(result, place))}\n"


def _log_line(result: Result, place: CodePlace) -> str:
    position = f"{place.path}:{place.line}: " if place.path else ""
    return for_a_log(f"{result.verdict}: {position}{code_places.message(result, place)}") + "\n"


def _add_summary(report: Report, path: str) -> None:
    text = io.StringIO()
    markdown.write(report, text)
    summary = text.getvalue().encode(errors="replace")
    try:
        with open(path, "ab") as file:
            room = max(0, _MOST_SUMMARY - file.tell())
            if len(summary) > room:
                whole_lines = summary[:room].rpartition(b"\n")[0]
                summary = whole_lines + b"\n\nThe rest is left out, since GitHub takes no more.\n"
            file.write(summary + b"\n")
    except OSError as error:
        raise RunError(f"can't write the job summary {path}: {error.strerror}") from None
