"""A request as it goes out, and the libcurl options for its connection."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import pycurl

from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import HttpMode, Tls
from linkcheck.core.options.declarations import Options
from linkcheck.core.urls import Location

_FIXED: dict[int, Any] = {
    pycurl.NOSIGNAL: 1,
    pycurl.BUFFERSIZE: 262_144,  # a real page in one read; all transfers share the buffer
    pycurl.NOPROXY: "",  # the proxy middleware reads the environment
    pycurl.DNS_CACHE_TIMEOUT: 2,  # libcurl walks its whole cache after every transfer
}
_LONGEST_IDLE = 5  # seconds; an idle TLS connection takes 100 KB, and many servers close one by then
_is_secret = lru_cache(256)(re.compile("auth|cookie|token|key|session", re.I).search)  # of a header's name


@dataclass(slots=True)
class HttpRequest:
    url: str
    location: Location
    options: Options
    body_limit: Callable[[Reply], int]  # how many bytes of the body to keep, given the headers
    timeout: float
    method: str = "GET"
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes = b""
    cookies: str = ""  # the user's own
    jar: list[str] = field(default_factory=list)  # the cookies that were set along the redirects so far
    addresses: list[str] = field(default_factory=list)
    may_be_private: bool = False
    proxy: str = ""
    proxy_headers: dict[str, str] = field(default_factory=dict)
    exit: int = 0  # each number has its own connections, so a rotating proxy gives it another exit
    tls: Tls = Tls.VERIFIED
    issuer: str = ""
    http_mode: HttpMode = HttpMode.USUAL
    is_the_last: bool = False  # the host will hardly be asked again, so the connection is closed afterwards

    @property
    def connect_timeout(self) -> float:
        """Twice as long through a proxy, which has to connect too."""
        return min(self.options.connect_timeout * (2 if self.proxy else 1), self.timeout)

    @property
    def has_credentials(self) -> bool:
        return bool(self.cookies) or any(map(_is_secret, self.headers))

    @property
    def is_tunnelled(self) -> bool:
        return self.location.scheme == "https" or self.proxy.startswith("socks")

    def connection_settings(self, roots: str) -> dict[int, Any]:
        settings = _FIXED | {
            pycurl.URL: self.url,
            pycurl.CONNECTTIMEOUT_MS: int(self.connect_timeout * 1000),
            pycurl.TIMEOUT_MS: int(self.timeout * 1000),
            pycurl.PROXY: self.proxy,
        }
        if not self.proxy and not self.location.host.startswith("["):
            # libcurl must connect to the very addresses that were checked for being private, and not resolve again.
            listed = ",".join(f"[{address}]" if ":" in address else address for address in self.addresses)
            settings[pycurl.RESOLVE] = [f"+{self.location.host}:{self.location.port}:{listed}"]
        if not self.proxy:  # a proxy's connection holds its exit
            settings[pycurl.MAXAGE_CONN] = _LONGEST_IDLE
        if self.proxy.startswith("https:"):
            settings[pycurl.PROXY_CAINFO] = roots
        if self.proxy_headers:
            settings[pycurl.PROXYHEADER] = header_lines(self.proxy_headers)
        if self.http_mode is not HttpMode.USUAL:
            settings[pycurl.HTTP_VERSION] = pycurl.CURL_HTTP_VERSION_1_1
        return settings | self._tls_settings(roots) if self.location.scheme == "https" else settings

    def _tls_settings(self, roots: str) -> dict[int, Any]:
        settings: dict[int, Any] = {pycurl.CAINFO: roots, pycurl.CAPATH: None}
        if self.options.insecure:
            settings |= {pycurl.SSL_VERIFYPEER: 0, pycurl.SSL_VERIFYHOST: 0}
        if self.tls is Tls.COMPLETED:
            settings[pycurl.CAINFO_BLOB] = self.issuer.encode()
        elif self.tls is Tls.LEGACY:
            settings |= {pycurl.SSLVERSION: pycurl.SSLVERSION_TLSv1_0, pycurl.SSL_CIPHER_LIST: "DEFAULT:@SECLEVEL=0"}
        return settings


def header_lines(headers: dict[str, str]) -> list[bytes]:
    if any("\r" in value or "\n" in value for value in headers.values()):
        raise ValueError("a header's value holds a line break")
    return [f"{name}: {value}".encode() for name, value in headers.items()]
