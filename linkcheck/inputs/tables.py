"""Turning sheets into pieces that keep every row and column."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, groupby, islice

from linkcheck.core import urls
from linkcheck.core.model.seeds import PIECE_ROWS, Piece, TableHead, to_cell
from linkcheck.core.text import encodable, excerpt
from linkcheck.inputs import columns, earlier_reports, layouts, plans
from linkcheck.inputs.columns import NoSuchColumnError, Place, Row
from linkcheck.inputs.limits import InputError
from linkcheck.inputs.reading import Reading

LONGEST_GAP = 50  # empty rows that are kept between two filled ones
_SAMPLE = 500
_LONGEST_SAMPLE = 100_000
_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?totals?|sum|count|average|(?:gesamt|zwischen)?summe|gesamt(?:ergebnis)?|ergebnis|anzahl"
    r"|totale|totaal|somme|suma|soma|razem|итого|всего|合計|合计|总计)(?:[ :(][^/]{0,40})?",
    re.I,
)


@dataclass
class Sheet:
    name: str
    rows: Iterator[Row]
    hidden: bool = False
    hidden_columns: tuple[int, ...] = ()


def pieces(sheets: Iterable[Sheet], reading: Reading) -> Iterator[Piece]:
    """Sheets without URLs, or without the columns that were asked for, are left out."""
    missing: dict[str, NoSuchColumnError] = {}
    found: set[str] = set()
    has_table = False
    for number, sheet in enumerate(sheets):
        try:
            table = _Table(sheet, reading)
            yield from table.pieces()
        except InputError as error:
            raise InputError(f"in sheet {sheet.name!r}, {error}" if number else str(error)) from None
        if note := table.note():
            yield Piece(notes=[note])
        if reading.keep_workbook and table.layout.checked and table.layout.header is None:
            yield Piece(
                notes=[f"{table.name} has no header row, so our columns get none, and can't be replaced later."]
            )
        # The sheet that has URLs is the one whose columns are worth naming.
        missing = missing | table.layout.missing if table.layout.left_out else table.layout.missing | missing
        found |= table.layout.found
        has_table |= bool(table.layout.checked)
    for name, absence in missing.items():
        if name not in found or not has_table:
            raise absence


class _Table:
    def __init__(self, sheet: Sheet, reading: Reading) -> None:
        self._sheet, self._reading = sheet, reading
        self._rows = map(self._prepared, enumerate(sheet.rows))
        self._sample = list(islice(self._rows, _SAMPLE))
        self._old = earlier_reports.appended(self._sample)
        self.layout = layouts.Layout()
        if earlier_reports.is_our_own_sheet(self._sample):
            return
        as_before = self._without_old_verdicts(self._old) if self._old else []
        self.layout = layouts.find(self._sample, reading, as_before)
        if not (self.layout.checked or self.layout.missing) and len(self._sample) == _SAMPLE:
            self._sample += islice(self._rows, _LONGEST_SAMPLE)
            self.layout = layouts.find(self._sample, reading)

    def _prepared(self, numbered: tuple[int, Row]) -> Row:
        number, row = numbered
        row.number = row.number or number
        for column, cell in enumerate(row.cells if self._reading.base_url else ()):
            if isinstance(cell, str) and row.url(column).startswith("/"):
                row.links = (row.links or {}) | {column: plans.located(row.url(column), self._reading.base_url)}
        return row

    def _without_old_verdicts(self, old: earlier_reports.Appended) -> list[Place]:
        """Takes them out of all rows, and returns the columns that they were about."""
        own, places = [*map(old.without, self._sample)], {}
        for label in filter(None, old.labels):
            with suppress(NoSuchColumnError):
                places[label] = columns.named(own, label).column
        if not places and (column := old.checked_column(self._sample)) is not None:
            places[""] = column
        elif not places and any(old.hyperlink(row, "") for row in self._sample[old.header + 1 :]):
            places[""] = columns.with_link_texts(own, old.header)

        def cleaned(row: Row) -> Row:
            kept = old.without(row)
            for label, column in places.items():
                if urls.looks_like_url(behind := old.hyperlink(row, label)) and not urls.looks_like_url(
                    kept.url(column)
                ):
                    kept.links = (kept.links or {}) | {column: behind}
            return kept

        self._sample, self._rows = [*map(cleaned, self._sample)], map(cleaned, self._rows)
        return [Place(column, old.header) for column in places.values()]

    @property
    def name(self) -> str:
        """For notes, which those who were not meant to see a hidden sheet may read."""
        return "a hidden sheet" if self._sheet.hidden else repr(excerpt(self._sheet.name))

    def note(self) -> str | None:
        if not self.layout.left_out:
            return None
        taken, left = (
            ", ".join(repr(excerpt(name, 40)) for name in each) for each in (self._names, self.layout.left_out)
        )
        if not taken:
            return f"{self.name} was left out, though it has URLs under {left}. --column may be given several times."
        return f"{self.name} was checked under {taken}, and not under {left}. --column may be given several times."

    @property
    def _names(self) -> list[str]:
        return [columns.name_of(self._sample, Place(column, self.layout.header)) for column in self.layout.checked]

    def _head(self, header: Row, start: int) -> TableHead:
        old = range(self._old.start, self._old.end) if self._old else range(0)
        return TableHead(
            encodable(self._sheet.name),
            [encodable("" if cell is None else str(cell)) for cell in header.cells],
            [[*map(to_cell, row.cells)] for row in self._sample[: max(start - 1, 0)]],
            checked=[(column, encodable(name)) for column, name in zip(self.layout.checked, self._names, strict=True)],
            has_rivals=bool(self.layout.left_out),
            header_row=header.number if start else None,
            hidden=self._sheet.hidden,
            hidden_columns=[
                at - len(old) if old and at >= old.stop else at for at in self._sheet.hidden_columns if at not in old
            ],
            replaced=(old.start, old.stop) if old else None,
        )

    def pieces(self) -> Iterator[Piece]:
        layout, base_url = self.layout, self._reading.base_url
        if not layout.checked:
            return
        start = 0 if layout.header is None else layout.header + 1
        header = self._sample[start - 1] if start else Row([])
        head: TableHead | None = self._head(header, start)
        if self._reading.headings_only:
            yield Piece(head=head)
            return
        for batch in _batches(chain(self._sample[start:], self._rows)):
            first, *further = ([_url(row, column, header) for row in batch] for column in layout.checked)
            piece = Piece(first, [[*map(to_cell, row.cells)] for row in batch], head)
            piece.further, piece.first_row = further, batch[0].number
            if self._reading.is_map:
                piece.urls = [plans.located(url, base_url) for url in first]
                piece.plans = [
                    plans.of_row(row, url, layout.target, layout.status, base_url) if url else None
                    for row, url in zip(batch, piece.urls, strict=True)
                ]
            yield piece
            head = None


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Of rows that follow each other in the sheet."""
    for _, stretch in groupby(enumerate(rows), key=lambda counted: counted[1].number - counted[0]):
        while batch := [row for _, row in islice(stretch, PIECE_ROWS)]:
            yield batch


def _url(row: Row, column: int, header: Row) -> str:
    url = row.url(0 if row.stray else column)
    if not url or url.startswith("http"):
        return encodable(url)
    is_comment = (
        row.text(0).startswith("#") and not urls.looks_like_url(url) and (column == 0 or row.text(0)[1:2] == " ")
    )
    return "" if is_comment or row.cells == header.cells or _is_a_total(row, url) else encodable(url)


def _is_a_total(row: Row, url: str) -> bool:
    """Where the URL would stand, such a row has the word or a figure."""
    if urls.looks_like_url(url) or "/" in url:
        return False
    return any(_TOTAL.fullmatch(row.text(column)) for column in range(len(row.cells)))
