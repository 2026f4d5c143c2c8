"""Rules for when a web link may be replaced by its redirect target or a corrected URL. In doubt it is kept."""

import re
from urllib.parse import parse_qsl

from linkcheck.core import urls
from linkcheck.core.crawling import redirects
from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.results import Result
from linkcheck.core.urls import Location

# Persistent identifiers and short links. They are meant to stay the same while the target moves.
_PERSISTENT_DOMAINS = (
    *("doi.org", "handle.net", "purl.org", "purl.obolibrary.org", "w3id.org", "n2t.net", "arks.org", "identifiers.org"),
    *("perma.cc", "nbn-resolving.org", "nbn-resolving.de", "urn.fi", "orcid.org", "aka.ms", "go.microsoft.com", "g.co"),
)
_PERSISTENT_PATH = re.compile(r"/(?:ark:|urn:|doi/10\.|permalink\b|fwlink\b)|^/10\.\d{4,}/", re.I)
_ALIASES = frozenset({"latest", "stable", "current", "lts", "head"})
_LANGUAGES = (
    "ar|bg|bn|ca|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|id|it|ja|jp|ko|kr|lt|lv|nb|nl|no|pl|pt|ro|ru|sk|sl|sr|sv|th|tr|"
    "uk|us|vi|zh|cn|tw"
)
LANGUAGE = re.compile(rf"(?:{_LANGUAGES})(?:[-_][a-z]{{2,4}})?|[a-z]{{2}}[-_](?:{_LANGUAGES})", re.I)
_LANGUAGE_KEYS = frozenset({"hl", "lang", "language", "locale", "lng", "setlang", "mkt", "gl"})
_HOME = re.compile(r"(?:index|default|home|homepage|start|main)(?:\.\w+)?", re.I)
_NO_CONTENT = {
    "a sign-in page": re.compile(
        r"(?:wp-)?(?:log|sign)[-_]?(?:in|on)|sso|saml2?|oauth2?|auth|authorize|authwall|accounts?"
    ),
    "a consent page": re.compile(r"(?:cookie[-_]?)?consent|cookie[-_]?wall|guce|gdpr|age[-_]?(?:gate|check)"),
    "an error page": re.compile(
        r"(?:error[-_]?)?[45]\d\d|errors?|(?:page[-_]?)?not[-_]?found|unavailable|maintenance|sorry"
    ),
}
_SESSION_KEY = re.compile(
    r"sess|^sid$|^s$|token|^cf(?:id|tk)|nonce|sig|^state$|ticket|expires|^x-(?:amz|goog)|^utm_|uid$", re.I
)
_SESSION_IN_PATH = re.compile(r";\w*(?:sess|sid)\w*=|/\([A-Z]\(\w+\)\)/", re.I)
_RANDOM = re.compile(r"(?=.*\d)[A-Za-z0-9_=-]{20,}")
_MISTYPED = re.compile(r"(?:https?:?//)?(h*t+p+s*|h+t+s?|h+p+t+s?)(?::/{0,3}|;?//|/:/?)(?=[\w\[])", re.I)
_WITHOUT_SCHEME = re.compile(r"www\.[\w-]+\.[a-z]{2,}", re.I)


def fixed_scheme(target: str) -> str | None:
    """Corrects `htps://`, `http//`, `https:/`, a doubled scheme, or `www.` without one. None if nothing is wrong."""
    if _WITHOUT_SCHEME.match(target):
        return "https://" + target
    match = _MISTYPED.match(target)
    fixed = match and f"{'https' if 's' in match[1].lower() else 'http'}://{target[match.end() :]}"
    return fixed if fixed != target else None


def moved_to(result: Result) -> tuple[str | None, str]:
    """Returns the target of a permanent redirect, if any, and the reason not to write it, if any."""
    moved = redirects.replacement(result.redirects, result.final_url or result.url) if result.redirects else None
    if moved is None:
        return None, ""
    if result.verdict is not Verdict.OK:
        return moved, f"it ends as {result.reason}"
    chain = result.redirect_chain
    if any(map(_is_persistent, chain[: chain.index(moved)])):
        return moved, "it is a lasting address, meant to redirect"
    if any(notice.code == "redirected_to_home" for notice in result.warnings):
        return moved, "it ends on a home page"
    old, new = Location(chain[0]), Location(moved)
    objection = _objection_to_page(old, Location(chain[-1])) or _objection_to_page(old, new)
    return moved, objection or _objection_to_address(old, new)


def _is_persistent(url: str) -> bool:
    location = Location(url)
    is_resolver = location.host.startswith(("purl.", "hdl.", "doi.", "permalink."))
    is_listed = any(urls.is_under_domain(location.host, domain) for domain in _PERSISTENT_DOMAINS)
    return is_resolver or is_listed or _PERSISTENT_PATH.search(location.path) is not None


def _parts(location: Location) -> set[str]:
    """The host's first subdomain and the path's segments. The last segment is also split at its dots."""
    segments = location.path.lower().split("/")
    labels = location.host.split(".")[:-2]
    return {*labels[:1], *segments, *segments[-1].split(".")} - {""}


def _is_home(location: Location) -> bool:
    return all(LANGUAGE.fullmatch(each) or _HOME.fullmatch(each) for each in location.path.split("/") if each)


def _objection_to_page(old: Location, new: Location) -> str:
    if _is_home(new) and not (_is_home(old) and (new.query or not old.query)):
        return "it ends on a home page"
    added = _parts(new) - _parts(old)
    return next((f"it ends on {kind}" for kind, word in _NO_CONTENT.items() if any(map(word.fullmatch, added))), "")


def _objection_to_address(old: Location, new: Location) -> str:
    query = set(parse_qsl(new.query, keep_blank_values=True)) - set(parse_qsl(old.query, keep_blank_values=True))
    languages = {part.replace("_", "-") for part in _parts(new) - _parts(old) if LANGUAGE.fullmatch(part)}
    # A redirect from /en/ to /en-us/ is fine, since the link's author had already picked the language.
    picked = {part[:2] for part in _parts(old) if LANGUAGE.fullmatch(part)}
    if any(each[:2] not in picked for each in languages) or any(key.lower() in _LANGUAGE_KEYS for key, _ in query):
        return "the target picks a language"
    is_session = any(_SESSION_KEY.search(key) or _RANDOM.fullmatch(value) for key, value in query)
    if is_session or (_SESSION_IN_PATH.search(new.path) and not _SESSION_IN_PATH.search(old.path)):
        return "the target adds a session or a tracking code"
    if _ALIASES & (_parts(old) - _parts(new)):
        return "it names the latest version, and the target only today's"
    return "the target is not encrypted" if (old.scheme, new.scheme) == ("https", "http") else ""
