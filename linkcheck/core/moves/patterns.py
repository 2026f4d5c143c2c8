"""Learning from pages whose new addresses are known how their siblings' addresses will have changed."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import product, starmap
from typing import NamedTuple

from linkcheck.core.urls.words import PAGE_ENDING

_ENDING = re.compile(rf"(?:/(?:index|default)(?=\.))?{PAGE_ENDING.pattern}|/?$", re.I)
_START = re.compile(r"^https?://(?:www\.)?")
_CUT = re.compile(r"(?<=[/=])(?:[0-9]+[-_])?")  # where the part that is kept may start
_NUMBER = re.compile(r"(?<=[/=])[0-9]+")
_MOST_CUTS, _MOST_RULES = 16, 8


def _as_slug(text: str) -> str:
    return re.sub(r"%20|[_+]", "-", text).lower()


_RESPELLINGS: list[Callable[[str], str]] = [
    str,
    lambda text: text.replace("_", "-"),
    _as_slug,
    lambda text: text.replace("-", "_"),
    str.lower,
]


class _Rule(NamedTuple):
    new_start: str
    respelling: int
    new_ending: str


class Patterns:
    """Each rule swaps the start and the ending of an address, and keeps or respells what is between them."""

    def __init__(self, moves: Iterable[tuple[str, str]]) -> None:
        shown_by: defaultdict[str, defaultdict[_Rule, set[str]]] = defaultdict(lambda: defaultdict(set))
        for start, kept, rule in filter(None, starmap(_rule, moves)):
            shown_by[start][rule].add(kept)
        self._rules = {
            start: Counter({rule: len(kept) for rule, kept in rules.items()}).most_common(_MOST_RULES)
            for start, rules in shown_by.items()
        }

    def apply(self, url: str) -> Counter[str]:
        """The addresses that the rules make of this one, each with the number of siblings that moved so."""
        made: Counter[str] = Counter()
        for start, kept in _cuts(url) if self._rules else ():
            for known in dict.fromkeys([start, _NUMBER.sub("#", start)]):
                for rule, siblings in self._rules.get(known, ()):
                    made[rule.new_start + _RESPELLINGS[rule.respelling](kept) + rule.new_ending] += siblings
        return made


def respellings(url: str) -> list[str]:
    """What sites often make of an address when they change their software."""
    if "?" in url:
        return []
    stem, ending = _split(url)
    folder, _, name = stem.rpartition("/")
    endings = ["/", "", ".html"] if "." in ending else ["" if ending else "/"]
    made = [f"{folder}/{_as_slug(name)}{ending}", *(stem + each for each in endings)]
    return [each for each in dict.fromkeys(made) if each != url] if folder.count("/") > 1 else []


def _rule(old: str, new: str) -> tuple[str, str, _Rule] | None:
    """The rule that keeps the most, with the start to which it applies and what it keeps."""
    stem, ending = _split(new)
    for (start, kept), (number, respell) in product(_cuts(old), enumerate(_RESPELLINGS)):
        new_start = stem.removesuffix(respell(kept))
        is_cut = new_start != stem and new_start.count("/") > 2 and new_start[-1] in "/="
        # A search or a sign-in page quotes any address in its query.
        if is_cut and ("?" in start or "?" not in new_start):
            # Where a date or an id was dropped, any other will have been too.
            drops_numbers = not _NUMBER.search(new_start.split("/", 2)[2])
            return _NUMBER.sub("#", start) if drops_numbers else start, kept, _Rule(new_start, number, ending)
    return None


def _cuts(url: str) -> list[tuple[str, str]]:
    """Each way to cut the address into a start and a rest, the longest rest first."""
    stem = _START.sub("", _split(url)[0])
    places = sorted({place for cut in _CUT.finditer(stem) for place in cut.span() if place < len(stem)})
    return [(stem[:place], stem[place:]) for place in places[:_MOST_CUTS]]


def _split(url: str) -> tuple[str, str]:
    stem = _ENDING.sub("", url, count=1)
    return stem, url[len(stem) :]
