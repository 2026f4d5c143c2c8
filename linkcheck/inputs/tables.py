"""Turning sheets into pieces that keep every row and column."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from linkcheck.core import urls
from linkcheck.core.model.seeds import PIECE_ROWS, Piece, TableHead, to_cell
from linkcheck.core.text import encodable
from linkcheck.inputs import columns
from linkcheck.inputs.columns import Layout, NoSuchColumnError, Row
from linkcheck.inputs.limits import InputError

_SAMPLE = 500
_LONGEST_SAMPLE = 100_000


@dataclass
class Sheet:
    name: str
    rows: Iterator[Row]


def pieces(sheets: Iterable[Sheet], column: str | None) -> Iterator[Piece]:
    """Sheets without URLs, or without the column that was asked for, are left out."""
    missing: NoSuchColumnError | None = None
    found = False
    for number, sheet in enumerate(sheets):
        try:
            sample, layout = _look_at(sheet, column)
        except NoSuchColumnError as error:
            missing = missing or error
            continue
        except InputError as error:
            raise InputError(f"in sheet {sheet.name!r}, {error}" if number else str(error)) from None
        if layout:
            found = True
            yield from _pieces(sheet, sample, layout)
    if missing and not found:
        raise missing


def _look_at(sheet: Sheet, column: str | None) -> tuple[list[Row], Layout | None]:
    sample = list(islice(sheet.rows, _SAMPLE))
    layout = columns.find(sample, column)
    if layout is None and len(sample) == _SAMPLE:
        sample += islice(sheet.rows, _LONGEST_SAMPLE)
        layout = columns.find(sample, column)
    return sample, layout


def _pieces(sheet: Sheet, sample: list[Row], layout: Layout) -> Iterator[Piece]:
    start = 0 if layout.header is None else layout.header + 1
    header = sample[start - 1] if start else Row([])
    names = [encodable("" if cell is None else str(cell)) for cell in header.cells]
    titles = [[*map(to_cell, row.cells)] for row in sample[: max(start - 1, 0)]]
    head: TableHead | None = TableHead(encodable(sheet.name), names, titles)
    rows = chain(sample[start:], sheet.rows)
    while batch := list(islice(rows, PIECE_ROWS)):
        listed = [_url(row, layout.column, header) for row in batch]
        yield Piece(listed, [[*map(to_cell, row.cells)] for row in batch], head)
        head = None


def _url(row: Row, column: int, header: Row) -> str:
    url = row.url(0 if row.stray else column)
    if url.startswith("http"):
        return encodable(url)
    is_comment = (
        row.text(0).startswith("#") and not urls.looks_like_url(url) and (column == 0 or row.text(0)[1:2] == " ")
    )
    return "" if is_comment or row.cells == header.cells else encodable(url)
