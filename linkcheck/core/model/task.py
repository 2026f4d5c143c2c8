"""A unit of work in the frontier, with all that it must remember between fetches."""

from enum import StrEnum

from msgspec import Struct

from linkcheck.core import urls
from linkcheck.core.model.findings import Finding, Hop, Link, Notice
from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.model.inquiry import Inquiry


class Kind(StrEnum):
    LINK = "link"
    # Helper tasks. Each finds one fact that the job's other tasks need:
    PROBE = "probe"
    ROBOTS = "robots"
    SITEMAP = "sitemap"
    ISSUER = "issuer"
    ARCHIVE = "archive"
    HOST_CHECK = "host"  # whether a host that was given up has come back; rows.lua knows this value
    ANCHORS = "anchors"  # the anchors that a page's scripts add
    SEARCH = "search"  # looks for the moved pages of some sites
    # One request of a page that is being rendered, or of a search. It is paced like any other, but never stored:
    RESOURCE = "resource"
    # A job's last task, which works out referrers, missing fragments and moved pages:
    FINAL_STEP = "closing"


class FinalStage(StrEnum):
    """The final step runs once for each. The tasks that a stage starts end before the next."""

    FORMER_PAGES = "former"
    JOINING = "joining"
    MOVES = "moves"


class Tls(StrEnum):
    VERIFIED = "verified"
    LEGACY = "legacy"  # verified, with old protocol versions and ciphers allowed
    COMPLETED = "completed"  # verified, with the issuer that was fetched and found trustworthy
    UNCHAINED = "unchained"  # only in tasks of format 1; see `Task.__post_init__`


class HttpMode(StrEnum):
    """How HTTP is spoken. The later ones are for servers whose replies libcurl refuses and browsers read."""

    USUAL = "usual"
    HTTP1 = "http1"
    LENIENT = "lenient"


class CrawlPath(Struct, omit_defaults=True):
    """How a crawl came to a URL."""

    depth: int = 0
    scope: str = ""  # what counts as the site: the start URL's host and folder, after its redirects
    patterns: dict[str, int] = {}  # how often each recent URL pattern occurs among the pages that led here
    robots: list[str] = []  # the start page's `noindex` and `nofollow`, which then say nothing of any one page
    nofollow: str = ""  # if the page before said `nofollow`: the path at which such pages began
    is_suspect: bool = False  # the link names the page that it is on, as that to a page's history does


class Traits(Struct, omit_defaults=True):
    """What a crawl needs to know of a page besides its links."""

    robots: list[str] = []  # `noindex` and `nofollow`, if it says so
    gist: list[int] = []  # see core.documents.gist
    heading: str = ""
    canonical: str | None = None
    is_download: bool = False  # a browser saves it, and does not show it
    unwritten: dict[str, bool] = {}  # the URLs that it marks as unwritten pages, and whether beyond doubt


class Task(Struct, omit_defaults=True, rename={"crawl_path": "trail", "http_mode": "dialect"}):
    """The state of one target between its visits. It is stored as JSON, so a field's stored name must never change."""

    kind: Kind = Kind.LINK
    fact: str = ""  # for a helper task, the name of the fact that it finds
    crawl_path: CrawlPath | None = None  # None outside a crawl
    expects: str = ""  # see `Link.expects`
    private: bool | None = None  # whether it may go to private addresses; None until the first DNS answer decides

    is_former: bool = False  # a page that only earlier audits met. It is not crawled, and has no row
    stage: FinalStage = FinalStage.FORMER_PAGES  # for the final step
    sites: list[str] = []  # for a search, those that are left

    # The chain of redirects.
    url: str = ""  # the hop to fetch, where that is not the target itself
    hops: list[Hop] = []
    visited: list[int] = []  # a checksum of URL and cookies for each hop
    cookies: list[str] = []
    began_on_https: bool = False  # for a probe: the link that needs it did
    redirect_has_fragment: bool = False  # a browser then drops the link's own

    # Tries so far.
    attempts: int = 0
    elapsed_ms: int = 0
    failures: int = 0  # at this hop, and counted against the `retries` option
    throttles: int = 0  # how often it was throttled although the host served other URLs in between
    refused_at: float = 0.0  # when this hop was last refused
    offline_since: float = 0.0  # since when our own network or proxies have kept it from being sent
    revivals: int = 0  # how often its host was given up and came back

    # How to ask.
    confirm_by_get: bool = False
    http_mode: HttpMode = HttpMode.USUAL
    tls: Tls = Tls.VERIFIED
    chain: list[str] = []  # the server's certificates as PEM, then each issuer URL followed by those that it gave
    referrer: str = ""  # the origin of the page that embeds it, or refreshes to it
    by_https: Finding | None = None  # how HTTPS failed, where plain HTTP is tried next
    issuer: str = ""  # PEM: with `Tls.COMPLETED`, the certificate to trust
    tried_ipv6: str = ""  # the host whose IPv6 addresses have been asked for
    cleared_by_robots: str = ""  # the URL that robots.txt was found to allow
    needs_browser: bool = False  # the HTML as served is not enough to judge it, and it has not been rendered yet
    renders_signed_in: bool = False  # its HTML was fetched with credentials, so the browser's requests get them too

    # Proxies.
    direct: Finding | None = None  # the finding from the direct request, while the proxies are tried
    failed_proxies: list[str] = []  # one label for each try that did not get through
    proxy_misses: int = 0  # how many of those were by proxies that do reach other hosts
    walled_exits: int = 0  # how many of those met a bot wall
    denied_by: list[str] = []  # the proxies whose rules forbid this target

    # Archived copies.
    was_on_intranet: bool = False  # a hop had only private addresses, so the archive must not learn of it
    was_signed_in: bool = False  # a hop was sent with credentials; likewise
    next_questions: list[str] = []  # for the helper: what to ask if the copy that it is offered won't do
    copy_deadline: int = 0  # for the helper: see `archive.deadline`

    # While it waits for a fact.
    awaiting: Kind | None = None
    draft: Finding | None = None  # its finding, unless the fact changes that
    inquiry: Inquiry | None = None  # while it waits for a probe, or for a browser that may fail
    draws_at_once: bool = False  # the page is fetched again for its sketch, which must not get lost a second time
    hides_referrer: bool = False  # the page tells other sites nothing of itself when it loads their files
    links: list[Link] | None = None  # the page's links, which count only if it proves real
    traits: Traits | None = None  # with `links`
    fingerprint: Fingerprint | None = None  # remembered only if the page proves real

    # For its result.
    sitemaps: list[str] = []  # for a start page, those that robots.txt names
    missing_fragments: dict[str, str] = {}  # each with the nearest anchor
    warnings: list[Notice] = []
    trace: list[str] = []
    guessed_encoding: str = ""  # see `Chunk.guessed_encoding`

    def __post_init__(self) -> None:
        """Format 1 kept a half-completed certificate chain in other fields. Such a task starts its TLS anew."""
        if self.tls is Tls.UNCHAINED or (self.tls is Tls.COMPLETED and not self.issuer):
            self.tls = Tls.VERIFIED

    @property
    def has_been_on_https(self) -> bool:
        return self.began_on_https or any(hop.url.startswith("https:") for hop in self.hops)

    def finding(self, reason: str, detail: str, status: int | None, now: float) -> Finding:
        final_url = urls.without_userinfo(self.url) if self.url else None
        hops, warnings = tuple(self.hops), tuple(self.warnings)
        return Finding(
            reason, detail, status or None, self.attempts, self.elapsed_ms, int(now), final_url, hops, warnings
        )

    def warn(self, notice: Notice | None) -> None:
        if notice and all(each.code != notice.code for each in self.warnings):
            self.warnings.append(notice)

    def start_again_by_get(self) -> None:
        """Servers often mishandle HEAD, so no failure is final until a GET has seen it."""
        self.confirm_by_get, self.url, self.tls = True, "", Tls.VERIFIED
        self.hops, self.visited, self.cookies, self.warnings = [], [], [], []
