"""Whether a redirect's target is the page that was linked. A redirect alone does not show that: expired domains
redirect to casinos, and sites send their deleted articles to a section's front page."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from urllib.parse import parse_qsl, unquote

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
    name, new_name = _name(old), _words("".join(new_path[-1:])) | (_values(new) if old.query else set())
    if _names_another_page(old, new):
        return Evidence.NONE
    # A text that is the link's URL or its site's name says nothing of the page, and every title may have it.
    texts = [_words(text) for text in link_texts if not (urls.looks_like_url(text) or _names_the_site(text, old))]
    is_above = len(new_path) < len(old_path) and set(new_path) <= set(old_path[:-1])
    wordings = [name] if is_above else [name, *texts]
    is_titled_so = any(len(each) > 1 and _has_most(_words(title), each) for each in wordings)
    has_its_address = old_path == new_path and _values(old) <= _values(new)
    keeps_its_name = has_its_address or _has_most(new_name, name) or bool(_ids(name) & _words(new.path))
    if not _is_same_owner(old, new):
        is_in_title = any(each and each <= _words(title) for each in wordings)
        is_deep = bool(old_path) and bool(new_path)
        return Evidence.SAME if is_deep and (is_titled_so or (keeps_its_name and is_in_title)) else Evidence.NONE
    is_below = bool(old_path) and not old.query and new_path[: len(old_path)] == old_path
    if is_titled_so or ((keeps_its_name or is_below) and not is_above):
        return Evidence.SAME
    # An article's name has words that its new place would show. With fewer of them, it is a wider topic.
    may_be_renamed = len(name) <= 1 or (bool(name & new_name) and not new_name < name)
    is_as_deep = len(new_path) >= len(old_path) and old_path != new_path
    return Evidence.RENAMED if may_be_renamed and is_as_deep else Evidence.NONE


def _names_another_page(old: Location, new: Location) -> bool:
    """By another year or number, or as a search or a notice that only quotes the old name in its query."""
    numbers, new_numbers = ({word for word in _name(each) if word.isdigit()} for each in (old, new))
    has_other_number = bool(numbers and new_numbers) and numbers.isdisjoint(_words(new.path) | _values(new))
    is_numbered_alike = _name(old) - numbers == _name(new) - new_numbers and old.host == new.host
    quotes_it = not old.query and _has_most(_values(new), _name(old)) and not _has_most(_words(new.path), _name(old))
    return (has_other_number and is_numbered_alike) or quotes_it


def _name(location: Location) -> set[str]:
    """The words that tell a page from its neighbours."""
    return _values(location) or _words("".join(_segments(location)[-1:]))


def _names_the_site(text: str, site: Location) -> bool:
    return "".join(_WORD.findall(text.lower())) in site.host.replace("-", "").split(".")


def _segments(location: Location) -> list[str]:
    segments = [PAGE_ENDING.sub("", each) for each in unquote(location.path).lower().split("/") if each]
    return segments[:-1] if segments[-1:] in (["index"], ["default"]) else segments


def _values(location: Location) -> set[str]:
    return _words(" ".join(value for _, value in parse_qsl(location.query)))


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
    names = {domain.partition(".")[0].replace("-", "") for domain in domains}
    return len(names) == 1 and not any(map(str.isdigit, names)) and names.isdisjoint(_COMMON)
