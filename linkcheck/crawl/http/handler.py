"""The download handler. It never raises for what the network does: every outcome is a `Reply` on the visit."""

from __future__ import annotations

import time
from typing import Any

import pycurl
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Tls
from linkcheck.core.recent import Recent
from linkcheck.core.verdicts import certificates, statuses
from linkcheck.crawl.http import failures
from linkcheck.crawl.http.transfer import Transfer
from linkcheck.crawl.visit import Visit
from linkcheck.jobs import trust

_EXPIRY_KEPT = 3600.0
_FIXED: dict[int, Any] = {
    pycurl.NOSIGNAL: 1,
    pycurl.PATH_AS_IS: 1,
    pycurl.ACCEPT_ENCODING: "",
    pycurl.NOPROXY: "",  # the proxy middleware reads the environment
    pycurl.DNS_CACHE_TIMEOUT: 2,  # libcurl walks its whole cache after every transfer
    pycurl.COOKIEFILE: "",
}
_FLAWS = {
    pycurl.E_OPERATION_TIMEDOUT: "The body did not end in time",
    pycurl.E_PARTIAL_FILE: "The body is shorter than announced",
    pycurl.E_BAD_CONTENT_ENCODING: "The body is not compressed as announced",
    pycurl.E_FTP_WEIRD_SERVER_REPLY: "A header line is malformed",  # despite its name, for any protocol
}


class CurlDownloadHandler:
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        self._multi: pycurl.AsyncCurlMulti | None = None
        self._headers = {
            name.title(): value for name, value in crawler.settings.getdict("DEFAULT_REQUEST_HEADERS").items()
        }
        self._bundle = trust.bundle()
        self._expiries: Recent[tuple[float, float]] = Recent(4096)  # by origin: when it was seen, when it expires

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> CurlDownloadHandler:
        return cls(crawler)

    async def download_request(self, request: Request) -> Response:
        visit = Visit.of(request)
        if self._multi is None:
            self._multi = pycurl.AsyncCurlMulti()
            self._multi.setopt(pycurl.M_MAXCONNECTS, visit.node.connections)
        transfer, curl = Transfer(visit), pycurl.Curl()
        started, code, message = time.monotonic(), 0, ""
        try:
            self._prepare(curl, request, visit, transfer)
            try:
                await self._multi.add_handle(curl)
            except pycurl.error as error:
                code, message = error.args  # type: ignore[misc]
            reply = visit.reply = transfer.finish()
            reply.elapsed = time.monotonic() - started
            self._measure(curl, visit, reply)
            if not reply.status:
                reply.trouble, reply.evidence = failures.name(curl, code, message, transfer)
            else:
                reply.trouble, reply.evidence = statuses.diagnose(reply, visit.url, visit.options)
                if code and not transfer.stopped:
                    reply.flaw = _FLAWS.get(code, "The reply broke off")
        finally:
            curl.close()
        request.meta["download_latency"] = reply.latency
        return visit.response(request)

    async def close(self) -> None:
        if self._multi:
            await self._multi.aclose()

    def _prepare(self, curl: pycurl.Curl, request: Request, visit: Visit, transfer: Transfer) -> None:
        headers = self._headers | {"User-Agent": visit.rule.user_agent or visit.options.user_agent}
        if request.headers:
            headers |= request.headers.to_unicode_dict()
        settings = _FIXED | {
            pycurl.URL: visit.url,
            pycurl.HTTPHEADER: [f"{name}: {value}".encode() for name, value in headers.items()],
            pycurl.NOBODY: visit.uses_head,
            pycurl.CONNECTTIMEOUT_MS: int(failures.connect_timeout(visit) * 1000),
            pycurl.TIMEOUT_MS: int(visit.options.timeout * 1000),
            pycurl.PREREQFUNCTION: transfer.on_connection,
            pycurl.HEADERFUNCTION: transfer.on_header,
            pycurl.WRITEFUNCTION: transfer.on_body,
            pycurl.PROXY: visit.proxy,
        }
        if visit.cookies:
            settings[pycurl.COOKIE] = visit.cookies.encode()
        if not visit.proxy and not visit.location.host.startswith("["):
            settings[pycurl.RESOLVE] = [_pinned(visit)]
        if visit.location.scheme == "https":
            settings |= self._tls(visit)
        if visit.proxy.startswith("https:"):
            settings[pycurl.PROXY_CAINFO] = self._bundle
        for option, value in settings.items():
            curl.setopt(option, value)
        for cookie in visit.task.cookies:
            curl.setopt(pycurl.COOKIELIST, cookie.encode("latin-1"))

    def _tls(self, visit: Visit) -> dict[int, Any]:
        mode = visit.task.tls
        settings: dict[int, Any] = {pycurl.CAINFO: self._bundle, pycurl.CAPATH: None}
        if visit.options.insecure or mode is Tls.UNCHAINED:
            settings |= {pycurl.SSL_VERIFYPEER: 0, pycurl.SSL_VERIFYHOST: 0}
        if mode is Tls.UNCHAINED:
            # Only a full handshake shows the certificates.
            settings |= {pycurl.FRESH_CONNECT: 1, pycurl.FORBID_REUSE: 1, pycurl.SSL_SESSIONID_CACHE: 0}
        elif mode is Tls.COMPLETED:
            settings[pycurl.CAINFO_BLOB] = visit.task.chain[-1].encode()
        elif mode is Tls.LEGACY:
            settings |= {pycurl.SSLVERSION: pycurl.SSLVERSION_TLSv1_0, pycurl.SSL_CIPHER_LIST: "DEFAULT:@SECLEVEL=0"}
        if mode is Tls.UNCHAINED or (visit.options.certificate_days and self._known_expiry(visit) is None):
            settings[pycurl.OPT_CERTINFO] = 1
        return settings

    def _known_expiry(self, visit: Visit) -> float | None:
        known = self._expiries.get(visit.location.origin)
        return known[1] if known and visit.started - known[0] < _EXPIRY_KEPT else None

    def _measure(self, curl: pycurl.Curl, visit: Visit, reply: Reply) -> None:
        reply.latency = max(curl.getinfo(pycurl.STARTTRANSFER_TIME) - curl.getinfo(pycurl.PRETRANSFER_TIME), 0.0)
        reply.cookies = visit.task.cookies
        if "set-cookie" in reply.headers:
            reply.cookies = [line.decode("latin-1") for line in curl.getinfo_raw(pycurl.INFO_COOKIELIST)]
        if visit.proxy:
            reply.tunnel_status = curl.getinfo(pycurl.HTTP_CONNECTCODE)
            sizes = (pycurl.REQUEST_SIZE, pycurl.HEADER_SIZE, pycurl.SIZE_DOWNLOAD_T)
            reply.wire_bytes = sum(int(curl.getinfo(size)) for size in sizes)
        if visit.location.scheme == "https":
            reply.certificate_expires = self._known_expiry(visit)
            if reply.certificate_expires is None or visit.task.tls is Tls.UNCHAINED:
                self._read_certificates(curl, visit, reply)

    def _read_certificates(self, curl: pycurl.Curl, visit: Visit, reply: Reply) -> None:
        described = curl.getinfo_raw(pycurl.INFO_CERTINFO)
        reply.chain = [value.decode() for fields in described for name, value in fields if name == b"Cert"]
        if reply.chain and (expires := certificates.expiry(reply.chain[0])):
            reply.certificate_expires = expires
            self._expiries.put(visit.location.origin, (visit.started, expires))


def _pinned(visit: Visit) -> str:
    """Makes libcurl connect to the very addresses that the address rule has seen."""
    listed = ",".join(f"[{address}]" if ":" in address else address for address in visit.addresses)
    return f"+{visit.location.host}:{visit.location.port}:{listed}"
