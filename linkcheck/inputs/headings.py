"""Lists an input's columns, so that the user can choose which to check."""

from collections.abc import Iterable
from typing import IO

from linkcheck.core.model import seeds
from linkcheck.inputs import files
from linkcheck.inputs.reading import Reading

_ANY_BASE = "https://base.invalid/"  # makes columns of bare paths count as URL columns
_MOST = 200


def of_files(uploads: Iterable[tuple[IO[bytes], str]]) -> dict[str, bool]:
    """Maps each column's heading, or its number if it has none, to whether the column holds URLs."""
    read, found = seeds.Seeds(), dict[str, bool]()
    for stream, name in uploads:
        files.read_into(read, stream, name, Reading(base_url=_ANY_BASE, headings_only=True))
    for head in (chunk.head for chunk in seeds.unpack(read.packed) if chunk.head):
        found |= {name.strip(): found.get(name.strip(), False) for name in head.columns[:_MOST] if name.strip()}
        found |= {name: True for _, name in head.checked[:_MOST]}
    return found
