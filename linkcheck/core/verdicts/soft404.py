"""Soft 404s: what a page's own content and its redirects say, and when only a probe can tell."""

import re
from dataclasses import dataclass

from linkcheck.core.text import excerpt
from linkcheck.core.urls import Location, registrable_domain
from linkcheck.core.verdicts import phrases
from linkcheck.core.verdicts.content import Content

_TITLE_PARTS = re.compile(r"\s[-–—·•»«>/~]+\s|\s*[|｜]\s*|\s::\s")
_HOME = re.compile(
    r"/(?:[a-z]{2}(?:[-_][a-z]{2,4})?/?)?(?:(?:index|default|home|homepage|main|start|welcome)(?:\.\w+|/)?)?", re.I
)
_ERROR_PATH = re.compile(
    r"/(?:errors?[-_/]?)?(?:404|(?:page[-_]?)?not[-_]?found)(?:[-_]?(?:error|page))?(?:\.\w+|/)?$", re.I
)
_YEAR = re.compile(r"(?<![0-9])(?:19[89]|20[0-4])[0-9](?![0-9])")
_COPYRIGHT = re.compile(r"©|\(c\)|copyright|rights reserved", re.I)
_SLUG = re.compile(r"/.+/.*(?:[^\W_][-_][^\W_]|[0-9]{3})")

# Characters of main text. An error page says little, though templates add to it.
_TERSE = 150
_BRIEF = 300
_SHORT = 600
_MODEST = 1500
_OPENING = 200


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
    if evidence := _own_wording(content, own_phrases) or _wording(content, Location(target).path):
        return Opinion(gone=evidence)
    if is_bare_home(target):
        return Opinion()
    if final_url != target:
        if sends_home(target, final_url):
            evidence = "It redirects to the home page"
            # A short path may be an alias of the home page. The path of an article is not.
            return Opinion(gone=evidence) if _SLUG.match(Location(target).path) else Opinion(suspicion=evidence)
        if _ERROR_PATH.search(Location(final_url).path) and not phrases.mentions_absence(Location(target).path):
            evidence = f"It redirects to the error page {final_url}"
            return Opinion(gone=evidence) if content.length < _MODEST else Opinion(suspicion=evidence)
    return Opinion(suspicion=_suspicion(target, content))


def _own_wording(content: Content, own: tuple[str, ...]) -> str:
    if own:
        for line in (content.title, *content.headings, *(content.lines if content.length < _MODEST else ())):
            if phrases.own_phrases(own).found_in(phrases.fold(line)):
                return f"The page says “{excerpt(line)}”, a wording that you listed"
    return ""


def error_heading(content: Content) -> str:
    parts = _TITLE_PARTS.split(content.title) if phrases.mentions_absence(content.title) else []
    for place, candidates in (("heading", content.headings), ("title", parts)):
        for heading in candidates:
            if phrases.is_error_heading(heading):
                return f"The {place} says “{excerpt(heading)}”"
    return ""


def _wording(content: Content, path: str) -> str:
    if content.length >= _MODEST:
        return ""
    heading, statement = error_heading(content), _opening_statement(content)
    if statement and heading:
        return heading
    if statement and content.length < _BRIEF and not _is_dated(content):
        return f"The page says little but “{excerpt(statement)}”"
    if _is_named_after_errors(content, path):
        return ""
    if heading and content.length < (_SHORT if phrases.says_absent(heading) else _TERSE):
        return heading
    if content.length < _TERSE and (line := next(filter(phrases.is_error_heading, content.lines[:3]), None)):
        return f"The page says little but “{excerpt(line)}”"
    return ""


def _is_dated(content: Content) -> bool:
    """Articles and their lists carry dates. Error pages don't, apart from a copyright line."""
    return any(_YEAR.search(line) and not _COPYRIGHT.search(line) for line in content.lines)


def _is_named_after_errors(content: Content, path: str) -> bool:
    """A tag or a post may be called "404". Then the URL or the title says so, or it lists articles on the subject."""
    return (
        phrases.names_a_listing(content.title)
        or (phrases.mentions_absence(path) and not _ERROR_PATH.match(path))
        or _is_dated(content)
        or any(
            phrases.mentions_absence(text) and not phrases.is_error_heading(text) for text in content.link_texts[:50]
        )
    )


def _opening_statement(content: Content) -> str | None:
    read = 0
    for line in content.lines:
        if read > _OPENING:
            break
        if sentence := phrases.statement(line):
            return sentence
        read += len(line)
    return None


def _suspicion(target: str, content: Content) -> str:
    if content.is_script_only:
        return ""  # an app shell is the same for every path, dead or alive
    if heading := error_heading(content):
        return heading
    if content.canonical == target:
        return ""
    if content.canonical and content.canonical.startswith("http") and is_bare_home(content.canonical):
        return "The page calls itself the home page"
    if content.length < _SHORT:
        return "The page says very little"
    if content.length < 2 * _MODEST and (content.noindex or _opening_statement(content)):
        return "The page reads like an error page"
    return ""
