"""Whether a redirect's target is the page that was linked. A redirect alone does not show that: expired domains
redirect to casinos, and sites send their deleted articles to a section's front page."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from urllib.parse import unquote

from linkcheck.core import urls
from linkcheck.core.urls import Location
from linkcheck.core.urls.words import PAGE_ENDING

_WORD = re.compile(r"[^\W_]+")
# These tell nothing about a page, or about a site.
_COMMON = frozenset(
    """a an and the of to in on for with by at from is how what why your our this here link more read see page site
    www web com org net doc docs wiki blog home index default main app api dev github gitlab pages readthedocs
    official website online welcome""".split()  # noqa: SIM905
)


class Evidence(Enum):
    SAME = auto()
    RENAMED = auto()  # only the site's own redirect says so, which counts if it does not send just anything there
    NONE = auto()


def weigh(old: Location, new: Location, title: str, link_texts: Iterable[str]) -> Evidence:
    """`title` is the target's."""
    old_path, new_path = _segments(old), _segments(new)
    name = _words(f"{old_path[-1] if old_path else ''} {_values(old)}")
    new_name = _words(f"{new_path[-1] if new_path else ''} {_values(new)}")
    # A link's text that repeats its URL says nothing of the page, and a taken domain's title may echo that.
    texts = [_words(text) for text in link_texts if not urls.looks_like_url(text)]
    is_titled_so = any(len(each) > 1 and _has_most(_words(title), each) for each in (name, *texts))
    keeps_its_name = old_path == new_path or _has_most(new_name, name) or bool(_ids(name) & _words(new.path))
    if not _is_same_owner(old, new):
        is_named_in_title = any(each and each <= _words(title) for each in (name, *texts))
        is_deep = bool(old_path) and bool(new_path)
        return Evidence.SAME if is_deep and (is_titled_so or (keeps_its_name and is_named_in_title)) else Evidence.NONE
    is_above = len(new_path) < len(old_path) and set(new_path) <= set(old_path[:-1])
    if is_above or (old.query and not new.query and old_path == new_path):
        return Evidence.SAME if is_titled_so else Evidence.NONE if is_above else Evidence.RENAMED
    if keeps_its_name or is_titled_so or (old_path and new_path[: len(old_path)] == old_path):
        return Evidence.SAME
    # An article's name has words that its new place would show. With fewer of them, it is a wider topic.
    may_be_renamed = len(name) <= 1 or (bool(name & new_name) and not new_name < name)
    return Evidence.RENAMED if may_be_renamed and len(new_path) >= len(old_path) else Evidence.NONE


def _segments(location: Location) -> list[str]:
    segments = [PAGE_ENDING.sub("", each) for each in unquote(location.path).lower().split("/") if each]
    return segments[:-1] if segments[-1:] in (["index"], ["default"]) else segments


def _values(location: Location) -> str:
    return " ".join(pair.partition("=")[2] for pair in unquote(location.query).split("&"))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower())) - _COMMON


def _ids(words: set[str]) -> set[str]:
    """Numbers that are too long to be a year."""
    return {word for word in words if word.isdigit() and len(word) > 4}


def _has_most(words: set[str], wanted: set[str]) -> bool:
    return bool(wanted) and 3 * len(words & wanted) >= 2 * len(wanted)


def _is_same_owner(old: Location, new: Location) -> bool:
    """One domain, or one name: under another ending, or once on a hosting platform."""
    domains = [urls.registrable_domain(each.host, by_tenant=True) for each in (old, new)]
    if domains[0] == domains[1]:
        return True
    if any(domain[-1].isdigit() or domain.startswith("[") for domain in domains):
        return False
    old_names, new_names = (
        {label.replace("-", "") for label in each.host.removesuffix(domain.partition(".")[2]).split(".")} - _COMMON
        for each, domain in zip((old, new), domains, strict=True)
    )
    # The new domain itself has to bear the name, since anyone can give a subdomain any name.
    return domains[1].partition(".")[0].replace("-", "") in old_names & new_names
