"""What was found out about one URL, in the form that is stored.

These structs are written as arrays, so their field order is the storage format: only append.
"""

from enum import StrEnum

from msgspec import Struct


class Verdict(StrEnum):
    OK = "ok"
    BROKEN = "broken"
    UNREACHABLE = "unreachable"
    BLOCKED = "blocked"
    UNKNOWN = "unknown"
    SKIPPED = "skipped"


FAILING = frozenset({Verdict.BROKEN, Verdict.UNREACHABLE})

MISSING = ("not_found", "gone", "soft_404")  # the reasons for which a site says that it has no such page
MOVES = ("moved", "maybe_moved")  # the warnings that make a result's suggestion the page's new place

REASONS: dict[str, tuple[Verdict, str]] = {
    "ok": (Verdict.OK, "It works"),
    "redirected": (Verdict.OK, "It works after a redirect"),
    "not_found": (Verdict.BROKEN, "Not found"),
    "gone": (Verdict.BROKEN, "Removed on purpose"),
    "client_error": (Verdict.BROKEN, "The server rejects the URL"),
    "soft_404": (Verdict.BROKEN, "Not found (a soft 404)"),
    "never_written": (Verdict.BROKEN, "A wiki page that nobody has written"),
    "parked": (Verdict.BROKEN, "The domain is parked or for sale"),
    "taken_over": (Verdict.BROKEN, "It now leads to a spam site"),
    "no_such_domain": (Verdict.BROKEN, "The domain does not exist"),
    "certificate_expired": (Verdict.BROKEN, "The certificate is out of date"),
    "certificate_self_signed": (Verdict.BROKEN, "The certificate is self-signed"),
    "certificate_wrong_name": (Verdict.BROKEN, "The certificate is for another name"),
    "certificate_untrusted": (Verdict.BROKEN, "No trusted authority vouches for the certificate"),
    "redirect_loop": (Verdict.BROKEN, "The redirects never end"),
    "bad_redirect": (Verdict.BROKEN, "A redirect leads nowhere"),
    "missing_fragment": (Verdict.BROKEN, "The page has no such anchor"),
    "wrong_type": (Verdict.BROKEN, "An image, script or style sheet is answered with a page"),
    "mixed_content": (Verdict.BROKEN, "An HTTPS page loads it by HTTP, which browsers refuse"),
    "wrong_target": (Verdict.BROKEN, "It does not end where the redirect map says"),
    "wrong_status": (Verdict.BROKEN, "It does not answer as the redirect map says"),
    "local_path": (Verdict.BROKEN, "A path on its author's own computer"),
    "invalid_url": (Verdict.BROKEN, "Not a valid URL"),
    "timeout": (Verdict.UNREACHABLE, "No answer in time"),
    "connection_refused": (Verdict.UNREACHABLE, "The connection is refused"),
    "connection_failed": (Verdict.UNREACHABLE, "The connection breaks off"),
    "dns_error": (Verdict.UNREACHABLE, "The domain's name servers fail"),
    "tls_error": (Verdict.UNREACHABLE, "The TLS handshake fails"),
    "server_error": (Verdict.UNREACHABLE, "The server reports an error"),
    "host_down": (Verdict.UNREACHABLE, "The whole host is down"),
    "bot_wall": (Verdict.BLOCKED, "A bot wall stands in front"),
    "consent_wall": (Verdict.BLOCKED, "A consent page stands in front"),
    "rate_limited": (Verdict.BLOCKED, "The host keeps asking us to slow down"),
    "login_required": (Verdict.BLOCKED, "It needs a sign-in"),
    "forbidden": (Verdict.BLOCKED, "The server refuses to show it"),
    "needs_browser": (Verdict.BLOCKED, "The site gives the same script-built shell for any path"),
    "incomplete_chain": (Verdict.BLOCKED, "The certificate's issuer is missing and can't be fetched"),
    "legacy_tls": (Verdict.BLOCKED, "The server's TLS is too old to talk to"),
    "proxy_failed": (Verdict.UNKNOWN, "No proxy would carry the request"),
    "network_down": (Verdict.UNKNOWN, "Our own network is down"),
    "name_filtered": (Verdict.UNKNOWN, "Our resolver withholds the name"),
    "no_ipv6": (Verdict.UNKNOWN, "The host has only IPv6, and the worker has none"),
    "worker_crashed": (Verdict.UNKNOWN, "Workers die on this URL"),
    "internal_error": (Verdict.UNKNOWN, "A fault in linkcheck"),
    "unreadable": (Verdict.UNKNOWN, "The document can't be read"),
    "unsure_encoding": (Verdict.UNKNOWN, "It fails as it was read, but its file's encoding is only a guess"),
    "not_checked": (Verdict.UNKNOWN, "The job has not got to it"),
    "excluded": (Verdict.SKIPPED, "Excluded by a pattern or domain"),
    "ignored_status": (Verdict.SKIPPED, "Its status is on the ignore list"),
    "external": (Verdict.SKIPPED, "On another site"),
    "unsupported_scheme": (Verdict.SKIPPED, "Not an http or https URL"),
    "private_address": (Verdict.SKIPPED, "It leads to a private address"),
    "example_domain": (Verdict.SKIPPED, "A placeholder in a document, such as example.com"),
    "needs_tor": (Verdict.SKIPPED, "Only a Tor proxy can reach it"),
    "robots": (Verdict.SKIPPED, "Disallowed by robots.txt"),
    "crawl_trap": (Verdict.SKIPPED, "Cut as a crawl trap, or as one more view of a page"),
    "only_on_views": (Verdict.SKIPPED, "Linked only from other views of pages, such as old revisions"),
    "former_page": (Verdict.SKIPPED, "A page of an earlier audit that is gone, and that nothing links to"),
    "generated": (Verdict.SKIPPED, "Only the built site can tell"),
    "action_link": (Verdict.SKIPPED, "Fetching it might change something"),
    "sign_out": (Verdict.SKIPPED, "A sign-out link"),
}

WARNINGS: dict[str, str] = {
    "permanent_redirect": "It has moved for good",
    "redirect_chain": "It takes several redirects",
    "temporary_redirect": "The redirect is temporary, where the map wants a move",
    "redirected_to_home": "It redirects to the home page",
    "https_downgrade": "HTTPS falls back to HTTP",
    "certificate_expiring": "The certificate expires soon",
    "incomplete_chain": "The server leaves out an intermediate certificate",
    "legacy_tls": "The server speaks only outdated TLS",
    "malformed_reply": "The reply is malformed or cut short",
    "page_truncated": "The page is larger than the size limit",
    "render_failed": "The browser could not show the page, so its bytes were judged",
    "unreadable_document": "The document's links can't be read",
    "script_only": "The page is built by scripts, so its content was not seen",
    "undefined_reference": "A reference's label is not defined",
    "sitemap_redirect": "The sitemap lists a URL that redirects",
    "sitemap_noindex": "The sitemap lists a page that may not be indexed",
    "orphan": "Only the sitemap lists this page",
    "archive_unchecked": "It was not looked up in the archive, which may have a copy",
    "flaky": "It has failed and come back several times of late",
    "content_changed": "It now shows an unrelated page",
    "moved": "The page is at another address now",
    "maybe_moved": "The page may be at another address now",
}


class Hop(Struct, array_like=True, frozen=True):
    """A URL that redirected, with its status. A meta refresh or a whole-page frame has status 200."""

    url: str
    status_code: int


class Notice(Struct, array_like=True, frozen=True):
    """A warning on a link."""

    code: str
    detail: str


class Link(Struct, array_like=True, frozen=True, gc=False):
    """One occurrence of a link in a document."""

    url: str  # absolute; or as written, where `valid` is false
    text: str
    element: str
    line: int | None
    valid: bool = True
    written: str = ""  # exactly as in the source
    column: int | None = None
    acts: bool = False  # its markup says that a click changes something: `data-method`, a confirmation
    expects: str = ""  # "image", "script", "style sheet" or "manifest", where a browser loads it as one


class Referrer(Struct, array_like=True, frozen=True):
    """A page that links to a URL, and where on that page."""

    url: str
    text: str = ""
    element: str = ""
    line: int | None = None
    written: str = ""
    column: int | None = None


class PageFacts(Struct, array_like=True, frozen=True):
    """Metadata of one of the audited site's own pages."""

    content_type: str
    title: str = ""
    canonical: str | None = None
    noindex: bool = False


class Finding(Struct, array_like=True, omit_defaults=True):
    """The verdict on one URL, with its evidence."""

    reason: str
    detail: str = ""
    status_code: int | None = None
    attempts: int = 0
    elapsed_ms: int = 0
    checked_at: int = 0
    final_url: str | None = None  # None where it is the row's own URL
    redirects: tuple[Hop, ...] = ()
    warnings: tuple[Notice, ...] = ()
    suggestion: str | None = None
    trace: tuple[str, ...] = ()
    page: PageFacts | None = None

    @property
    def verdict(self) -> Verdict:
        return REASONS[self.reason][0]
