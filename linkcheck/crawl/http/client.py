"""The HTTP client. It never raises for what the network does: every end is a `Reply`."""

import asyncio
import time
from collections import Counter
from typing import Any

import pycurl
from cachetools import TTLCache

from linkcheck.config import trust_roots
from linkcheck.core.hosts import proxies
from linkcheck.core.model.reply import PAGE_TYPES, REDIRECT_STATUSES, Reply, Trouble
from linkcheck.core.model.task import HttpMode
from linkcheck.core.verdicts import certificates, statuses
from linkcheck.crawl.http import bare_connection, failures
from linkcheck.crawl.http.request import HttpRequest, header_lines
from linkcheck.crawl.http.stalls import Stalls
from linkcheck.crawl.http.transfer import STREAM_STATUS_LINES, Transfer

_SPARE_POOLS, _SPARE_POOL_SIZE = 6, 8  # further connection pools: a new connection gets another exit from a proxy
_E_HTTP2_STREAM = 92
_FLAWS = {
    pycurl.E_OPERATION_TIMEDOUT: "The body did not end in time",
    pycurl.E_PARTIAL_FILE: "The body is shorter than announced",
    pycurl.E_BAD_CONTENT_ENCODING: "The body is not encoded as announced",
    pycurl.E_FTP_WEIRD_SERVER_REPLY: "A header line is malformed",  # despite its name, for any protocol
}


class HttpClient:
    def __init__(self, connections: int) -> None:
        self._connections, self._roots = connections, trust_roots.bundle()
        self._pools: dict[int, pycurl.AsyncCurlMulti] = {}
        self._stalls = Stalls()
        self._open = Counter[str]()  # by authority
        self._expiries: TTLCache[str, float] = TTLCache(4096, 3600)  # by origin, when its certificate expires

    async def fetch(self, request: HttpRequest) -> Transfer:
        transfer, curl, authority = Transfer(request), pycurl.Curl(), request.location.authority
        transfer.reply.others_open = self._open[authority]
        self._open[authority] += 1
        started, stalled_before = time.monotonic(), self._stalls.seconds
        try:
            code, message = await self._perform(curl, transfer)
            reply = transfer.finish()
            reply.elapsed, transfer.stalled = time.monotonic() - started, self._stalls.seconds - stalled_before
            self._measure(curl, request, reply)
            if reply.status:
                reply.trouble, reply.evidence = statuses.diagnose(reply, request.url, request.options, time.time())
            else:
                reply.trouble, reply.evidence = failures.classify(curl, code, message, transfer)
        finally:
            self._open[authority] -= 1
            if not self._open[authority]:
                del self._open[authority]
            if request.http_mode is not HttpMode.LENIENT:  # its thread may still be using it
                curl.close()
        if code and not transfer.stopped:
            _note_flaw(transfer, code, message)
        if request.proxy and (own := proxies.own_trouble(reply, request.is_tunnelled)):
            (reply.trouble, reply.evidence), reply.status = own, 0
        if reply.trouble in (Trouble.PROXY_MISS, Trouble.CONNECT_TIMEOUT) and proxies.needs_tor(request.location.host):
            reply.trouble, reply.evidence = Trouble.PROXY_DENIAL, "The proxy missed a .onion host, and may not be Tor's"
        return transfer

    async def certificates(self, request: HttpRequest) -> list[str]:
        """What the server sends, unverified. No request follows the handshake."""
        return await asyncio.to_thread(bare_connection.certificates, request, self._roots)

    async def close(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()

    async def _perform(self, curl: pycurl.Curl, transfer: Transfer) -> tuple[int, str]:
        """libcurl's error code and message, if any."""
        request = transfer.request
        try:
            if request.http_mode is HttpMode.LENIENT:
                await asyncio.to_thread(bare_connection.fetch, curl, transfer, self._roots)
                return 0, ""
            for option, value in self._settings(transfer).items():
                curl.setopt(option, value)
            for cookie in request.jar:
                curl.setopt(pycurl.COOKIELIST, cookie.encode("latin-1"))
            await self._pool(request.exit).add_handle(curl)
        except pycurl.error as error:
            return int(error.args[0]), str(error.args[-1])
        return 0, ""

    def _pool(self, exit_number: int) -> pycurl.AsyncCurlMulti:
        number = 1 + exit_number % _SPARE_POOLS if exit_number else 0
        if number not in self._pools:
            self._pools[number] = pycurl.AsyncCurlMulti()
            self._pools[number].setopt(pycurl.M_MAXCONNECTS, _SPARE_POOL_SIZE if number else self._connections)
        return self._pools[number]

    def _settings(self, transfer: Transfer) -> dict[int, Any]:
        request = transfer.request
        settings = request.connection_settings(self._roots) | {
            pycurl.PATH_AS_IS: 1,
            pycurl.ACCEPT_ENCODING: "",
            pycurl.HTTP200ALIASES: list(STREAM_STATUS_LINES),  # `on_header` reads the true status
            pycurl.COOKIEFILE: "",
            pycurl.HTTPHEADER: header_lines(request.headers),
            pycurl.PREREQFUNCTION: transfer.on_connection,
            pycurl.HEADERFUNCTION: transfer.on_header,
            pycurl.WRITEFUNCTION: transfer.on_body,
        }
        if request.method == "HEAD":
            settings[pycurl.NOBODY] = 1
        elif request.method != "GET":  # only a user's middleware or a page in the browser asks for that
            settings |= {pycurl.CUSTOMREQUEST: request.method, pycurl.POSTFIELDS: request.body}
        if request.is_the_last:
            settings[pycurl.FORBID_REUSE] = 1
        if request.cookies:
            settings[pycurl.COOKIE] = request.cookies.encode()
        wants_expiry = request.location.scheme == "https" and request.options.certificate_days
        if wants_expiry and request.location.origin not in self._expiries:
            settings[pycurl.OPT_CERTINFO] = 1
        return settings

    def _measure(self, curl: pycurl.Curl, request: HttpRequest, reply: Reply) -> None:
        reply.latency = max(curl.getinfo(pycurl.STARTTRANSFER_TIME) - curl.getinfo(pycurl.PRETRANSFER_TIME), 0.0)
        reply.cookies = request.jar
        if "set-cookie" in reply.headers and request.http_mode is not HttpMode.LENIENT:
            reply.cookies = [line.decode("latin-1") for line in curl.getinfo_raw(pycurl.INFO_COOKIELIST)]
        if request.proxy:
            reply.tunnel_status = curl.getinfo(pycurl.HTTP_CONNECTCODE)
            sizes = (pycurl.REQUEST_SIZE, pycurl.HEADER_SIZE, pycurl.SIZE_DOWNLOAD_T)
            reply.wire_bytes = sum(int(curl.getinfo(size)) for size in sizes)
        if request.location.scheme == "https":
            reply.certificate_expires = self._expiries.get(request.location.origin)
            if reply.certificate_expires is None and (chain := bare_connection.chain_of(curl)):
                reply.certificate_expires = certificates.expiry(chain[0])
                if reply.certificate_expires:
                    self._expiries[request.location.origin] = reply.certificate_expires


def _note_flaw(transfer: Transfer, code: int, message: str) -> None:
    """libcurl also reports errors for replies that have arrived whole."""
    reply, is_encoded = transfer.reply, "content-encoding" in transfer.reply.headers
    if code == pycurl.E_WRITE_ERROR and is_encoded and "multi-member" not in message.lower():
        return  # stray bytes follow the compressed body. A second gzip stream, which libcurl drops, is not stray
    if transfer.ends_with_connection and failures.is_bare_close(code, message):
        # libcurl does not say whether the compressed stream had ended by then, but our own client can tell.
        if is_encoded and reply.status == 200 and transfer.request.method == "GET":
            reply.flaw, reply.ask_again_in = "The reply has no proper end", HttpMode.LENIENT
        return
    reply.flaw = _FLAWS.get(code, "The reply broke off") if reply.status else ""
    reply.ask_again_in = _better_mode(transfer.request, reply, code)


def _better_mode(request: HttpRequest, reply: Reply, code: int) -> HttpMode | None:
    """HTTP/1.1 after a fault in HTTP/2. Our own lenient client if libcurl refused a redirect or a page."""
    if code in (pycurl.E_HTTP2, _E_HTTP2_STREAM) and request.http_mode is HttpMode.USUAL:
        return HttpMode.HTTP1
    is_refused_by_curl = code in (pycurl.E_FTP_WEIRD_SERVER_REPLY, pycurl.E_BAD_CONTENT_ENCODING)
    lacks_location = reply.status in REDIRECT_STATUSES and "location" not in reply.headers
    lacks_page = reply.status == 200 and not reply.body and reply.media_type in PAGE_TYPES and request.method == "GET"
    is_worth_it = is_refused_by_curl and (lacks_location or lacks_page) and request.http_mode is not HttpMode.LENIENT
    return HttpMode.LENIENT if is_worth_it else None
