"""Results as rows of cells. An input's tables come back as they were, with our columns appended."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from linkcheck.core.model.results import Result
from linkcheck.core.model.seeds import Value, from_cell
from linkcheck.reports.source import Report, shown

_COLUMNS: dict[str, Callable[[Result], Value]] = {
    "verdict": lambda result: result.verdict.value,
    "reason": lambda result: result.reason,
    "detail": lambda result: result.detail,
    "status_code": lambda result: result.status_code,
    "final_url": lambda result: result.final_url,
    "redirects": lambda result: " -> ".join(f"{hop.url} ({hop.status_code})" for hop in result.redirects),
    "warnings": lambda result: "; ".join(f"{notice.code}: {notice.detail}" for notice in result.warnings),
    "suggestion": lambda result: result.suggestion,
    "attempts": lambda result: result.attempts,
    "elapsed_ms": lambda result: result.elapsed_ms,
    "checked_at": lambda result: result.checked_at,
    "referrer_count": lambda result: result.referrer_count or None,
    "referrers": lambda result: " ".join(
        shown(place.url) + f":{place.line}" * bool(place.line and place.url.startswith("file:"))
        for place in result.referrers
    ),
}
OUR_COLUMNS = [*_COLUMNS, "hyperlink"]
_READERS = list(_COLUMNS.values())


@dataclass
class Grid:
    name: str
    columns: list[str]  # the input's own
    rows: Iterator[tuple[list[Value], Result | None]]
    titles: list[list[Value]] = field(default_factory=list)


def our_cells(result: Result | None, own: list[Value]) -> list[Value]:
    if result is None:
        return [None] * len(OUR_COLUMNS)
    # Where the URL stood behind a cell's text, the row would not show what was checked.
    is_shown = any(isinstance(cell, str) and result.url in cell for cell in own)
    return [*(read(result) for read in _READERS), None if is_shown else result.url]


def our_headings(taken: list[str]) -> list[str]:
    """An input that is itself a report keeps its old columns."""
    lowered, headings = {name.lower() for name in taken}, []
    for name in OUR_COLUMNS:
        while name in lowered:
            name = f"linkcheck_{name}"
        headings.append(name)
    return headings


def grids(report: Report) -> list[Grid]:
    """One for each table, and one for the URLs that came in no table."""
    found: list[Grid] = []
    covered: set[str] = set()
    for index, piece in enumerate(report.source.tables()):
        if piece.head:
            titles = [[*map(from_cell, row)] for row in piece.head.titles]
            found.append(Grid(piece.head.name, list(piece.head.columns), _table_rows(report, index), titles))
        found[-1].columns += [""] * (max(map(len, piece.rows)) - len(found[-1].columns))
        covered.update(piece.urls)
    if not found or len(covered - {""}) < report.status.total:
        found.append(Grid("Other links" if found else "Links", ["url"], _other_rows(report, covered)))
    return found


def _table_rows(report: Report, first: int) -> Iterator[tuple[list[Value], Result | None]]:
    for index, piece in enumerate(report.source.tables(first)):
        if index and piece.head:
            return
        for cells, found in zip(piece.rows, report.source.look_up(piece.urls), strict=True):
            result = found and report.run.marked(found, report.all_referrers)
            if report.keeps(result) if result else not report.only:
                yield [*map(from_cell, cells)], result


def _other_rows(report: Report, covered: set[str]) -> Iterator[tuple[list[Value], Result | None]]:
    return (([result.url], result) for result in report.results() if result.url not in covered)
