"""What a page's words and addresses say of whether it is missing, and what is left to ask the site."""

import re

from linkcheck.core.model.inquiry import Inquiry, Stage
from linkcheck.core.text import excerpt
from linkcheck.core.urls import Location, is_web, registrable_domain
from linkcheck.core.verdicts import absence, naming, phrases
from linkcheck.core.verdicts.content import Content

_SHORT = 600  # characters of main text
_MODEST = 1500
_SLUG = re.compile(r"/.+/.*(?:[^\W_][-_][^\W_]|[0-9]{3})")
_HOST_PREFIX = re.compile(r"^(?:www[0-9]?|m)\.")
_CONTENT_QUERY = re.compile(r"(?:^|&)(?:p|\w*id|page|title)=[^&]")  # `/?p=12` is an article, `/?from=404` is not
_NUMBERED_RECORD = re.compile(r"(?<!error)(?<!errors)/404/?$", re.I)


def is_front_page(url: str) -> bool:
    return naming.is_home(url) and not _CONTENT_QUERY.search(Location(url).query)


def sends_home(target: str, final_url: str) -> bool:
    """Whether a deep link ends on a home page of its own domain, other than one that is named after it."""
    asked, landed = Location(target), Location(final_url)
    return (
        is_front_page(final_url)
        and not naming.is_home(target)
        and registrable_domain(asked.host, by_tenant=True) == registrable_domain(landed.host, by_tenant=True)
        and not naming.is_in_address(target, final_url)
    )


def by_address(target: str, final_url: str, content: Content) -> str:
    """The evidence that the link is dead, if where it ends is enough to tell."""
    if final_url == target or naming.is_bare_home(target):
        return ""
    asked, landed = Location(target), Location(final_url)
    # A short path may be an alias of the home page, and another host's home page may be the page's new place.
    is_same_host = _HOST_PREFIX.sub("", asked.host) == _HOST_PREFIX.sub("", landed.host)
    if (
        _SLUG.match(asked.path)
        and is_same_host
        and sends_home(target, final_url)
        and not naming.is_in_title(target, content)
    ):
        return "It redirects to the home page"
    may_be_a_record = len(naming.segments(final_url)) > 1 and _NUMBERED_RECORD.search(landed.path)
    if _ends_on_an_error_page(target, final_url) and content.length < _MODEST and not may_be_a_record:
        return f"It redirects to the error page {final_url}"
    return ""


def _ends_on_an_error_page(target: str, final_url: str) -> bool:
    asked = Location(target)
    is_named_so = phrases.mentions_absence(f"{asked.path} {asked.query}")
    return absence.ERROR_PATH.search(Location(final_url).path) is not None and not is_named_so


def by_own_phrases(content: Content, own: tuple[str, ...]) -> str:
    if own:
        for line in (content.title, *content.headings, *(content.lines if content.length < _MODEST else ())):
            if phrases.own_phrases(own).found_in(phrases.fold(line)):
                return f"The page says “{excerpt(line)}”, a wording that you listed"
    return ""


def inquiry(target: str, final_url: str, content: Content, words: str = "", is_short: bool = False) -> Inquiry | None:
    """What to ask the site. None where the page shows by itself that it is the one that was asked for.

    `words` is the evidence, if the page has some that it is missing.
    """
    if naming.is_bare_home(target) or (naming.is_home(target) and not words):
        return None
    places, suspicion = [], words or _calls_itself_home(final_url, content)
    is_named = naming.is_in_title(target, content) and not naming.is_in_query(target, final_url)
    if not naming.is_in_address(target, final_url):
        suspicion = suspicion or _leads_away(target, final_url, is_named)
        places += [target] if suspicion or not is_named else []
    is_home = naming.is_home(final_url) and not (words and Location(final_url).query)
    if not is_home and (
        suspicion or not (is_named or (final_url != target and naming.is_in_title(final_url, content)))
    ):
        places.append(final_url)
    if not places:
        return None
    is_certain = bool(suspicion)
    suspicion = suspicion or ("The page says very little" if is_short else "")
    return Inquiry(places, final_url, Stage.BESIDE if suspicion else Stage.SHARED, suspicion, is_certain)


def says_little(content: Content) -> bool:
    return content.length < (_MODEST if content.noindex else _SHORT) and not absence.has_own_address(content)


def _calls_itself_home(url: str, content: Content) -> str:
    canonical = content.canonical
    is_so = canonical and is_web(canonical) and naming.is_bare_home(canonical) and sends_home(url, canonical)
    return "The page calls itself the home page" if is_so else ""


def _leads_away(target: str, final_url: str, is_named: bool) -> str:
    if naming.is_home(final_url):
        return "It redirects to the home page" if sends_home(target, final_url) else f"It redirects to {final_url}"
    is_higher = len(naming.segments(final_url)) < len(naming.segments(target))
    is_suspect = (is_higher and not is_named) or _ends_on_an_error_page(target, final_url)
    return f"It redirects to {final_url}" if is_suspect else ""
