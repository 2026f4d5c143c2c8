"""Telling when our own network answers in the place of the sites: a captive portal, or a firewall that opens TLS.

Such an interceptor gives unrelated hosts the same reply or certificate, which we call its signature. Shared hosting and
domain traders do that too, but then other sites still work over verified HTTPS.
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
_REDIRECT_IN_PAGE = re.compile(
    rb"""(?:;\s*url\s*=\s*["']?|location(?:\.href\s*=|\s*=|\.(?:replace|assign)\()\s*["'])(https?://[^\s"'<>]+)""", re.I
)
_PORTAL_WORDS = re.compile(r"captive|portal|hotspot|wi-?fi|guest|splash|log[io]n|auth", re.I)


@dataclass(frozen=True)
class Signature:
    """A feature of a reply that several hosts may have in common, such as the page that it redirects to."""

    identity: str
    description: str  # completes "Unrelated hosts all ..."
    is_suspicious: bool = True  # False where honest sites often share it


def signature_of_plain_reply(url: str, reply: Reply) -> Signature | None:
    """For a reply over HTTP or unverified HTTPS, which an interceptor may have written. None if it is unlike a
    portal's."""
    host = urls.Location(url).host
    if reply.status in REDIRECT_STATUSES:
        return _by_landing(url, host, reply.headers.get("location", ""))
    if reply.status != 200 or len(reply.body) >= _SMALL_PAGE:
        return None
    if b"<form" in reply.body or b"<FORM" in reply.body:
        common = _OF_THE_REQUEST.sub(b"", reply.body).replace(host.encode(), b"")
        return Signature(f"form {zlib.crc32(common)}", "show the same form")
    onward = _REDIRECT_IN_PAGE.search(reply.body) if len(reply.body) < _STUB else None
    return _by_landing(url, host, onward[1].decode("latin-1")) if onward else None


def _by_landing(url: str, host: str, location: str) -> Signature | None:
    try:
        landing = urls.Location(urls.resolve(url, location))
    except urls.InvalidUrlError:
        return None
    if urls.registrable_domain(landing.host) == urls.registrable_domain(host):
        return None
    page = landing.origin + _TOKEN.sub("*", landing.path)
    # A company's spare domains all lead to one page too, so that alone is not suspicious.
    is_suspicious = landing.scheme == "http" or host in landing.query or _PORTAL_WORDS.search(page) is not None
    return Signature(page, f"lead to {page[:200]}", is_suspicious)


class SignatureLog:
    """Which domains have shown each signature since the last reply over verified HTTPS."""

    def __init__(self) -> None:
        self._domains: defaultdict[Signature, set[str]] = defaultdict(set)
        self._has_interceptor = False

    def add(self, signature: Signature, domain: str) -> None:
        if len(self._domains) > 10_000:
            self._domains.clear()
        self._domains[signature].add(domain)
        self._has_interceptor |= signature.is_suspicious and len(self._domains[signature]) >= _UNRELATED_HOSTS

    def points_to_interceptor(self, signature: Signature) -> bool:
        return self._has_interceptor and len(self._domains.get(signature, ())) > 1

    @property
    def is_empty(self) -> bool:
        return not self._domains

    def clear(self) -> None:
        self._domains.clear()
        self._has_interceptor = False


class Connectivity:
    """Whether connections to public addresses get through. A locked-down network may answer DNS and drop all else."""

    def __init__(self) -> None:
        self.is_open = False
        self._unreached: set[str] = set()

    def seems_blocked_after_failure(self, domain: str) -> bool:
        """Counts a failed connection. True once several domains have failed, and none has ever worked."""
        if len(self._unreached) < _UNRELATED_HOSTS:
            self._unreached.add(domain)
        return not self.is_open and len(self._unreached) >= _UNRELATED_HOSTS
