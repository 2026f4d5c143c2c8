"""Recognising a domain that is parked, for sale or has no site."""

import re
from functools import cache

from linkcheck.core import data_files
from linkcheck.core.text import excerpt
from linkcheck.core.urls import Location, is_under_domain, registrable_domain
from linkcheck.core.verdicts import phrases
from linkcheck.core.verdicts.content import Content, is_small_print

_DATA = data_files.load("parking")
_LANDER = re.compile(r"""location(?:\.href\s*=|\s*=|\.replace\s*\(|\.assign\s*\()\s*["']/lander["'?]""")
_ADS_HOST = re.compile(r"ww[0-9]+\.")
_SHORT = 600  # characters of main text
_MODEST = 1500
_LARGEST_PARKING_PAGE = 100_000
_IN_EVERY_LISTING = {
    "Name",
    "Last modified",
    "Last Modified",
    "Size",
    "Description",
    "Parent Directory",
    "cgi-bin/",
    "cgi-bin",
}


def by_redirect(target: str, final_url: str) -> str:
    asked, landed = Location(target).host, Location(final_url).host
    domain = registrable_domain(asked)
    if asked == landed:
        return ""
    if _ADS_HOST.match(landed) and landed.partition(".")[2] == domain and not _ADS_HOST.match(asked):
        return f"It redirects to {landed}, as parking services do"
    # A link shortener may lead to a marketplace on purpose, but then the address does not name the shortener.
    on_market = any(
        is_under_domain(landed, each) and not is_under_domain(asked, each) for each in _DATA["marketplaces"]
    )
    names_the_domain = domain.partition(".")[0] in final_url.partition(landed)[2].lower()
    if on_market and registrable_domain(landed) != domain and names_the_domain:
        return f"It redirects to the domain marketplace {landed}"
    return ""


def by_content(url: str, source: str, content: Content) -> str:
    if evidence := is_for_sale(url, source, content):
        return evidence
    host = Location(url).host
    # On a local machine or network, a server's default page may be the intended target.
    if "." not in host or host.rpartition(".")[2].isdigit() or host.endswith((".localhost", ".local", ".internal")):
        return ""
    if _wording("default_titles").is_whole(content.title):
        return f"It shows a web server's default page, “{excerpt(content.title)}”"
    if content.title == "Index of /" and _IN_EVERY_LISTING.issuperset(content.link_texts):
        return "It shows the listing of an empty web server"
    return _by_wording("placeholders", host, content)


def is_for_sale(url: str, source: str, content: Content) -> str:
    if content.length < 50 and len(source) < 4000 and _LANDER.search(source):
        return "The page holds only a script that goes to a parking lander"
    is_bare = content.length < _SHORT and len(source) < _LARGEST_PARKING_PAGE and not content.is_published
    if is_bare and any(mark in source and mark not in content.text for mark in _DATA["marks"]):
        return "The page is that of a parking service"
    return _by_wording("for_sale", Location(url).host, content)


def is_hinted_at(url: str, opening: str) -> bool:
    said = _with_host_as_this_domain(opening, Location(url).host)
    return any(_wording(kind).found_in(said) for kind in ("for_sale", "placeholders", "default_titles"))


def _by_wording(kind: str, host: str, content: Content) -> str:
    wording = _wording(kind)
    length = sum(len(line) for line in content.lines if not is_small_print(line))
    names = (content.title, *content.headings)
    host = host.removeprefix("www.")
    for line in (*names, *content.lines[: 6 if length < _MODEST else 0]):
        said = _with_host_as_this_domain(line, host)
        if not wording.found_in(said) or len(wording.removed_from(said).split()) >= 25:
            continue
        # Even a long page is parked if its title or heading offers this very domain.
        names_itself = host in line.lower() or (" this domain " in said and len(said.split()) < 8)
        if (names_itself and (line in names or length < _MODEST) and not content.is_published) or (
            length < _SHORT and _is_about_itself(said, content, host, wording)
        ):
            return f"The page says “{excerpt(line)}”"
    return ""


def _with_host_as_this_domain(line: str, host: str) -> str:
    host, lowered = host.removeprefix("www."), line.lower()
    return phrases.fold(lowered.replace("www." + host, host).replace(host, "this domain"))


def _is_about_itself(said: str, content: Content, host: str, wording: phrases.PhraseList) -> bool:
    """Whether the wording is about this domain. An article on domain sales has an unrelated title."""
    rest_of_title = wording.removed_from(phrases.fold(content.title))
    return " this " in said or host in f"{content.title} {content.text}".lower() or len(rest_of_title.split()) <= 3


@cache
def _wording(kind: str) -> phrases.PhraseList:
    return phrases.PhraseList(_DATA[kind])
