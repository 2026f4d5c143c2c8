"""The search for the new places of one site's dead pages. The caller fetches; this decides what, and what it means."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

from linkcheck.core.model.fingerprint import Fingerprint


class Lost(Struct, omit_defaults=True):
    """A dead link. It is stored as JSON, within a task."""

    url: str
    page: Fingerprint | None = None
    texts: list[str] = []  # of the links to it


class Successor(NamedTuple):
    url: str
    is_sure: bool  # enough to rewrite a link, or to redirect, unseen
    why: str  # a clause for the user, such as "it has the same title and text"


class Search:
    def __init__(self, lost: Sequence[Lost], redirects: Sequence[tuple[str, str]]) -> None:
        """`redirects` are the site's working ones, each from a link to where it ended."""
        self._lost, self._redirects = lost, redirects

    def add_listed(self, listed: Iterable[str]) -> None:
        """Takes in addresses that may work, as from a sitemap."""

    def add_page(self, url: str, page: Fingerprint | None, first_seen: int = 0) -> None:
        """Takes in an address that has been seen to work. `first_seen` is when it first did, if in an earlier job."""

    def next_to_fetch(self, most: int) -> list[str]:
        """The most promising addresses that have not been seen. Each is named once. Empty when none is left."""
        return []

    def successors(self) -> dict[str, Successor]:
        """By dead URL. Only addresses that were seen to work are given."""
        return {}
