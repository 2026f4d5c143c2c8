"""CSV. Several tables share one header, with a column that says which each row is from."""

import csv
import re
from collections import Counter
from typing import IO

from linkcheck.core.model.seeds import Value
from linkcheck.reports import grids
from linkcheck.reports.source import Report

_FORMULA = re.compile(r"[\t\r]|\s*[=@]|\s*[+-](?![0-9.,]*$)")


def _inert(value: Value) -> Value:
    """An apostrophe keeps a spreadsheet program from running text as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write(report: Report, out: IO[str]) -> None:
    found, writer = grids.grids(report), csv.writer(out)
    places: dict[tuple[str, int], int] = {}  # by heading, and which of that name it is
    layouts = [[places.setdefault(key, len(places)) for key in _keys(grid.columns)] for grid in found]
    headings = [name or f"column_{place + 1}" for (name, _), place in places.items()] + ["sheet"] * (len(found) > 1)
    writer.writerow(map(_inert, headings + grids.our_headings(headings)))
    for grid, layout in zip(found, layouts, strict=True):
        for cells, result in grid.rows:
            row: list[Value] = [None] * len(places)
            for place, cell in zip(layout, cells, strict=False):
                row[place] = cell
            writer.writerow(map(_inert, row + [grid.name] * (len(found) > 1) + grids.our_cells(result, cells)))


def _keys(columns: list[str]) -> list[tuple[str, int]]:
    seen = Counter[str]()
    keys = []
    for name in columns:
        seen[name] += 1
        keys.append((name, seen[name]))
    return keys
