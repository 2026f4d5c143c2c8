"""CSV. Several tables share one header, with a column that says which each row is from."""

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


def _inert(value: Value, is_own: bool) -> Value:
    """An apostrophe keeps a spreadsheet program from running text. The input's own cells keep their line breaks."""
    if not isinstance(value, str):
        return value
    if not value.isprintable():
        value = _CONTROL.sub(lambda match: printable(match[0]), value) if is_own else printable(value)
    return f"'{value}" if _FORMULA.match(value) else value


def write(report: Report, out: IO[str]) -> None:
    found, writer = grids.grids(report), csv.writer(out)
    own: dict[tuple[str, int], int] = {}  # by heading, and which of that name it is
    ours: dict[tuple[str, str], int] = {}
    layouts = [{at: own.setdefault(key, len(own)) for at, key in _shown_columns(grid)} for grid in found]
    our_layouts = [[ours.setdefault(key, len(ours)) for key in grid.appended] for grid in found]
    headings = [name or f"column_{place + 1}" for (name, _), place in own.items()]
    if len(found) > 1:
        headings.append("sheet")
    writer.writerow(_inert(heading, True) for heading in headings + grids.headings(list(ours), headings))
    for grid, layout, our_layout in zip(found, layouts, our_layouts, strict=True):
        blank: list[Value] = [None] * (len(headings) + len(ours))
        if len(found) > 1:
            blank[len(own)] = "(hidden)" if grid.head.hidden else _inert(grid.head.name, True)
        for line in grid.lines:
            row = blank.copy()
            for at, cell in enumerate(line.cells):
                if at in layout:
                    row[layout[at]] = _inert(cell, grid.is_input)
            for place, cell in zip(our_layout, grid.our_cells(line), strict=True):
                row[len(headings) + place] = _inert(cell, False)
            if not grid.head.hidden or any(line.results):
                writer.writerow(row)


def _shown_columns(grid: grids.Grid) -> list[tuple[int, tuple[str, int]]]:
    """CSV can hide nothing, so of what the workbook hid only the URLs come out."""
    head, seen, shown = grid.head, Counter[str](), []
    checked = {column for column, _ in head.checked}
    for column, name in enumerate(head.columns):
        seen[name] += 1
        if column in checked or not (head.hidden or column in head.hidden_columns):
            shown.append((column, (name, seen[name])))
    return shown
