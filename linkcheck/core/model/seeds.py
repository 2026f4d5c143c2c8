"""A list's URLs, with the tables that they came in, packed in chunks. Chunks are stored: only add fields."""

import datetime as dt
import hashlib
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import msgspec

from linkcheck.core.text import encodable

CHUNK_ROWS = 1000

Value = str | int | float | bool | dt.datetime | dt.date | dt.time | dt.timedelta | None
Cell = str | int | float | bool | tuple[str, str] | None  # a date or time is its kind and its ISO form

_TIMES: dict[str, type[dt.datetime | dt.date | dt.time | dt.timedelta]] = {
    "datetime": dt.datetime,
    "date": dt.date,
    "time": dt.time,
    "timedelta": dt.timedelta,
}


def to_cell(value: Value) -> Cell:
    if isinstance(value, str):
        return encodable(value)
    if value is None or isinstance(value, int | float):
        return value
    return type(value).__name__, msgspec.to_builtins(value)


def from_cell(cell: Cell) -> Value:
    return msgspec.convert(cell[1], _TIMES[cell[0]]) if isinstance(cell, tuple) else cell


class TableHead(msgspec.Struct, omit_defaults=True):
    name: str
    columns: list[str]  # blank where the table has no header
    titles: list[list[Cell]] = []  # the rows above the header
    checked: list[tuple[int, str]] = []  # the columns of URLs, each with its heading or number
    has_rivals: bool = False  # some unchecked columns hold URLs too
    header_row: int | None = None  # in the sheet, from 0
    hidden: bool = False
    very_hidden: bool = False  # hidden so that Excel's Unhide menu does not list it
    hidden_columns: list[int] = []
    replaced: tuple[int, int] | None = None  # the column range that held an earlier report's verdicts


class Plan(msgspec.Struct, array_like=True, frozen=True):
    """What a row of a redirect map expects of its URL."""

    target: str | None
    status: int | None
    may_lead_on: bool = False  # it is a server's rule, whose target may be redirected in turn


class Chunk(msgspec.Struct, omit_defaults=True):
    """Up to a thousand entries of an input."""

    urls: list[str] = []  # in a table, one for each row, and blank where the row has none
    rows: list[list[Cell]] = []
    head: TableHead | None = None  # on a table's first chunk
    sitemaps: list[str] = []  # the sitemaps listed in a sitemap index
    further: list[list[str]] = []  # like `urls`, for each further column that is checked
    plans: list[Plan | None] = []  # in a redirect map, one for each row
    blanks: list[int] = []  # in a plain list, the positions of empty entries
    first_row: int = 0  # in the sheet, from 0
    notes: list[str] = []  # messages about what was read and what was left out
    workbook: bytes = b""  # the original file, if the report is to be written into it
    left_alone: dict[str, str] = {}  # URL to reason, for action links that an earlier report skipped
    several: dict[int, list[str]] = {}  # by a cell's position in `firsts`, the URLs after its first
    guessed_encoding: str = ""  # set if the file may be in another, which would change its non-ASCII URLs

    @property
    def entries(self) -> list[str]:
        """Like `listed`, with the empty cells of a plain list too."""
        entries = self.listed.copy()
        for place in self.blanks:
            entries.insert(place, "")
        return entries

    @property
    def firsts(self) -> list[str]:
        """The first URL of each checked cell, row by row, and blank for an empty cell."""
        return [url for row in zip(self.urls, *self.further, strict=True) for url in row] if self.further else self.urls

    @property
    def listed(self) -> list[str]:
        """Like `firsts`, with all of a cell's URLs."""
        if not self.several:
            return self.firsts
        return [url for place, first in enumerate(self.firsts) for url in (first, *self.several.get(place, ()))]

    def in_row(self, number: int) -> list[list[str]]:
        """The URLs of each checked cell of a row."""
        columns = (self.urls, *self.further)
        return [[each[number], *self.several.get(at, ())] for at, each in enumerate(columns, number * len(columns))]


_decoder = msgspec.json.Decoder(Chunk)


def unpack(packed: Iterable[bytes]) -> Iterator[Chunk]:
    return (_decoder.decode(zlib.decompress(each)) for each in packed)


@dataclass
class Seeds:
    packed: list[bytes] = field(default_factory=list)
    count: int = 0

    def add(self, chunk: Chunk) -> None:
        self.packed.append(zlib.compress(msgspec.json.encode(chunk), 1))
        self.count += len(chunk.urls) + len(chunk.sitemaps) + sum(map(len, chunk.several.values()))

    @property
    def is_map(self) -> bool:
        """Whether any of the input is a redirect map."""
        return any(chunk.plans for chunk in unpack(self.packed))

    def urls(self) -> Iterator[str]:
        return (url for chunk in unpack(self.packed) for url in (*chunk.listed, *chunk.sitemaps) if url)

    def digest(self) -> str:
        """A hash of the URLs and redirect plans. Other columns don't affect it."""
        digest = hashlib.sha256()
        for chunk in unpack(self.packed):
            digest.update("".join(f"{url}\n" for url in (*chunk.listed, *chunk.sitemaps) if url).encode())
            plans = [plan and (plan.target, plan.status) for plan in chunk.plans]
            digest.update(msgspec.json.encode(plans) if plans else b"")
        return digest.hexdigest()
