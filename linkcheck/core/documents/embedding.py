"""How a browser asks for what a page embeds: its headers, and the plain HTTP that it refuses on an HTTPS page."""

import re

from msgspec.structs import replace

from linkcheck.core.documents.html_references import IMAGE, MANIFEST, SCRIPT, STYLE_SHEET
from linkcheck.core.model.findings import Link
from linkcheck.core.model.reply import Reply
from linkcheck.core.urls import Location, schemes

MIXED = "#:~:mixed-content"  # added to a refused link, since other pages may link to the same URL rightly

_ACCEPT = {IMAGE: "image/avif,image/webp,image/svg+xml,image/*,*/*;q=0.8", STYLE_SHEET: "text/css,*/*;q=0.1"}
_UPGRADES = re.compile(rb"<meta\b[^<>]{0,2000}?upgrade-insecure-requests", re.I)
_NO_REFERRER = re.compile(r"(?:no-referrer|same-origin|never)(?![\w-])", re.I)
_POLICY = re.compile(rb"""referrerpolicy=["']?[\w-]+|<meta\b(?=[^<>]{0,200}?name=["']?referrer)[^<>]{0,200}""", re.I)
_THIS_MACHINE = re.compile(r"(?:.+\.)?localhost|127(?:\.[0-9]+){3}|\[::1\]")


def as_loaded(links: list[Link], page_url: str, reply: Reply) -> list[Link]:
    """Marks the links that are mixed content, or upgrades them if the page asks for that."""
    if not page_url.startswith("https:") or not any(_is_refused(link) for link in links if link.element != "a"):
        return links
    upgrades = "upgrade-insecure-requests" in reply.headers.get("content-security-policy", "").lower()
    upgrades = upgrades or _UPGRADES.search(reply.body) is not None

    def loaded(url: str) -> str:
        return schemes.as_https(url) if upgrades else url.partition("#")[0] + MIXED

    return [replace(link, url=loaded(link.url)) if _is_refused(link) else link for link in links]


def _is_refused(link: Link) -> bool:
    """Images and media are not: browsers ask for those by HTTPS."""
    is_active = link.expects in (SCRIPT, STYLE_SHEET, MANIFEST) or link.element in ("iframe", "frame")
    return (
        is_active
        and link.valid
        and link.url.startswith("http:")
        and not _THIS_MACHINE.fullmatch(Location(link.url).host)
    )


def hides_referrer(reply: Reply) -> bool:
    """Whether the page keeps its address from other sites, as some do to get past a ban on hotlinking."""
    policies = [reply.headers.get("referrer-policy", "").rpartition(",")[2]]
    is_mentioned = any(word in reply.body for word in (b"eferrer", b"EFERRER"))  # much quicker than the pattern
    policies += [each.decode("latin-1") for each in _POLICY.findall(reply.body)] if is_mentioned else []
    return any(map(_NO_REFERRER.search, policies))


def headers(expects: str, page_origin: str, location: Location) -> dict[str, str]:
    """The Referer is only the page's origin, and never goes from HTTPS to plain HTTP."""
    is_sent = page_origin and (location.scheme == "https" or page_origin.startswith("http:"))
    accept = {"Accept": _ACCEPT.get(expects, "*/*")} if expects else {}
    return accept | ({"Referer": f"{page_origin}/"} if is_sent else {})
