"""Turning sheets into chunks that keep every row and column."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, groupby, islice
from pathlib import PurePath

from linkcheck.core import urls
from linkcheck.core.model import report_columns
from linkcheck.core.model.seeds import CHUNK_ROWS, Chunk, TableHead, Value, to_cell
from linkcheck.core.text import counted, encodable, excerpt
from linkcheck.inputs import columns, earlier_reports, layouts, left_alone, redirect_maps, row_urls
from linkcheck.inputs.columns import NoSuchColumnError, Place, Row
from linkcheck.inputs.limits import MOST_COLUMNS, InputError
from linkcheck.inputs.reading import Reading

LONGEST_GAP = 50  # the most empty rows that are kept between two filled ones
_SAMPLE = 500
_LONGEST_SAMPLE = 100_000
_PATH = re.compile(r"/[^\s/]\S*")


@dataclass
class Sheet:
    name: str
    rows: Iterator[Row]
    hidden: bool = False
    hidden_columns: tuple[int, ...] = ()
    uncomputed: dict[int, int] = field(default_factory=dict)  # by column, the formulas that were saved without a value
    very_hidden: bool = False
    guessed_encoding: str = ""


def title_of(file_name: str) -> str:
    return PurePath(file_name).name.partition(".")[0] or "links"


def of_records(name: str, headings: list[str], rows: Iterable[Sequence[Value]], reading: Reading) -> Iterator[Chunk]:
    """A table for a format that has none, so that reports show each URL with its record."""
    return chunks([Sheet(name, (Row([*cells]) for cells in chain([headings], rows)))], reading)


def chunks(sheets: Iterable[Sheet], reading: Reading) -> Iterator[Chunk]:
    """Sheets without URLs, or without the columns that were asked for, are left out."""
    missing: dict[str, NoSuchColumnError] = {}
    found: set[str] = set()
    has_table = has_paths = False
    for number, sheet in enumerate(sheets):
        try:
            table = _Table(sheet, reading)
            yield from table.chunks()
        except InputError as error:
            raise InputError(f"in sheet {sheet.name!r}, {error}" if number else str(error)) from None
        if notes := list(table.notes()):
            yield Chunk(notes=notes)
        # An error for a missing column should list the columns of a sheet that has URLs, so that sheet's error wins.
        missing = missing | table.layout.missing if table.layout.left_out else table.layout.missing | missing
        found |= table.layout.found
        has_table |= bool(table.layout.checked)
        has_paths |= table.has_only_paths
    for name, absence in missing.items():
        if name not in found or not has_table:
            raise absence
    if has_paths and not has_table:
        raise InputError("there is no URL in it; bare paths need --base-url")


class _Table:
    def __init__(self, sheet: Sheet, reading: Reading) -> None:
        self._sheet, self._reading = sheet, reading
        self._rows = map(self._prepared, enumerate(sheet.rows))
        self._sample = list(islice(self._rows, _SAMPLE))
        if reasons := left_alone.reason_columns(self._sample):
            mark = partial(left_alone.marked, columns=reasons)
            self._sample, self._rows = [*map(mark, self._sample)], map(mark, self._rows)
        self._old = earlier_reports.appended(self._sample)
        self._was_a_map = bool(self._old and self._old.is_of_a_map(self._sample))
        self._hidden_rows = 0
        self._long_rows: list[int] = []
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
            listed = row.urls(column) if isinstance(cell, str) and "/" in cell else []
            if any(url.startswith("/") for url in listed):
                whole = (redirect_maps.located(url, self._reading.base_url) for url in listed)
                row.links = (row.links or {}) | {column: "\n".join(whole)}
        return row

    def _without_old_verdicts(self, old: earlier_reports.Appended) -> list[Place]:
        """Removes an earlier report's columns from all rows, and returns the columns that it checked."""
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
                behind = old.hyperlink(row, label)
                if urls.looks_like_url(behind) and not urls.looks_like_url(kept.url(column)):
                    kept.links = (kept.links or {}) | {column: behind}
            return kept

        self._sample, self._rows = [*map(cleaned, self._sample)], map(cleaned, self._rows)
        return [Place(column, old.header) for column in places.values()]

    @property
    def name(self) -> str:
        """The sheet's name for use in notes. A hidden sheet is not named, since others may read the report."""
        return "a hidden sheet" if self._sheet.hidden else repr(excerpt(self._sheet.name))

    @property
    def has_only_paths(self) -> bool:
        if self.layout.checked or self.layout.left_out or self._reading.base_url:
            return False
        return any(isinstance(cell, str) and _PATH.fullmatch(cell) for row in self._sample for cell in row.cells)

    def notes(self) -> Iterator[str]:
        """Notes for the user. Call this only after `chunks` has been consumed."""
        layout, reading = self.layout, self._reading
        if layout.left_out:
            yield self._left_out()
        if self.has_only_paths:
            yield f"{self.name} was left out, since its bare paths need --base-url."
        if reading.keep_workbook and layout.checked and layout.header is None:
            yield f"{self.name} has no header row, so our columns get none, and can't be replaced later."
        if self._was_a_map and layout.checked and not reading.is_map:
            yield (
                f"{self.name} was judged as a redirect map before, and now as a plain list. "
                "--expect-column and --expect-status-column name its plan."
            )
        if self._long_rows:
            yield (
                f"{self.name} has {counted(len(self._long_rows), 'row')} with more cells than the others, from row "
                f"{self._long_rows[0] + 1:,} on. If a URL has a comma, it needs quotes around it."
            )
        if self._hidden_rows and not (reading.keep_workbook or self._sheet.hidden):
            yield f"{self.name} has {counted(self._hidden_rows, 'hidden row')}, which CSV and XLSX reports show."
        if uncomputed := sum(
            count
            for column, count in self._sheet.uncomputed.items()
            if column in (*layout.checked, layout.target, layout.status) or columns.is_headed(self._sample, column)
        ):
            yield (
                f"{self.name} has {counted(uncomputed, 'formula')} without a saved value, which could not be checked. "
                "Open the file in a spreadsheet program, and save it."
            )

    def _left_out(self) -> str:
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
            very_hidden=self._sheet.very_hidden,
            hidden_columns=[
                at - len(old) if old and at >= old.stop else at for at in self._sheet.hidden_columns if at not in old
            ],
            replaced=(old.start, old.stop) if old else None,
        )

    def chunks(self) -> Iterator[Chunk]:
        layout, base_url = self.layout, self._reading.base_url
        if not layout.checked:
            return
        start = 0 if layout.header is None else layout.header + 1
        header = self._sample[start - 1] if start else Row([])
        head: TableHead | None = self._head(header, start)
        if self._reading.headings_only:
            yield Chunk(head=head)
            return
        elsewhere = Counter[int]()  # URLs by column, since a column of them may begin far below the sample
        for batch in _batches(chain(self._sample[start:], self._rows)):
            if max(len(row.cells) for row in batch) + len(report_columns.ALL) * len(layout.checked) > MOST_COLUMNS:
                raise InputError("a report has no room for more columns; clear the cells at the far right")
            cells = [row_urls.of(row, column, header) for row in batch for column in layout.checked]
            width = len(layout.checked)
            first, *further = ([cell[0] for cell in cells[at::width]] for at in range(width))
            chunk = Chunk(first, [[*map(to_cell, row.cells)] for row in batch], head, further=further)
            chunk.first_row, chunk.guessed_encoding = batch[0].number, self._sheet.guessed_encoding
            chunk.several = {place: cell[1:] for place, cell in enumerate(cells) if len(cell) > 1}
            if self._reading.is_map:
                if chunk.several:
                    raise InputError(f"row {batch[min(chunk.several)].number + 1:,} of the map has several old URLs")
                chunk.urls = [redirect_maps.located(url, base_url) for url in first]
                chunk.plans = [
                    redirect_maps.of_row(row, url, layout.target, layout.status, base_url) if url else None
                    for row, url in zip(batch, chunk.urls, strict=True)
                ]
            for number, row in enumerate(batch):
                if row.left_alone:
                    chunk.left_alone |= dict.fromkeys(chain(*chunk.in_row(number)), row.left_alone)
            elsewhere += columns.urls_by_column(batch)
            self._hidden_rows += sum(row.hidden and row.filled > 0 for row in batch)
            self._long_rows += (row.number for row in batch if row.surplus and row.delimiter in ",;")
            yield chunk
            head = None
        late = (
            columns.name_of(self._sample, Place(column, layout.header))
            for column, count in sorted(elsewhere.items())
            if column not in (*layout.checked, layout.target) and (count > 1 or columns.is_headed([header], column))
        )
        layout.left_out = list(dict.fromkeys([*layout.left_out, *late]))


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Splits rows into batches, each of which has consecutive row numbers."""
    for _, block in groupby(enumerate(rows), key=lambda counted: counted[1].number - counted[0]):
        while batch := [row for _, row in islice(block, CHUNK_ROWS)]:
            yield batch
