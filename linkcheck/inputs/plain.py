"""Lists with one URL a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from linkcheck.core import urls
from linkcheck.core.model.seeds import CHUNK_ROWS, Chunk
from linkcheck.inputs.columns import is_url_heading

_COMMENT = re.compile(r"\s+#\s.*|\s{2,}#.*")
_BULLET = re.compile(r"^(?:[-*•]|[0-9]+[.)])\s+(?=https?://)")
_BETWEEN_URLS = re.compile(r"[,;]?\s+(?=https?://)")


def listed(lines: Iterable[str]) -> Iterator[str]:
    is_first = True
    for line in lines:
        entry = urls.unwrap(line)
        if not entry or entry.startswith(("#", "// ")):
            continue
        if " " in entry or "\t" in entry:
            entry = urls.unwrap(_BULLET.sub("", _COMMENT.sub("", entry)))
        if not (is_first and is_url_heading(entry)):
            yield from _urls_in(entry)
        is_first = False


def _urls_in(entry: str) -> list[str]:
    if "\t" in entry and (cells := [*filter(urls.looks_like_url, entry.split("\t"))]):
        return [*map(urls.unwrap, cells)]
    return _BETWEEN_URLS.split(entry) if " http" in entry and entry.startswith("http") else [entry]


def chunks(entries: Iterable[str]) -> Iterator[Chunk]:
    entries = iter(entries)
    while batch := list(islice(entries, CHUNK_ROWS)):
        yield Chunk(batch)
