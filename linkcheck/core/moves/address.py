"""A URL taken apart into what names its page and what says where the page stands."""

import re
from itertools import chain
from typing import NamedTuple

from linkcheck.core.moves import terms
from linkcheck.core.urls import Location
from linkcheck.core.urls.words import FILE, PAGE_ENDING, SCRIPT_ENDING, path_segments, query_pairs
from linkcheck.core.verdicts import phrases

_TRACKING = re.compile(r"(?:utm|pk|mtm|mc)_\w+|\w*clid|_ga|ref|\w*sess(?:ion)?_?id", re.I)
_ID = re.compile(r"(?<![0-9A-Za-z])(?=[a-f-]{0,36}[0-9])[0-9a-f]{8,}(?:-[0-9a-f]{4,})*(?![0-9A-Za-z])|[0-9]{5,}")
_INDEX = re.compile(r"index\.\w+|default\.aspx?", re.I)  # index.de.html and default.html may be pages beside it
_LETTER = re.compile(r"[^\W\d_]")


class Address(NamedTuple):
    url: str
    key: str  # the same for all spellings of one URL
    place: str  # the host and the path, without what sites add or drop as they please
    name: tuple[str, ...]  # the terms that tell the page from its neighbours
    section: tuple[str, ...]  # those of the subdomain and the folders
    ids: tuple[str, ...]
    query: tuple[tuple[str, str], ...]  # without tracking
    file_type: str  # empty for a page

    @property
    def folder(self) -> str:
        return self.place.rpartition("/")[0]

    @property
    def spelling(self) -> str:
        """The name, however its words are joined."""
        return "".join(self.name)


def parse(url: str) -> Address:
    location = Location(url)
    site = location.authority.removeprefix("www.")
    segments = path_segments(location)
    if segments and _INDEX.fullmatch(segments[-1]):
        segments.pop()
    query = tuple(sorted(pair for pair in query_pairs(location) if not _TRACKING.fullmatch(pair[0])))
    key = "/".join([site, *segments]) + "".join(f"?{name}={value}" for name, value in query)
    file = FILE.search(location.path)
    if segments:
        segments[-1] = (FILE if file else PAGE_ENDING).sub("", segments[-1])
    place = "/".join([site, *segments]).lower()
    if not segments or SCRIPT_ENDING.search(location.path):
        # A script's query names its page.
        segments[-1:] = [" ".join([*segments[-1:], *(value for _, value in query)])]
    ids = tuple(_ID.findall("/".join(segments)))
    if ids:
        segments = [_ID.sub(" ", segment) for segment in segments]
    # A bare number names nothing without its folder: /page/2.
    start = -1 if _LETTER.search(segments[-1]) else -2
    subdomain = [] if location.host[-1].isdigit() else site.split(".")[:-2]
    name, section = _terms(segments[start:]), _terms(subdomain + segments[:start])
    return Address(url, key, place, name, section, ids, query, file[0].lower() if file else "")


def _terms(segments: list[str]) -> tuple[str, ...]:
    return tuple(chain.from_iterable(terms.of(phrases.words_of_path(segment)) for segment in segments))
