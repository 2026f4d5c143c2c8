"""Lists with one URL a line."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from linkcheck.core import urls
from linkcheck.core.model.seeds import CHUNK_ROWS, Chunk
from linkcheck.inputs import entries
from linkcheck.inputs.columns import is_url_heading

_COMMENT = re.compile(r"\s#\s|\s\s#")
_DASHED_TITLE = re.compile(r"(https?://\S+) [-–—] (?!.*(?:/|\.(?:pdf|docx?|xlsx?|pptx?|jpe?g|png|zip)\b))")


def listed(lines: Iterable[str]) -> Iterator[str]:
    found = _entries(lines)
    sample = list(islice(found, CHUNK_ROWS))
    # A dash may be part of one URL, but hardly of most.
    has_titles = sum(map(bool, map(_DASHED_TITLE.match, sample))) > max(1, len(sample) / 2)

    def bare(entry: str) -> str:
        return match[1] if has_titles and (match := _DASHED_TITLE.match(entry)) else entry

    entries.require_a_list([*map(bare, sample)])
    return map(bare, chain(sample, found))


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
