"""Cutting a large site's addresses down to those with the most words of its dead links, since each costs a search
about a kilobyte."""

import heapq
from collections.abc import Sequence
from urllib.parse import unquote

from ahocorasick_rs import AhoCorasick

from linkcheck.core.moves import terms
from linkcheck.core.moves.search import Lost
from linkcheck.core.urls import Location
from linkcheck.core.verdicts import phrases

_FOR_A_SITE, _FOR_A_LINK = 5000, 10
_SHORTEST = 2


class Shortlist:
    def __init__(self, lost: Sequence[Lost]) -> None:
        self._most = _FOR_A_SITE + _FOR_A_LINK * len(lost)
        said = {word for each in lost for text in _texts(each) for term in terms.of(text) for word in term.split()}
        self._words = [word for word in said if len(word) >= _SHORTEST]
        self._finder = AhoCorasick(self._words)

    def of(self, listed: list[str]) -> list[str]:
        return listed if len(listed) <= self._most else heapq.nlargest(self._most, listed, key=self._letters_found)

    def _letters_found(self, url: str) -> int:
        found = {index for index, _, _ in self._finder.find_matches_as_indexes(unquote(url).lower(), overlapping=True)}
        return sum(len(self._words[index]) for index in found)


def _texts(lost: Lost) -> list[str]:
    location = Location(lost.url)
    return [
        phrases.words_of_path(f"{location.path} {location.query}"),
        lost.page.title if lost.page else "",
        *lost.texts,
    ]
