"""Detecting soft 404s (error pages with a success status) from content and redirects, or deciding to probe."""

import re
from dataclasses import dataclass

from linkcheck.core.text import excerpt
from linkcheck.core.urls import Location, is_web, registrable_domain
from linkcheck.core.verdicts import absence, phrases
from linkcheck.core.verdicts.content import Content

_HOME = re.compile(
    r"/(?:[a-z]{2}(?:[-_][a-z]{2,4})?/?)?(?:(?:index|default|home|homepage|main|start|welcome)(?:\.\w+|/)?)?", re.I
)
_SLUG = re.compile(r"/.+/.*(?:[^\W_][-_][^\W_]|[0-9]{3})")
_SHORT = 600  # characters of main text
_MODEST = 1500
_FORM = 3  # fields; a search box has fewer
_WORTH_A_PROBE = 2.0  # points


@dataclass(frozen=True)
class Opinion:
    """`gone` is evidence that decides. `suspicion` is evidence that calls for a probe."""

    gone: str = ""
    suspicion: str = ""


def is_home(url: str) -> bool:
    location = Location(url)
    return _HOME.fullmatch(location.path) is not None


def is_bare_home(url: str) -> bool:
    return is_home(url) and not Location(url).query


def sends_home(target: str, final_url: str) -> bool:
    same_site = registrable_domain(Location(target).host) == registrable_domain(Location(final_url).host)
    return same_site and is_home(final_url) and not is_home(target) and "=" not in _content_query(final_url)


def _content_query(url: str) -> str:
    """`/?p=12` is an article, but `/?from=404` is the home page."""
    return "&".join(pair for pair in Location(url).query.split("&") if re.fullmatch(r"(?:p|\w*id|page|title)=.+", pair))


def weigh(target: str, final_url: str, content: Content, own_phrases: tuple[str, ...] = ()) -> Opinion:
    if evidence := _own_wording(content, own_phrases):
        return Opinion(gone=evidence)
    words = absence.weigh(content, Location(target).path)
    if words.total >= absence.DECISIVE:
        return Opinion(gone=words.evidence)
    opinion = by_address(target, final_url, content)
    if opinion.gone or opinion.suspicion or is_bare_home(target):
        return opinion
    return Opinion(suspicion=_suspicion(content, words))


def by_address(target: str, final_url: str, content: Content) -> Opinion:
    """What the redirects and the canonical URL say, whatever the text."""
    if is_bare_home(target):
        return Opinion()
    if final_url != target:
        if sends_home(target, final_url):
            evidence = "It redirects to the home page"
            # A short path may be an alias of the home page. The path of an article is not.
            return Opinion(gone=evidence) if _SLUG.match(Location(target).path) else Opinion(suspicion=evidence)
        if absence.ERROR_PATH.search(Location(final_url).path) and not phrases.mentions_absence(Location(target).path):
            evidence = f"It redirects to the error page {final_url}"
            return Opinion(gone=evidence) if content.length < _MODEST else Opinion(suspicion=evidence)
    canonical = content.canonical
    if canonical and is_web(canonical) and is_bare_home(canonical) and sends_home(final_url, canonical):
        return Opinion(suspicion="The page calls itself the home page")
    return Opinion()


def _own_wording(content: Content, own: tuple[str, ...]) -> str:
    if own:
        for line in (content.title, *content.headings, *(content.lines if content.length < _MODEST else ())):
            if phrases.own_phrases(own).found_in(phrases.fold(line)):
                return f"The page says “{excerpt(line)}”, a wording that you listed"
    return ""


def _suspicion(content: Content, words: absence.Weighing) -> str:
    if words.said >= absence.DECISIVE or min(words.total, words.said) >= _WORTH_A_PROBE:
        return words.evidence
    if content.has_password_field:
        return ""  # a probe proves nothing if every path gets the sign-in page
    if absence.has_own_address(content) or content.is_published or content.fields >= _FORM:
        return ""  # error pages rarely have these
    if content.length < _SHORT:
        return "The page says very little"
    if content.length < _MODEST and content.noindex:
        return "The page asks not to be indexed, and says little"
    return ""
