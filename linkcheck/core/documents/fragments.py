"""Checking fragments. One is reported as missing only if a browser would certainly not find it."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Hashable, Mapping
from functools import cached_property
from typing import TypeVar, cast
from urllib.parse import unquote

from linkcheck.core.model.findings import Finding
from linkcheck.core.text import excerpt

T = TypeVar("T")
# Routes, state and line numbers are read by scripts, and match no element.
_FOR_SCRIPTS = re.compile(
    r"^[/!?]|[=&]|^L[0-9]+(?:C[0-9]+)?(?:-L?[0-9]+(?:C[0-9]+)?)?$|^line(?:s?-|Number)[0-9]+(?:[:-][0-9]+)?$"
)
# Stands among a page's anchors if it has scripts and no anchor with a slash, so that `#inbox/7` may be a route.
ANY_ROUTE = "*/*"
_PREFIX = "user-content-"
_LINE_RANGE = re.compile(r"([0-9]{1,7})-([0-9]{1,7})")
_WORD = re.compile(r"[^\W_]+")
_LONGEST_COMPARED = 200
_MOST_COMPARED, _NEIGHBOURS = 1000, 50  # of more anchors, only so many on each side of the name are compared
_LEAST_LIKENESS = 60  # per cent


def anchor_name(fragment: str) -> str:
    """The anchor that the fragment needs, or nothing where any page will do."""
    name = fragment.partition(":~:")[0]
    return "" if name.lower() == "top" or _FOR_SCRIPTS.search(name) else name


def is_found(name: str, anchors: Collection[str]) -> bool:
    decoded = unquote(name)
    if name in anchors or decoded in anchors or _PREFIX + decoded in anchors or _PREFIX + decoded.lower() in anchors:
        return True
    if "/" in name and ANY_ROUTE in anchors:  # unless it is a heading's anchor, mistyped
        return not any(name.lower().replace("/", joint) in anchors for joint in ("", "-"))
    # Source listings give each line an anchor, and a script marks a range of them.
    lines = _LINE_RANGE.fullmatch(name)
    return lines is not None and lines[1] in anchors and lines[2] in anchors and str(int(lines[1]) + 1) in anchors


class AnchorSet(frozenset[str]):
    """A page's anchors. It keeps its indexes, so that no missing anchor has to be compared with all of them."""

    def nearest(self, name: str) -> str:
        """The anchor that is spelled most like the name, or nothing where none comes close."""
        from rapidfuzz import fuzz, process  # here, since most runs miss no anchor

        wanted = unquote(name).lower()[:_LONGEST_COMPARED]
        candidates = list(self._spellings) if len(self._spellings) <= _MOST_COMPARED else self._neighbours(wanted)
        close = process.extract(wanted, candidates, scorer=fuzz.ratio, score_cutoff=_LEAST_LIKENESS, limit=None)
        # Ties go by spelling, so that the order of the anchors never changes a result.
        return min((self._spellings[each] for each, likeness, _ in close if likeness == close[0][1]), default="")

    def by(self, key: Callable[[str], T]) -> Mapping[T, list[str]]:
        """The anchors, grouped by what the function makes of each. Pass the same function each time."""
        return self.derived(_grouped, key)

    def derived(self, make: Callable[..., T], *arguments: Hashable) -> T:
        """What the function makes of this set and the arguments. It is called only once."""
        if (key := (make, arguments)) not in self._derived:
            self._derived[key] = make(self, *arguments)
        return cast(T, self._derived[key])

    @cached_property
    def _derived(self) -> dict[Hashable, object]:
        return {}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        """By their lower case. Of several that share it, the first in order."""
        spellings = (anchor.removeprefix(_PREFIX) for anchor in self if anchor != ANY_ROUTE)
        return {spelling.lower(): spelling for spelling in sorted(spellings, reverse=True)}

    @cached_property
    def _orders(self) -> list[tuple[list[str], list[str]]]:
        """For each of the sort keys: its values in order, and the names that have them."""
        names, orders = list(self._spellings), []
        for keys in zip(*map(_sort_keys, names), strict=True):
            order = sorted(range(len(names)), key=keys.__getitem__)
            orders.append(([keys[n] for n in order], [names[n] for n in order]))
        return orders

    def _neighbours(self, name: str) -> list[str]:
        found = []
        for key, (keys, names) in zip(_sort_keys(name), self._orders, strict=True):
            at = bisect_left(keys, key)
            found += names[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]
        return found


def _grouped(anchors: AnchorSet, key: Callable[[str], T]) -> dict[T, list[str]]:
    groups: dict[T, list[str]] = {}
    for anchor in anchors:
        groups.setdefault(key(anchor), []).append(anchor)
    return groups


def _sort_keys(name: str) -> tuple[str, str, str]:
    """A similar name has the same start, the same end or the same long words, and so sorts nearby in one of these."""
    words = _WORD.findall(name[:_LONGEST_COMPARED])
    letters = "".join(words)
    return letters, letters[::-1], " ".join(sorted(words, key=len, reverse=True))


def missing(page: Finding, target: str, name: str, nearest_anchor: str) -> Finding:
    """The finding for a fragment that is missing from a page that works."""
    hint = f" The nearest is #{excerpt(nearest_anchor)}." if nearest_anchor else ""
    return Finding(
        "missing_fragment",
        f"The page works, but has no anchor #{excerpt(unquote(name))}.{hint}",
        page.status_code,
        page.attempts,
        page.elapsed_ms,
        page.checked_at,
        page.final_url or target,
        page.redirects,
        suggestion=f"{page.final_url or target}#{nearest_anchor}" if nearest_anchor else None,
        trace=page.trace,
    )
