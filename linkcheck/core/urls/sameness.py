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
# Words too common to identify a page or a site.
COMMON_WORDS = frozenset(
    """a an and the of to in on for with by at from is how what why your our this here link more read see page site
    www web com org net doc docs wiki blog home index default main app api dev github gitlab pages readthedocs
    official website online welcome""".split()  # noqa: SIM905
)


class Evidence(Enum):
    SAME = auto()
    RENAMED = auto()  # only the redirect suggests it; trust it unless the site sends any URL there
    NONE = auto()


def weigh(old: Location, new: Location, title: str, link_texts: Iterable[str]) -> Evidence:
    """How sure it is that `new` is the page that was at `old`. `title` is the title of `new`."""
    old_path, new_path = _segments(old), _segments(new)
    name, new_name = _name(old), _words("".join(new_path[-1:])) | (_values(new) if old.query else set())
    if _names_another_page(old, new):
        return Evidence.NONE
    # Ignore link texts that are just a URL or the site's name: any of the site's titles could match those.
    texts = [_words(text) for text in link_texts if not (urls.looks_like_url(text) or _names_the_site(text, old))]
    is_above = len(new_path) < len(old_path) and set(new_path) <= set(old_path[:-1])
    wordings = [name] if is_above else [name, *texts]
    is_titled_so = any(len(each) > 1 and _has_most(_words(title), each) for each in wordings)
    has_its_address = old_path == new_path and _values(old) <= _values(new)
    keeps_its_name = has_its_address or _has_most(new_name, name) or bool(_ids(name) & _words(new.path))
    if not is_same_owner(old, new):
        is_in_title = any(each and each <= _words(title) for each in wordings)
        is_deep = bool(old_path) and bool(new_path)
        return Evidence.SAME if is_deep and (is_titled_so or (keeps_its_name and is_in_title)) else Evidence.NONE
    is_below = bool(old_path) and not old.query and new_path[: len(old_path)] == old_path
    if is_titled_so or ((keeps_its_name or is_below) and not is_above):
        return Evidence.SAME
    # A renamed article keeps some words of its slug. A strict subset of them suggests a broader topic instead.
    may_be_renamed = len(name) <= 1 or (bool(name & new_name) and not new_name < name)
    is_as_deep = len(new_path) >= len(old_path) and old_path != new_path
    return Evidence.RENAMED if may_be_renamed and is_as_deep else Evidence.NONE


def _names_another_page(old: Location, new: Location) -> bool:
    """True if `new` has a different year or number, or only quotes the old name in its query, as a search does."""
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
    return set(_WORD.findall(text.lower())) - COMMON_WORDS


def _ids(words: set[str]) -> set[str]:
    """Numbers that are too long to be a year."""
    return {word for word in words if word.isdigit() and len(word) > 4}


def _has_most(words: set[str], wanted: set[str]) -> bool:
    return bool(wanted) and 3 * len(words & wanted) >= 2 * len(wanted)


def is_same_owner(old: Location, new: Location) -> bool:
    """True for the same domain, or the same name under another suffix: acme.com, acme.org, acme.github.io."""
    domains = [urls.registrable_domain(each.host, by_tenant=True) for each in (old, new)]
    if domains[0] == domains[1]:
        return True
    names = {domain.partition(".")[0].replace("-", "") for domain in domains}
    return len(names) == 1 and not any(map(str.isdigit, names)) and names.isdisjoint(COMMON_WORDS)
