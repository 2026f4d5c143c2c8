"""CSV. Several input tables share one header, and a `sheet` column says which table each row is from."""

import csv
import re
from collections import Counter
from typing import IO

from linkcheck.core.model.seeds import Value
from linkcheck.core.text import printable
from linkcheck.reports import grids
from linkcheck.reports.source import Report

_FORMULA = re.compile(r"[\t\r]|\s*[=@]|\s*[+-](?![0-9.,]*$)")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def _escaped(value: Value, is_own: bool) -> Value:
    """Prefixes an apostrophe to text that a spreadsheet would run as a formula. Input cells keep their line breaks."""
    if not isinstance(value, str):
        return value
    if not value.isprintable():
        value = _CONTROL.sub(lambda match: printable(match[0]), value) if is_own else printable(value)
    return f"'{value}" if _FORMULA.match(value) else value


def write(report: Report, out: IO[str]) -> None:
    found, writer = grids.grids(report), csv.writer(out)
    own: dict[tuple[str, int], int] = {}  # the input's columns: (heading, nth column with that heading) -> position
    ours: dict[tuple[str, str], int] = {}
    layouts = [{at: own.setdefault(key, len(own)) for at, key in _shown_columns(grid)} for grid in found]
    our_layouts = [[ours.setdefault(key, len(ours)) for key in grid.appended] for grid in found]
    headings = [name or f"column_{place + 1}" for (name, _), place in own.items()]
    if len(found) > 1:
        headings.append("sheet")
    writer.writerow(_escaped(heading, True) for heading in headings + grids.headings(list(ours), headings))
    for grid, layout, our_layout in zip(found, layouts, our_layouts, strict=True):
        blank: list[Value] = [None] * (len(headings) + len(ours))
        if len(found) > 1:
            blank[len(own)] = "(hidden)" if grid.head.hidden else _escaped(grid.head.name, True)
        for line in grid.lines:
            row = blank.copy()
            for at, cell in enumerate(line.cells):
                if at in layout:
                    row[layout[at]] = _escaped(cell, grid.is_input)
            for place, cell in zip(our_layout, grid.our_cells(line), strict=True):
                row[len(headings) + place] = _escaped(cell, False)
            if not grid.head.hidden or any(line.results):
                writer.writerow(row)


def _shown_columns(grid: grids.Grid) -> list[tuple[int, tuple[str, int]]]:
    """The input columns to write. CSV can't hide anything, so hidden columns are dropped unless they were checked."""
    head, seen, shown = grid.head, Counter[str](), []
    checked = {column for column, _ in head.checked}
    for column, name in enumerate(head.columns):
        seen[name] += 1
        if column in checked or not (head.hidden or column in head.hidden_columns):
            shown.append((column, (name, seen[name])))
    return shown
