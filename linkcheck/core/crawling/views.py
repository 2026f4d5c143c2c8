"""Telling from URLs alone whether a link may lead to another view of a page: its history, print version or a filter.

These are only suspicions. A suspect is fetched for as long as others of its pattern bring something new, which
`store/lua/views.lua` keeps track of.
"""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from urllib.parse import unquote, unquote_plus

from linkcheck.core.urls import InvalidUrlError, Location, is_web, routes
from linkcheck.core.urls.words import ID, SCRIPT_ENDING, path_segments, query_pairs

DATE = re.compile(r"(?<![0-9])(?:(?:19|20)[0-9]{2}(?:[01][0-9](?:[0-3][0-9])?)?|1[0-9]{9}(?:[0-9]{3})?)(?![0-9])")

_WHOLE_DATE = re.compile(rf"(?:[0-9]{{1,2}}[-.]){{0,2}}{DATE.pattern}(?:[-.][0-9w][0-9t :.z-]*)?")
_HASH = re.compile("[0-9a-f]{40,}")
_COMMIT_OR_PRINT = re.compile(
    r"/(?:commits?|blob|blame|tree|rev|revisions?|changeset)/(?=[a-f]*[0-9])[0-9a-f]{7,}(?![^/?.])"
    r"|[?&;](?:h|hb|commit)=[0-9a-f]{40}|/print(?:thread|topic|page|view)\.\w+\?",
    re.I,
)
_VIEW_IN_QUERY = re.compile(
    r"(?<=[?&;])(?:(?:oldid|rev|revision|diff)=[0-9]+|printable=\w+"
    r"|(?:action|do|a|mode|view)=(?:edit|history|revisions|diff|print))(?![^&;])",
    re.I,
)
_VERSION = re.compile(r"[?&;]version=[0-9]+(?![^&;])")
_REVISION_HEADING = re.compile(r"\br[eé]visi[oó]ne? #?[0-9]", re.I)
_PAGING_KEY = re.compile(r"^(?:p|pg|start|limitstart|skip|from|after|before)$|page|pagin|seite|offset|cursor", re.I)
_NO_PAGING_KEY = re.compile(r"size|per|^limit$|count|num$|year|month|week|day|date|sort|order|id$", re.I)
_PAGED_PATH = re.compile(r"(?P<list>.*?)/(?P<word>(?:page|pagina|seite)[/_-]?)?(?P<number>[0-9]{1,6})/?", re.I)
_CARRIED_KEY = re.compile(r"^(?:sid|lang|language|locale|hl|currency)$|sess", re.I)  # these name no page
_NEXT = re.compile(r"\W*(?:next|older|more|weiter|nächste|suivant|siguiente|próxim|successiv|volgende)|[›»→>]+$", re.I)
_SEPARATORS, _DIGIT = re.compile(r"[/?&=;]"), re.compile("[0-9]")
_KEY = re.compile(r"(?:^|[&;])([^&;=]+)=")
_FOLDERS_IN_A_PATTERN = 3


def is_revision_or_form(url: str) -> bool:
    """An old revision, an edit form or a print version, by the conventions that wikis, forums and forges share."""
    rest, count = _VIEW_IN_QUERY.subn("", url)
    # With no page that it could be a view of, `/?view=history` is rather the history of a firm.
    return _COMMIT_OR_PRINT.search(url) is not None or (count > 0 and Subject(rest).has_a_name)


def may_be_a_revision(url: str, heading: str = "") -> bool:
    """Products have versions too, so this counts only beside another sign."""
    return bool(_VERSION.search(url) or _REVISION_HEADING.search(heading))


def steps(url: str) -> int:
    location = Location(routes.as_path(url))
    return len(path_segments(location)) + len(query_pairs(location))


def names_a_record(url: str, heading: str) -> bool:
    """Whether one id tells the page from its like, as in `/product/7` and `?sku=A7`, and that id is no date."""
    location = Location(routes.as_path(url))
    names = [value for _, value in query_pairs(location)] or path_segments(location)[-1:]
    return len(names) == 1 and _DIGIT.search(names[0]) is not None and not DATE.search(heading)


def pattern(url: str) -> str:
    """The kind of URL, for people to read: its first folders and the keys of its query."""
    location = Location(routes.as_path(url))
    *folders, last = location.path.strip("/").split("/")
    path = ["*" if ID.fullmatch(each) else each[:40] for each in folders[:_FOLDERS_IN_A_PATTERN]]
    path.append(last[:40] if not last or SCRIPT_ENDING.search(last) else "*")
    keys = sorted({_DIGIT.sub("", key)[:30] for key in _KEY.findall(location.query)})
    return f"{location.authority}/{'/'.join(path)}" + ("?" + "&".join(f"{key}=*" for key in keys[:12])) * bool(keys)


def patterns(urls: Iterable[str]) -> Counter[str]:
    found = Counter[str]()
    for url in urls:
        with suppress(InvalidUrlError):
            found[pattern(url)] += is_web(url)
    return +found


@lru_cache(maxsize=1024)
def parts(url: str) -> frozenset[str]:
    """The names that a URL is made of. An application combines the same few without end.

    A number means little alone, so it comes with the name before it. Dates and hashes never run out, so they are
    left out.
    """
    undated = ("date" if _WHOLE_DATE.fullmatch(each) else each for each in _words(url.partition("://")[2]))
    words = [word for each in undated for word in re.split("[.,:|]", each) if word and not _HASH.fullmatch(word)]
    return frozenset(f"{before}/{word}" if word.isdigit() else word for before, word in pairwise(["", *words]))


def _words(text: str) -> list[str]:
    # Twice, since a way back is a URL within a URL.
    return [word for word in _SEPARATORS.split(unquote_plus(unquote(text)).lower().replace("_", " ")) if word]


class Subject:
    """What a page is about, as its URL names it."""

    def __init__(self, url: str) -> None:
        self._location = Location(routes.as_path(url))
        self._pairs = _pairs(self._location)
        self._kept = {(key, value) for key, value in self._pairs if not _is_paging_key(key)}
        last = "".join(path_segments(self._location)[-1:])
        is_a_name = not (SCRIPT_ENDING.search(last) or last.lower().startswith(("index.", "default.")))
        self._name = {word for _, value in self._kept for word in _words(value)} or set(_words(last * is_a_name))

    @property
    def has_a_name(self) -> bool:
        """A front page has none, so a query on it may well name another page."""
        return bool(self._name)

    def is_continued_by(self, url: str, text: str) -> bool:
        """Whether the link leads to another page of the same list."""
        location = Location(routes.as_path(url))
        changed = _pairs(location) - self._pairs
        if not changed and (paged := _PAGED_PATH.fullmatch(location.path)):
            is_said = paged["word"] or (_says_next(text, paged["number"]) and not DATE.search(location.path))
            return bool(is_said) and f"{self._location.path}/".startswith(f"{paged['list']}/")
        named = [(key, value) for key, value in changed if not self._name.issuperset(_words(value))] or [*changed]
        if len(named) != 1 or not (self._is_at(location) or self.is_in(url)) or DATE.match(named[0][1]):
            return False
        key, value = named[0]
        return _is_paging_key(key) or (not _NO_PAGING_KEY.search(key) and _says_next(text, value))

    def is_in(self, url: str) -> bool:
        """Whether the link is about this page too: the same path with another query, or its name in another URL."""
        location = Location(routes.as_path(url))
        if self._is_at(location):
            pairs = _pairs(location)
            dropped = len(self._kept - pairs)
            is_another = not pairs <= self._pairs or (pairs == self._pairs and location.query != self._location.query)
            return is_another and dropped <= (len(self._kept) > 1)
        is_below = not self._kept and _is_below(location, self._location)
        said = _words(location.query if is_below else f"{location.path}?{location.query}")
        is_above = _is_below(self._location, location) and not location.query
        return self.has_a_name and not is_above and self._name.issubset(said)

    def is_above(self, url: str) -> bool:
        """Whether the link adds to this page's path, as that to `/reviews/add` does."""
        return self.has_a_name and not self._pairs and _is_below(Location(routes.as_path(url)), self._location)

    def _is_at(self, location: Location) -> bool:
        return location.path.rstrip("/") == self._location.path.rstrip("/")


def _is_below(location: Location, other: Location) -> bool:
    return location.path.startswith(f"{other.path.rstrip('/')}/")


def _pairs(location: Location) -> set[tuple[str, str]]:
    return {(key, value) for key, value in query_pairs(location) if value and not _CARRIED_KEY.search(key)}


def _says_next(text: str, number: str) -> bool:
    return text == number or _NEXT.match(text) is not None


def _is_paging_key(key: str) -> bool:
    return _PAGING_KEY.search(key) is not None and not _NO_PAGING_KEY.search(key)
