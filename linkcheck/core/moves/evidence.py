"""What is known of a dead page and of a working one, and a claim that the one has become the other."""

from dataclasses import dataclass, field
from typing import NamedTuple

from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.moves.address import Address


class Working(NamedTuple):
    address: Address
    page: Fingerprint | None
    first_seen: float


@dataclass(slots=True)
class Missing:
    """A dead page, with what all the spellings of its URL know of it."""

    address: Address
    urls: list[str] = field(default_factory=list)
    page: Fingerprint | None = None
    texts: list[str] = field(default_factory=list)
    predicted: list[tuple[int, Address]] = field(default_factory=list)  # with how many siblings moved so, most first

    def stood_beside(self, seen: Working) -> bool:
        """Two pages that worked at the same time are two pages, however alike."""
        is_older = self.page is not None and 0 < seen.first_seen <= self.page.seen_at
        return is_older and seen.address.place != self.address.place


class Claim(NamedTuple):
    strength: float  # below 1 for addresses and link texts, above it for a remembered page
    address: Address
    is_sure: bool
    why: str
