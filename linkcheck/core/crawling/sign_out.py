"""Recognising sign-out links. The words are listed in data/actions.toml; the checks differ in how strict they are."""

import re

from linkcheck.core import data_files
from linkcheck.core.urls.words import SCRIPT_ENDING, link_names, words_of

_LISTED = data_files.load("actions")["sign_out"]
WORDS = frozenset(word.replace(" ", "") for word in (*_LISTED["certain"], *_LISTED["likely"]))
_CERTAIN = "|".join(word.replace(" ", "[-_]?") for word in _LISTED["certain"])
_CERTAIN_URL = re.compile(rf"(?:^|[/=])(?:{_CERTAIN})(?:\.\w+)?/?(?:[?&]|$)", re.I)


def is_own_sites_link(url: str) -> bool:
    """Whether a URL on the audited site signs out. It also matches `?q=logout`, so don't use it for other sites."""
    return _CERTAIN_URL.search(url.partition("://")[2].partition("/")[2]) is not None


def ends_path(segments: list[str]) -> bool:
    """Whether a path's last segment, or its last two together, are a sign-out word. Safe to use for any site."""
    names = ["".join(words_of(SCRIPT_ENDING.sub("", segment).rpartition(":")[2])) for segment in segments[-2:]]
    return bool(names) and (names[-1] in WORDS or "".join(names) in WORDS)


def is_mentioned(url: str, text: str) -> bool:
    """Whether a link's text or any part of its URL is a sign-out word. Too loose to skip a link by."""
    return not WORDS.isdisjoint(link_names(url, text))
