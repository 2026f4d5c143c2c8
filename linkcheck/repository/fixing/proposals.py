"""The types for a proposed fix, and for a link that is left for the user to fix."""

from typing import NamedTuple


class Guess(NamedTuple):
    """A file, with an anchor in it if one is wanted."""

    path: str
    anchor: str = ""
    is_sure: bool = True


class Proposal(NamedTuple):
    spellings: list[str]  # ways to write the new link in the source, closest to the old form first
    url: str  # the URL that the fixed link must resolve to, with its fragment
    kind: str


class Leftover(NamedTuple):
    """A faulty link that is not fixed."""

    path: str
    line: int | None
    written: str
    why: str
    is_broken: bool = True
