"""URLs as a browser reads them. A URL is normalised once, here, and then sent as it is."""

import re
from functools import cache, lru_cache
from typing import Any

from ada_url import join_url

MAX_URL_LENGTH = 32_000

_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:")
_BARE_HOST = re.compile(
    r"(?:(?:[\w-]+\.)+[^\W\d_][\w-]+\.?|localhost|\d{1,3}(?:\.\d{1,3}){3}|\[[0-9a-fA-F:]+\])(?::\d+)?(?:[/?#]|$)"
)
_PARTS = re.compile(r"([a-z][a-z0-9+.-]*)://(?:[^/?#@]*@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?")
_ANOTHER_URL = re.compile(r"[\t\r\n] *(?:https?://|www\.)|^[^?#]* https?://")
_JOINED = re.compile(r"[^?#]*[,;|]https?://")  # after a ? or #, a URL may be a parameter
_WRAPPERS = {'"': '"', "'": "'", "<": ">", "“": "”", "‘": "’"}
_BLANKS = " \t\r\n\u00a0\u200b\ufeff"


class InvalidUrlError(ValueError):
    pass


def unwrap(text: str) -> str:
    """Drops the spaces and quotes that people leave around a URL."""
    text = text.strip(_BLANKS)
    if len(text) > 1 and _WRAPPERS.get(text[0]) == text[-1]:
        return text[1:-1].strip(_BLANKS)
    return text


def looks_like_url(text: str) -> bool:
    return unwrap(text)[:8].lower().startswith(("http://", "https://")) or has_no_scheme(text)


def has_no_scheme(text: str) -> bool:
    return _BARE_HOST.match(unwrap(text)) is not None


def normalise(given: str) -> str:
    """The absolute URL that a listed one stands for. A missing scheme means https."""
    text = unwrap(given)
    is_spaced = " " in text or not text.isprintable()
    if (is_spaced and _ANOTHER_URL.search(text)) or (text.count("://") > 1 and _JOINED.match(text)):
        raise InvalidUrlError("It holds several URLs, or text before its URL.")
    if text.startswith("//"):
        text = "https:" + text
    elif _BARE_HOST.match(text):
        text = "https://" + text
    elif not _SCHEME.match(text):
        raise InvalidUrlError("It has no scheme and does not start with a host name.")
    return resolve("about:blank", text)


def resolve(base: str, reference: str) -> str:
    if len(reference) > MAX_URL_LENGTH and not reference.startswith("data:"):
        raise InvalidUrlError(f"It is longer than {MAX_URL_LENGTH:,} characters.")
    try:
        return join_url(base, reference)
    except ValueError:
        raise InvalidUrlError("A browser can't read its host or port.") from None


def is_web(url: str) -> bool:
    return url.startswith(("https://", "http://"))


def split_fragment(url: str) -> tuple[str, str]:
    target, _, fragment = url.partition("#")
    return target, fragment


class Location:
    """The parts of a normalised URL."""

    __slots__ = ("authority", "host", "origin", "path", "query", "scheme")

    def __init__(self, url: str) -> None:
        self.scheme, self.authority, self.host, self.origin, self.path, self.query = _parts(url)

    @property
    def port(self) -> int:
        return int(self.authority[len(self.host) + 1 :] or (443 if self.scheme == "https" else 80))

    @property
    def folder(self) -> str:
        return self.path[: self.path.rfind("/") + 1]


@lru_cache(maxsize=256)  # many rules take the same URL apart
def _parts(url: str) -> tuple[str, str, str, str, str, str]:
    match = _PARTS.match(url)
    if match is None:
        raise InvalidUrlError("It names no host.")
    scheme, authority, path, query = match.groups("")
    host = authority if authority.endswith("]") or ":" not in authority else authority.rpartition(":")[0]
    return scheme, authority, host, f"{scheme}://{authority}", path, query


def is_under_domain(host: str, domain: str) -> bool:
    host = host.rstrip(".")
    return host == domain or host.endswith("." + domain)


@lru_cache(maxsize=4096)
def registrable_domain(host: str, by_tenant: bool = False) -> str:
    """The registered domain, such as example.co.uk. An unknown top-level domain counts as a public suffix.

    A platform such as github.io is one domain, since its sites share rate limits. `by_tenant` keeps them apart.
    """
    if host.startswith("[") or host.rpartition(".")[2].isdigit():
        return host
    domain: str | None = _suffixes(by_tenant).privatesuffix(host)
    return domain or host


def has_public_ending(host: str) -> bool:
    """False for an intranet's names, such as wiki.corp."""
    return _suffixes(False).publicsuffix(host.rstrip("."), accept_unknown=False) is not None


@cache
def _suffixes(with_platforms: bool) -> Any:
    # Not tldextract: its bundled list is much older, and it takes far longer to import.
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(only_icann=not with_platforms)
