"""XLSX. Text is only ever written as a string, so none can become a formula."""

from __future__ import annotations

import datetime as dt
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

import xlsxwriter

from linkcheck.core.model.findings import REASONS
from linkcheck.core.model.results import Result
from linkcheck.core.model.seeds import Value
from linkcheck.reports import grids
from linkcheck.reports.source import Report, shown

_MOST_ROWS = 1_048_576
_NOT_IN_NAMES = re.compile(r"[\[\]:*?/\\\x00-\x1f]|^'|'$")
_COLOURS = {"ok": "#D9F2E0", "broken": "#FBD9D6", "unreachable": "#FDE5C8", "blocked": "#E6DFF7", "unknown": "#FFF4C2"}
_WIDTHS = {
    "verdict": 13,
    "reason": 20,
    "detail": 55,
    "final_url": 45,
    "checked_at": 21,
    "url": 60,
    "link": 60,
    "page": 60,
}
_TIMES = {dt.datetime: "yyyy-mm-dd hh:mm:ss", dt.date: "yyyy-mm-dd", dt.time: "hh:mm:ss", dt.timedelta: "[h]:mm:ss"}


def write(report: Report, out: IO[bytes]) -> None:
    settings = {"constant_memory": True, "remove_timezone": True, "use_zip64": True}
    with xlsxwriter.Workbook(out, settings) as workbook:
        book, causes = _Book(workbook), Counter[str]()
        for grid in grids.grids(report):
            headings = [*grid.columns, *grids.our_headings(grid.columns)]
            book.add_table(grid.name, headings, _rows(grid, causes), grid.titles, verdicts_at=len(grid.columns))
        if report.source.spec.crawls:
            book.add_table(
                "Where to fix",
                ["page", "line", "element", "text", "link", "verdict", "detail"],
                _places(report),
                verdicts_at=5,
            )
        book.add_summary(_summary(report, causes))


def _rows(grid: grids.Grid, causes: Counter[str]) -> Iterator[list[Value]]:
    for cells, result in grid.rows:
        if result:
            causes[result.reason] += 1
        yield cells + [None] * (len(grid.columns) - len(cells)) + grids.our_cells(result, cells)


def _places(report: Report) -> Iterator[list[Value]]:
    failing: Iterable[Result] = (result for result in report.results(all_referrers=True) if result.is_broken)
    for result in failing:
        for place in result.referrers:
            yield [
                shown(place.url),
                place.line,
                place.element,
                place.text,
                shown(result.url),
                result.verdict.value,
                result.detail,
            ]


def _summary(report: Report, causes: Counter[str]) -> Iterator[tuple[bool, Sequence[Value]]]:
    """Rows, each with whether it is a heading."""
    status = report.status
    yield True, ["Link check", status.id]
    yield False, ["Input", ", ".join(status.sources)]
    yield False, ["Started", status.created_at]
    yield False, ["Different URLs", status.total]
    yield from ((False, ["Note", notice]) for notice in report.notices)
    sections: dict[tuple[str, ...], Iterable[Sequence[Value]]] = {
        ("Verdict", "URLs"): status.counts.items(),
        ("Reason", "Rows", "Meaning"): ((reason, count, REASONS[reason][1]) for reason, count in causes.most_common()),
    }
    if report.changes:
        sections[f"Since {report.changes.old}", "URLs"] = (
            (kind.replace("_", " "), count) for kind, count in report.changes.counts.items()
        )
    for heading, rows in sections.items():
        yield from ((False, []), (True, heading))
        yield from ((False, row) for row in rows)


class _Book:
    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._heading = workbook.add_format({"bold": True, "bg_color": "#1F2937", "font_color": "#FFFFFF"})
        self._times = {kind: workbook.add_format({"num_format": pattern}) for kind, pattern in _TIMES.items()}
        self._fills = {verdict: workbook.add_format({"bg_color": colour}) for verdict, colour in _COLOURS.items()}

    def add_table(
        self,
        name: str,
        headings: list[str],
        rows: Iterator[list[Value]],
        titles: Sequence[list[Value]] = (),
        verdicts_at: int = 0,
    ) -> None:
        """Goes on in further sheets past Excel's last row."""
        while True:
            sheet, top = self._sheet(name), len(titles)
            first = list(islice(rows, 20))
            for column, heading in enumerate(headings):
                longest = max((len(str(row[column] or "")) for row in first), default=0)
                sheet.set_column(column, column, _WIDTHS.get(heading) or min(max(longest, len(heading) + 2, 8) + 2, 60))
            for number, title in enumerate(titles):
                self._write(sheet, number, title)
            self._write(sheet, top, headings, self._heading)
            last = top
            for last, row in enumerate(islice(chain(first, rows), _MOST_ROWS - top - 1), top + 1):
                self._write(sheet, last, row)
            sheet.freeze_panes(top + 1, 0)
            sheet.autofilter(top, 0, last, len(headings) - 1)
            for verdict, fill in self._fills.items():
                rule = {"type": "cell", "criteria": "==", "value": f'"{verdict}"', "format": fill}
                sheet.conditional_format(top, verdicts_at, last, verdicts_at, rule)
            if last < _MOST_ROWS - 1:
                return

    def add_summary(self, rows: Iterable[tuple[bool, Sequence[Value]]]) -> None:
        sheet = self._sheet("Summary")
        sheet.set_column(0, 1, 28, self._workbook.add_format({"align": "left"}))
        sheet.set_column(2, 2, 55)
        for number, (is_heading, row) in enumerate(rows):
            self._write(sheet, number, row, self._heading if is_heading else None)

    def _sheet(self, wanted: str) -> Any:
        taken = {sheet.name.lower() for sheet in self._workbook.worksheets()}
        base = _NOT_IN_NAMES.sub("_", wanted[:31]) or "Links"
        names = chain([base], (f"{base[:25]} {number}" for number in range(2, 100_000)))
        return self._workbook.add_worksheet(next(name for name in names if name.lower() not in taken))

    def _write(self, sheet: Any, number: int, row: Sequence[Value], style: Any = None) -> None:
        for column, value in enumerate(row):
            if isinstance(value, str):
                # XlsxWriter would pass text in <r> tags on as markup.
                if value:
                    sheet.write_string(number, column, value[:32_766] + " " * value.endswith("</r>"), style)
            elif isinstance(value, bool):
                sheet.write_boolean(number, column, value)
            elif isinstance(value, int | float):
                sheet.write_number(number, column, value if math.isfinite(value) else 0)
            elif value is not None:
                sheet.write_datetime(number, column, value, self._times[type(value)])
