"""Lists an input's columns, so that the user can choose which to check."""

from collections.abc import Iterable
from typing import IO

from linkcheck.core.model import seeds
from linkcheck.inputs import columns, files
from linkcheck.inputs.reading import Reading

_ANY_BASE = "https://base.invalid/"  # makes columns of bare paths count as URL columns
_MOST = 200


def of_files(uploads: Iterable[tuple[IO[bytes], str]]) -> dict[str, bool]:
    """Maps each column's name, as `--column` takes it, to whether the column holds URLs."""
    read, found = seeds.Seeds(), dict[str, bool]()
    for stream, name in uploads:
        files.read_into(read, stream, name, Reading(base_url=_ANY_BASE, headings_only=True))
    for head in (chunk.head for chunk in seeds.unpack(read.packed) if chunk.head):
        names = [*columns.names_in(columns.Row([*head.columns])).values()]
        found |= {name: found.get(name, False) for name in names[:_MOST]}
        found |= {name: True for _, name in head.checked[:_MOST]}
    return found
