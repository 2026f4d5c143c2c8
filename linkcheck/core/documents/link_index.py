"""An index of which pages link to which URLs, in which a menu shared by many pages is stored only once.

A page's links are cut into blocks at points that depend only on the links themselves, so the same menu gives the
same blocks on every page. Each block is stored once, under its digest, and a page is a list of digests.

A block's spellings and columns are in a second entry, under its digest plus `+`. Jobs of format 1 have none.
"""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

import msgspec

from linkcheck.core.model.findings import Link, Referrer
from linkcheck.core.urls import routes

SAMPLE = 5  # referrers kept for a link that works
_MEAN_BLOCK = 16
_LONGEST_BLOCK = 64
_BLOCKS_AT_ONCE = 200
_SPELLINGS = "+"
_COLUMN = "@"  # suffix of a digest in a page's list: its number is the block's first column

# URL, text, element, lines below the block's first, and whether it is the page's first link to that target.
_Entry = tuple[str, str, str, int | None, bool]
# As written (None where that is the URL), column, and whether it is the page's first link to that very URL.
# On a block's first line, columns are relative to its start, since a minified page has its menu at any column.
_Spelling = tuple[str | None, int | None, bool]
_NO_SPELLING: _Spelling = ("", None, True)
_block_decoder = msgspec.json.Decoder(list[_Entry])
_spellings_decoder = msgspec.json.Decoder(list[_Spelling])
_page_decoder = msgspec.json.Decoder(list[tuple[str, int]])


@dataclass(slots=True)
class Block:
    """One entry to store, under `digest`: some neighbouring links, or their spellings."""

    digest: str
    encoded: str
    first_line: int = 0
    first_column: int = 0


def target_of(link: Link, routes_are_pages: bool) -> str:
    if not link.valid:
        return link.url
    return routes.split(link.url, True)[0] if routes_are_pages else link.url.partition("#")[0]


def blocks(links: list[Link], routes_are_pages: bool = False) -> Iterator[Block]:
    targets: set[str] = set()
    urls: set[str] = set()
    entries: list[_Entry] = []
    spellings: list[_Spelling] = []
    first_line = first_column = 0
    for n, link in enumerate(links, 1):
        target = target_of(link, routes_are_pages)
        if not entries:
            first_line, first_column = link.line or 0, link.column or 0
        lines_down = link.line and link.line - first_line
        column = link.column - first_column if link.column and lines_down == 0 else link.column
        entries.append((link.url, link.text, link.element, lines_down, target not in targets))
        spellings.append((None if link.written == link.url else link.written, column, link.url not in urls))
        targets.add(target)
        urls.add(link.url)
        if n == len(links) or len(entries) == _LONGEST_BLOCK or zlib.crc32(link.url.encode()) % _MEAN_BLOCK == 0:
            encoded, spelled = msgspec.json.encode(entries), msgspec.json.encode(spellings)
            digest = hashlib.blake2b(encoded + spelled, digest_size=8).hexdigest()
            yield Block(digest, encoded.decode(), first_line, first_column)
            yield Block(digest + _SPELLINGS, spelled.decode())
            entries, spellings = [], []


def encode_page(page_blocks: Iterable[Block]) -> str:
    listed = []
    for block in page_blocks:
        if not block.digest.endswith(_SPELLINGS):
            listed.append((block.digest, block.first_line))
            if block.first_column:
                listed.append((block.digest + _COLUMN, block.first_column))
    return msgspec.json.encode(listed).decode()


class LinkedRow(NamedTuple):
    """A result row that lists a link among its referrers."""

    row: str
    in_full: bool  # all its referrers are wanted, and not a sample
    is_for_fragment: bool = False  # the row is for the URL with its fragment, and not for the page


@dataclass(slots=True)
class Referrers:
    count: int = 0  # of pages
    places: list[Referrer] = field(default_factory=list)
    from_elsewhere: bool = False  # some page other than the target itself links to it


class _Placement(NamedTuple):
    page: str
    line: int
    column: int = 0


def invert(
    pages: Iterable[tuple[str, bytes]],
    stored_blocks: Iterable[tuple[str, bytes]],
    look_up_blocks: Callable[[Sequence[str]], Sequence[bytes | None]],
    rows_of: Callable[[str], Iterable[LinkedRow]],
) -> dict[str, Referrers]:
    """The referrers of each row, the same in whatever order the pages were crawled."""
    placements = _placements(pages)
    index: dict[str, Referrers] = defaultdict(Referrers)
    # A scan of the store may give an entry twice, so each is taken only while it is still wanted.
    wanted = ((digest, block, placed) for digest, block in stored_blocks if (placed := placements.pop(digest, None)))
    while batch := list(islice(wanted, _BLOCKS_AT_ONCE)):
        spelled = look_up_blocks([digest + _SPELLINGS for digest, _, _ in batch])
        for (_, encoded, placed), encoded_spellings in zip(batch, spelled, strict=True):
            placed.sort()
            entries = _block_decoder.decode(encoded)
            spellings = _spellings_decoder.decode(encoded_spellings) if encoded_spellings else None
            for entry, spelling in zip(entries, spellings or [_NO_SPELLING] * len(entries), strict=True):
                for linked in rows_of(entry[0]):
                    is_first = spelling[2] if linked.is_for_fragment else entry[4]
                    if is_first or linked.in_full:  # a sample has one place a page
                        _count(index[linked.row], linked, is_first, entry, spelling, placed)
    for referrers in index.values():
        referrers.places.sort(key=_position)
    return index


def _placements(pages: Iterable[tuple[str, bytes]]) -> dict[str, list[_Placement]]:
    placements: dict[str, list[_Placement]] = defaultdict(list)
    for page, encoded in pages:
        for digest, number in _page_decoder.decode(encoded):
            if digest.endswith(_COLUMN):
                placed = placements[digest.removesuffix(_COLUMN)]
                placed[-1] = _Placement(page, placed[-1].line, number)
            else:
                placements[digest].append(_Placement(page, number))
    return placements


def _count(
    referrers: Referrers,
    linked: LinkedRow,
    is_first: bool,
    entry: _Entry,
    spelling: _Spelling,
    placed: list[_Placement],
) -> None:
    url, text, element, lines_down, _ = entry
    written, column, _ = spelling
    places = referrers.places
    if is_first:
        referrers.count += len(placed)
        referrers.from_elsewhere |= len(placed) > 1 or placed[0].page != linked.row
    if not linked.in_full and len(places) >= SAMPLE and placed[0].page > places[-1].url:
        return
    for page, first_line, first_column in placed if linked.in_full else placed[:SAMPLE]:
        line = None if lines_down is None else first_line + lines_down
        at = column + first_column if column is not None and lines_down == 0 else column
        places.append(Referrer(page, text, element, line, url if written is None else written, at))
    if not linked.in_full and len(places) >= SAMPLE:
        places.sort(key=_position)
        del places[SAMPLE:]


def _position(referrer: Referrer) -> tuple[str, int, int, str, str]:
    return referrer.url, referrer.line or 0, referrer.column or 0, referrer.element, referrer.written
