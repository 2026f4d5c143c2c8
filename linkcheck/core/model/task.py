"""A unit of work in the frontier, with all that it must remember between fetches."""

from enum import StrEnum

from msgspec import Struct

from linkcheck.core.model.findings import Finding, Hop, Link, Notice


class Kind(StrEnum):
    LINK = "link"
    # Helpers, which each establish one fact for the job's other tasks:
    PROBE = "probe"
    ROBOTS = "robots"
    SITEMAP = "sitemap"
    ISSUER = "issuer"
    ARCHIVE = "archive"
    # The step that joins fragments and referrers once nothing else is outstanding:
    CLOSING = "closing"


class Tls(StrEnum):
    VERIFIED = "verified"
    LEGACY = "legacy"  # verified, with old protocol versions and ciphers allowed
    UNCHAINED = "unchained"  # unverified, only to see which issuer the server leaves out; the reply is not used
    COMPLETED = "completed"  # verified, with the issuer that was fetched and found trustworthy


class Trail(Struct, omit_defaults=True):
    """How a crawl came to a URL."""

    depth: int = 0
    scope: str = ""  # host and folder of the start URL, as found after its redirects
    patterns: dict[str, int] = {}  # how often each recent URL pattern occurs among the pages that led here


class Sketch(Struct, omit_defaults=True):
    """Enough of an answer to tell whether another is the same page."""

    status: int = 0  # 0 where the answer proves nothing
    url: str = ""
    redirected: bool = False
    title: str = ""
    shingles: list[int] = []


class Task(Struct, omit_defaults=True):
    kind: Kind = Kind.LINK
    fact: str = ""  # for a helper, the fact that it establishes
    url: str = ""  # the hop to fetch, where that is not the target itself
    hops: list[Hop] = []
    visited: list[int] = []  # a checksum of URL and cookies for each hop
    cookies: list[str] = []
    trail: Trail | None = None
    private: bool | None = None  # may it go to private addresses? Settled by the first DNS answer

    attempts: int = 0
    failures: int = 0
    throttles: int = 0
    refused_at: float = 0.0
    offline_since: float = 0.0
    elapsed_ms: int = 0
    confirm_by_get: bool = False
    tls: Tls = Tls.VERIFIED
    warnings: list[Notice] = []

    direct: Finding | None = None  # the direct verdict, while proxies get their try
    failed_proxies: list[str] = []
    proxy_misses: int = 0

    draft: Finding | None = None  # the verdict so far, while it waits for a fact or for a run of refusals to show
    awaiting: Kind | None = None
    sketch: Sketch | None = None
    suspicion: str = ""
    links: list[Link] = []  # a suspect page's, which count only if it proves real
    chain: list[str] = []  # PEM: what the server sent, and then its missing issuer
    missing_fragments: dict[str, str] = {}  # each with the nearest anchor
    trace: list[str] = []
