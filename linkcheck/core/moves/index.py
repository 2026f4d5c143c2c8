"""Finding the items that share the rarest features with a query, at a cost that does not grow with their number."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

_MOST_VISITS = 400


class Index:
    def __init__(self) -> None:
        self._holders: defaultdict[Hashable, list[str]] = defaultdict(list)
        self._weights: dict[Hashable, float] = {}
        self._size = 0

    def add(self, item: str, features: Iterable[Hashable]) -> None:
        """The features must be distinct."""
        self._size += 1
        self._weights.clear()
        for feature in features:
            self._holders[feature].append(item)

    def holders(self, feature: Hashable) -> list[str]:
        return self._holders.get(feature, [])

    def weight(self, features: frozenset[Hashable]) -> float:
        for feature in features.difference(self._weights):
            self._weights[feature] = rarity(len(self.holders(feature)), self._size)
        return math.fsum(map(self._weights.__getitem__, features))

    def nearest(self, features: Iterable[Hashable], most: int) -> list[str]:
        votes: Counter[str] = Counter()
        visits = _MOST_VISITS
        # Sets have no steady order, and the result must.
        for holders in sorted(filter(None, map(self._holders.get, features)), key=lambda each: (len(each), each[0])):
            if votes and len(holders) > visits:
                break
            votes.update(holders[:visits])
            visits -= len(holders)
        return sorted(votes, key=votes.__getitem__, reverse=True)[:most]  # faster than `most_common`


def rarity(holders: int, among: int) -> float:
    """Next to nothing for a feature that all have."""
    return math.log((among + 1) / (holders or 1))
