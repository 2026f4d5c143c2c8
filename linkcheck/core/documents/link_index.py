"""Who links to what, stored so that a menu costs once and not once a page.

A page's links are cut into runs at points that depend only on the links themselves, so the same menu gives the
same runs on every page. Each run is stored once, under its digest, and a page is a list of digests.
"""

import hashlib
import heapq
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import msgspec

from linkcheck.core.model.findings import Link, Referrer

SAMPLE = 5  # referrers kept for a link that works
_MEAN_RUN = 16
_LONGEST_RUN = 64

# URL, text, element, lines below the run's first, and whether it is the page's first link to that target.
_Entry = tuple[str, str, str, int | None, bool]
_Placement = tuple[str, int]  # a run's digest and its first line
_run_decoder = msgspec.json.Decoder(list[_Entry])
_page_decoder = msgspec.json.Decoder(list[_Placement])


@dataclass(slots=True)
class Run:
    digest: str
    encoded: str
    first_line: int
    links: list[Link]


def runs(links: list[Link]) -> Iterator[Run]:
    targets: set[str] = set()
    batch: list[Link] = []
    entries: list[_Entry] = []
    first_line = 0
    for n, link in enumerate(links, 1):
        target = link.url.partition("#")[0] if link.valid else link.url
        if not batch:
            first_line = link.line or 0
        batch.append(link)
        entries.append((link.url, link.text, link.element, link.line and link.line - first_line, target not in targets))
        targets.add(target)
        if n == len(links) or len(batch) == _LONGEST_RUN or zlib.crc32(link.url.encode()) % _MEAN_RUN == 0:
            encoded = msgspec.json.encode(entries)
            yield Run(hashlib.blake2b(encoded, digest_size=8).hexdigest(), encoded.decode(), first_line, batch)
            batch, entries = [], []


def encode_page(page_runs: Iterable[Run]) -> str:
    return msgspec.json.encode([(run.digest, run.first_line) for run in page_runs]).decode()


@dataclass(slots=True)
class Referrers:
    count: int = 0
    places: list[Referrer] = field(default_factory=list)
    from_elsewhere: bool = False  # some page other than the target itself links to it


def invert(
    pages: Iterable[tuple[str, bytes]],
    stored_runs: Iterable[tuple[str, bytes]],
    rows_for: Callable[[str, bool], Iterable[tuple[str, bool]]],
) -> dict[str, Referrers]:
    """The referrers of each row, the same in whatever order the pages were crawled.

    `rows_for` gets a link's URL and whether it is its page's first to that target. It names the rows that the link
    counts for, each with whether its referrers are wanted in full.
    """
    placements: dict[str, list[tuple[str, int]]] = defaultdict(list)
    for page, encoded in pages:
        for digest, first_line in _page_decoder.decode(encoded):
            placements[digest].append((page, first_line))
    index: dict[str, Referrers] = defaultdict(Referrers)
    for digest, encoded in stored_runs:
        placed = sorted(placements.pop(digest, ()))
        for url, text, element, offset, is_first in _run_decoder.decode(encoded) if placed else ():
            for row, in_full in rows_for(url, is_first):
                referrers = index[row]
                referrers.count += len(placed)
                referrers.from_elsewhere |= len(placed) > 1 or placed[0][0] != row
                for page, line in placed if in_full else placed[:SAMPLE]:
                    referrers.places.append(Referrer(page, text, element, None if offset is None else line + offset))
                if not in_full and len(referrers.places) > SAMPLE:
                    referrers.places = heapq.nsmallest(SAMPLE, referrers.places, key=_page_of)
    for referrers in index.values():
        referrers.places.sort(key=_page_of)
    return index


def _page_of(referrer: Referrer) -> str:
    return referrer.url
