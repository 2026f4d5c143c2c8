"""How alike a remembered page and a working one are. What many of the site's pages say counts for little."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.moves import terms
from linkcheck.core.moves.index import Index, rarity
from linkcheck.core.verdicts.fingerprints import unpacked

_SHORTLIST, _MOST_COPIES = 5, 32
_PASSAGE = 0x10000  # added to a passage's digest, to keep it apart from a word's


class Likeness(NamedTuple):
    """Each from 0 to 1."""

    whole: float
    title: float


class Pages:
    """The working pages, by key."""

    def __init__(self, pages: Mapping[str, Fingerprint], remembered: Iterable[Fingerprint]) -> None:
        self._index, self._size = Index(), len(pages)
        for key, page in pages.items():
            self._index.add(key, [*_features(page), said_by(page)])
        # Where few pages have been fetched, or the template has changed, the remembered ones show what is boilerplate.
        distinct = {said_by(page): page for page in remembered}.values()
        self._remembered = Counter(feature for page in distinct for feature in _features(page))
        self._remembered_size = len(distinct)
        self._weights: dict[Hashable, float] = {}
        # A page is weighed by several rules, and again once the site's patterns are known.
        self._nearest: dict[Fingerprint, list[str]] = {}
        self._compared: dict[tuple[Fingerprint, Fingerprint], Likeness] = {}

    def nearest(self, old: Fingerprint) -> list[str]:
        if old not in self._nearest:
            self._nearest[old] = self._index.nearest(_features(old), _SHORTLIST)
        return self._nearest[old]

    def copies(self, old: Fingerprint) -> list[str]:
        """The pages that say exactly the same. Empty if they are so many that it must be boilerplate."""
        found = self._index.holders(said_by(old))
        return found if len(found) <= _MOST_COPIES else []

    def is_usual(self, term: str) -> bool:
        """Whether most titles have it, as they do the site's name or version."""
        return len(self._index.holders(term)) > max(1, self._size / 2)

    def compare(self, old: Fingerprint, new: Fingerprint) -> Likeness:
        if (old, new) not in self._compared:
            self._compared[old, new] = self._likeness(old, new)
        return self._compared[old, new]

    def _likeness(self, old: Fingerprint, new: Fingerprint) -> Likeness:
        with_passages = bool(old.passages and new.passages)
        whole = self._cosine(_features(old, with_passages), _features(new, with_passages))
        # The fewer pages are known, the more of what two share may be words that the whole site uses.
        whole -= (1 - whole) / math.sqrt(self._size)
        return Likeness(max(whole, 0), self._cosine(frozenset(terms.of(old.title)), frozenset(terms.of(new.title))))

    def _cosine(self, one: frozenset[Hashable], other: frozenset[Hashable]) -> float:
        if one == other:
            return 1
        shared = self._weight(one & other)
        return shared and shared / math.sqrt(self._weight(one) * self._weight(other))

    def _weight(self, features: frozenset[Hashable]) -> float:
        for feature in features.difference(self._weights):
            now, before = len(self._index.holders(feature)), self._remembered[feature]
            among = self._remembered_size if before > 1 and not now else max(self._size, self._remembered_size)
            self._weights[feature] = rarity(max(now, before), among) ** 2
        return math.fsum(map(self._weights.__getitem__, features))


def said_by(page: Fingerprint) -> tuple[str, bytes, bytes]:
    """The same for all copies of a page."""
    return page.title, page.words, page.passages


@lru_cache(maxsize=64)  # a page is compared several times in a row
def _features(page: Fingerprint, with_passages: bool = True) -> frozenset[Hashable]:
    passages = map(_PASSAGE.__add__, unpacked(page.passages) if with_passages else ())
    return frozenset([*unpacked(page.words), *passages, *terms.of(page.title), ("title", page.title)])
