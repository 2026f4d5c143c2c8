"""Lists with one URL a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from linkcheck.core import urls
from linkcheck.core.model.seeds import CHUNK_ROWS, Chunk
from linkcheck.inputs import entries
from linkcheck.inputs.columns import is_url_heading

_COMMENT = re.compile(r"\s#\s|\s\s#")


def listed(lines: Iterable[str]) -> Iterator[str]:
    found = _entries(lines)
    sample = list(islice(found, CHUNK_ROWS))
    entries.require_a_list(sample)
    return chain(sample, found)


def _entries(lines: Iterable[str]) -> Iterator[str]:
    is_first = True
    for line in lines:
        entry = urls.unwrap(line)
        if not entry or entry.startswith(("#", "// ")):
            continue
        if not (is_first and is_url_heading(entry)):
            yield from entries.urls_in(urls.unwrap(_COMMENT.split(entry, 1)[0]) if "#" in entry else entry)
        is_first = False


def chunks(listed: Iterable[str]) -> Iterator[Chunk]:
    listed = iter(listed)
    while batch := list(islice(listed, CHUNK_ROWS)):
        yield Chunk(batch)
