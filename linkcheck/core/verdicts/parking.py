"""Recognising a domain that is parked or for sale."""

import re

from linkcheck.core import data_files
from linkcheck.core.text import excerpt
from linkcheck.core.urls import Location, is_under_domain, registrable_domain
from linkcheck.core.verdicts import phrases
from linkcheck.core.verdicts.content import Content

_DATA = data_files.load("parking")
_PHRASES = phrases.PhraseList(_DATA["phrases"])
_LANDER = re.compile(rb"""location(?:\.href\s*=|\s*=|\.replace\s*\(|\.assign\s*\()\s*["']/lander["'?]""")
_ADS_HOST = re.compile(r"ww[0-9]+\.")


def by_redirect(target: str, final_url: str) -> str:
    asked, landed = Location(target).host, Location(final_url).host
    domain = registrable_domain(asked)
    if asked == landed:
        return ""
    if _ADS_HOST.match(landed) and landed.partition(".")[2] == domain and not _ADS_HOST.match(asked):
        return f"It redirects to {landed}, as parking services do"
    # A link shortener may lead to a marketplace on purpose, but then the address does not name the shortener.
    on_market = any(
        is_under_domain(landed, market) and not is_under_domain(asked, market) for market in _DATA["marketplaces"]
    )
    if (
        on_market
        and registrable_domain(landed) != domain
        and domain.partition(".")[0] in final_url.partition(landed)[2].lower()
    ):
        return f"It redirects to the domain marketplace {landed}"
    return ""


def by_content(url: str, source: bytes, content: Content) -> str:
    if content.length < 50 and len(source) < 4000 and _LANDER.search(source):
        return "The page holds only a script that goes to a parking lander"
    host = Location(url).host.removeprefix("www.")
    if content.length < (1500 if b"data-adblockkey" in source[:2000] else 600):
        for line in (content.title, *content.headings, *content.lines[:6]):
            said = phrases.fold(line.lower().replace(host, "this domain"))
            if (
                _PHRASES.found_in(said)
                and len(_PHRASES.removed_from(said).split()) < 25
                and _is_about_itself(said, content, host)
            ):
                return f"The page says “{excerpt(line)}”"
    return ""


def _is_about_itself(said: str, content: Content, host: str) -> bool:
    """An article on the domain trade has a title of its own."""
    title = phrases.fold(content.title)
    return " this " in said or host in content.title.lower() or len(_PHRASES.removed_from(title).split()) <= 2
