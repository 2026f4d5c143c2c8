"""Telling a captive portal or an inspecting firewall from the sites behind it.

Such a thing answers for every host alike. So do a shared host's default certificate and a domain trader's page, but
beside those, other sites still work over verified HTTPS.
"""

import re
import zlib
from collections import defaultdict
from dataclasses import dataclass

from linkcheck.core import urls
from linkcheck.core.model.reply import REDIRECT_STATUSES, Reply

_UNRELATED_HOSTS = 5
_SMALL_PAGE, _STUB = 30_000, 2000
# A portal puts the URL that was asked for, and a token, into hidden fields and queries.
_OF_THE_REQUEST = re.compile(rb"""value=(?:"[^"]*"|'[^']*')|\?[^\s"'<>]*""")
_TOKEN = re.compile(r"[0-9a-fA-F-]{16,}")
_SENDS_ON = re.compile(
    rb"""(?:;\s*url\s*=\s*["']?|location(?:\.href\s*=|\s*=|\.(?:replace|assign)\()\s*["'])(https?://[^\s"'<>]+)""", re.I
)
_PORTAL_WORDS = re.compile(r"captive|portal|hotspot|wi-?fi|guest|splash|log[io]n|auth", re.I)


@dataclass(frozen=True)
class Mark:
    """What several hosts may have in common."""

    identity: str
    description: str  # completes "Unrelated hosts all ..."
    is_telling: bool = True  # False where honest sites often share it


def mark_of_plain_reply(url: str, reply: Reply) -> Mark | None:
    """For a reply over HTTP or unverified HTTPS, which anyone on the way may have written."""
    host = urls.Location(url).host
    if reply.status in REDIRECT_STATUSES:
        return _by_landing(url, host, reply.headers.get("location", ""))
    if reply.status != 200 or len(reply.body) >= _SMALL_PAGE:
        return None
    if b"<form" in reply.body or b"<FORM" in reply.body:
        common = _OF_THE_REQUEST.sub(b"", reply.body).replace(host.encode(), b"")
        return Mark(f"form {zlib.crc32(common)}", "show the same form")
    onward = _SENDS_ON.search(reply.body) if len(reply.body) < _STUB else None
    return _by_landing(url, host, onward[1].decode("latin-1")) if onward else None


def _by_landing(url: str, host: str, location: str) -> Mark | None:
    try:
        landing = urls.Location(urls.resolve(url, location))
    except urls.InvalidUrlError:
        return None
    if urls.registrable_domain(landing.host) == urls.registrable_domain(host):
        return None
    page = landing.origin + _TOKEN.sub("*", landing.path)
    # A company's spare domains all lead to its home page too.
    is_telling = landing.scheme == "http" or host in landing.query or _PORTAL_WORDS.search(page) is not None
    return Mark(page, f"lead to {page[:200]}", is_telling)


class Sightings:
    """The domains that have shown each mark since the last verified HTTPS reply."""

    def __init__(self) -> None:
        self._domains: defaultdict[Mark, set[str]] = defaultdict(set)
        self._has_interceptor = False

    def add(self, mark: Mark, domain: str) -> None:
        if len(self._domains) > 10_000:
            self._domains.clear()
        self._domains[mark].add(domain)
        self._has_interceptor |= mark.is_telling and len(self._domains[mark]) >= _UNRELATED_HOSTS

    def is_interceptors(self, mark: Mark) -> bool:
        return self._has_interceptor and len(self._domains.get(mark, ())) > 1

    @property
    def is_empty(self) -> bool:
        return not self._domains

    def clear(self) -> None:
        self._domains.clear()
        self._has_interceptor = False


class WayOut:
    """Whether connections to public addresses get through. A locked-down network may answer DNS and drop all else."""

    def __init__(self) -> None:
        self.is_open = False
        self._unreached: set[str] = set()

    def is_shut_after_failing(self, domain: str) -> bool:
        if len(self._unreached) < _UNRELATED_HOSTS:
            self._unreached.add(domain)
        return not self.is_open and len(self._unreached) >= _UNRELATED_HOSTS
