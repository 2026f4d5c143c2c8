"""Results as rows of cells, for CSV and XLSX. An input's tables are kept, with result columns appended."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from operator import attrgetter
from typing import NamedTuple

from linkcheck.core.model import report_columns
from linkcheck.core.model.findings import Referrer, Verdict
from linkcheck.core.model.results import Result, severity, shown
from linkcheck.core.model.seeds import TableHead, Value, from_cell
from linkcheck.reports.source import Report


def _place(place: Referrer) -> str:
    return f"{shown(place.url)}:{place.line}" if place.line and place.url.startswith("file:") else shown(place.url)


_READERS: dict[str, Callable[[Result], Value]] = {name: attrgetter(name) for name in report_columns.ALL} | {
    "verdict": lambda result: result.verdict.value,
    "redirects": lambda result: " -> ".join(f"{hop.url} ({hop.status_code})" for hop in result.redirects),
    "warnings": lambda result: "; ".join(f"{notice.code}: {notice.detail}" for notice in result.warnings),
    "referrer_count": lambda result: result.referrer_count or None,
    "referrers": lambda result: " ".join(dict.fromkeys(map(_place, result.referrers))),
    "hyperlink": lambda result: result.url,
}


class Line(NamedTuple):
    number: int  # in the input's sheet, from 0
    cells: list[Value]  # the cells of the input row
    results: Sequence[Result | None]  # one for each column that was checked


@dataclass
class Grid:
    head: TableHead
    names: Sequence[str]  # the result fields, which are appended once for each checked column
    lines: Iterator[Line]
    is_input: bool = True  # False for the grid of URLs that came from no input table

    @property
    def appended(self) -> list[tuple[str, str]]:
        """Each appended column's field and label. The label names the checked column, if that would be unclear."""
        is_unclear = len(self.head.checked) > 1 or (self.head.has_rivals and "final_url" not in self.names)
        labels = [label for _, label in self.head.checked] if is_unclear else [""]
        return [(name, label) for label in labels for name in self.names]

    def our_cells(self, line: Line) -> list[Value]:
        cells: list[Value] = []
        for result in line.results:
            values = [_READERS[name](result) if result else None for name in self.names]
            # The hyperlink column stays empty if a cell of the row already shows the URL.
            if (
                result
                and "hyperlink" in self.names
                and any(isinstance(cell, str) and result.url in cell for cell in line.cells)
            ):
                values[self.names.index("hyperlink")] = None
            cells += values
        return cells


def headings(appended: Sequence[tuple[str, str]], own: Sequence[str]) -> list[str]:
    taken = {name.lower() for name in own}
    if len(appended) == 1:
        taken.add("verdict")  # forces a prefix, since a single `verdict` column could be the user's own
    return [report_columns.heading(name, label, taken) for name, label in appended]


def grids(report: Report) -> list[Grid]:
    """Returns a grid for each input table, and one for the URLs that came from no table."""
    names = report.look.columns or (report_columns.ALL if report.source.spec.crawls else report_columns.USUAL)
    found: list[Grid] = []
    for index, chunk in enumerate(report.source.tables()):
        if chunk.head:
            found.append(Grid(chunk.head, names, _table_lines(report, index)))
        columns = found[-1].head.columns
        columns += [""] * (max(map(len, chunk.rows)) - len(columns))
    covered = _unless_all(report) if found else set()
    if covered is not None:
        head = TableHead("Other links" if found else "Links", ["url"])
        others = (result for result in report.results() if result.url not in covered)
        found.append(Grid(head, names, (Line(0, [result.url], [result]) for result in others), is_input=False))
    return found


def _unless_all(report: Report) -> set[str] | None:
    """The URLs that the tables have, or None if those are all of the job's."""

    def listed() -> Iterator[str]:
        return (url for chunk in report.source.tables() for url in chunk.listed if url)

    # A job has its URLs in the order of its input. So if they all came from tables, one walk along both shows it.
    rest = listed()
    if all(url in rest for url in report.source.urls()):
        return None
    covered = set(listed())
    return covered if len(covered) < report.status.total else None


def _table_lines(report: Report, first: int) -> Iterator[Line]:
    for index, chunk in enumerate(report.source.tables(first)):
        if index and chunk.head:
            return
        later = [url for cell in chunk.several.values() for url in cell]
        of_later = dict(zip(later, report.source.look_up(later), strict=True))
        for number, (cells, *found) in enumerate(zip(chunk.rows, *report.source.of_rows(chunk), strict=True)):
            others = [[of_later[url] for url in cell[1:]] for cell in chunk.in_row(number)] if later else repeat(())
            results = [_of_cell(report, first, *rest) for first, rest in zip(found, others, strict=False)]
            if not report.only or any(each and report.keeps(each) for each in results):
                yield Line(chunk.first_row + number, [*map(from_cell, cells)], results)


def _of_cell(report: Report, *found: Result | None) -> Result | None:
    """A cell with several URLs gets the worst of their results, and a detail that names each that is not ok."""
    results = [report.run.marked(each, report.all_referrers) for each in found if each]
    if len(results) < 2:
        return results[0] if results else None
    results.sort(key=severity, reverse=True)
    told = [
        f"{each.url} is {each.verdict}: {each.detail}"
        for each in results
        if each.verdict is not Verdict.OK or each is results[0]
    ]
    return replace(results[0], detail=" ".join([f"The cell has {len(results)} URLs.", *told]))
