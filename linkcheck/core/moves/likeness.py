"""How alike a remembered page and a working one are. What many of the site's pages say counts for little."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.moves import terms
from linkcheck.core.moves.index import Index, rarity
from linkcheck.core.verdicts.fingerprints import unpacked

_SHORTLIST = 5
_PASSAGE = 0x10000  # added to a passage's digest, to keep it apart from a word's


class Likeness(NamedTuple):
    """Each from 0 to 1."""

    whole: float
    title: float


class Pages:
    """The working pages, by key."""

    def __init__(self, pages: Mapping[str, Fingerprint], remembered: Iterable[Fingerprint]) -> None:
        self._pages = pages
        self._index = Index()
        for key, page in pages.items():
            self._index.add(key, _features(page))
        # Where few pages have been fetched, the remembered ones show what is boilerplate.
        self._remembered: Counter[Hashable] = Counter()
        self._size = 0
        for page in remembered:
            self._remembered.update(_features(page))
            self._size += 1
        self._size = max(self._size, len(pages))
        self._weights: dict[Hashable, float] = {}

    def nearest(self, old: Fingerprint) -> list[str]:
        return self._index.nearest(_features(old), _SHORTLIST)

    def compare(self, old: Fingerprint, key: str) -> Likeness:
        new = self._pages[key]
        with_passages = bool(old.passages and new.passages)
        whole = self._cosine(_features(old, with_passages), _features(new, with_passages))
        return Likeness(whole, self._cosine(set(terms.of(old.title)), set(terms.of(new.title))))

    def _cosine(self, one: set[Hashable], other: set[Hashable]) -> float:
        if one == other:
            return 1
        shared = self._weight(one & other)
        return shared and shared / math.sqrt(
            (shared + self._weight(one - other)) * (shared + self._weight(other - one))
        )

    def _weight(self, features: set[Hashable]) -> float:
        for feature in features.difference(self._weights):
            holders = max(len(self._index.holders(feature)), self._remembered[feature])
            self._weights[feature] = rarity(holders, self._size) ** 2
        return math.fsum(map(self._weights.__getitem__, features))


def _features(page: Fingerprint, with_passages: bool = True) -> set[Hashable]:
    passages = map(_PASSAGE.__add__, unpacked(page.passages) if with_passages else ())
    return {*unpacked(page.words), *passages, *terms.of(page.title), ("title", page.title)}
