"""What a link should become, and what is left for a person."""

from typing import NamedTuple


class Guess(NamedTuple):
    """A file, with an anchor in it if one is wanted."""

    path: str
    anchor: str = ""
    is_sure: bool = True


class Proposal(NamedTuple):
    spellings: list[str]  # as they would stand in the source, the most faithful first
    url: str  # the row that the link must then have, with its fragment
    kind: str


class Leftover(NamedTuple):
    """A link that is not mended."""

    path: str
    line: int | None
    written: str
    why: str
    is_broken: bool = True
