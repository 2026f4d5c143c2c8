"""The HTTP client. It never raises for what the network does: every end is a `Reply`."""

import asyncio
import time
from collections import Counter
from typing import Any

import pycurl

from linkcheck.config import trust_roots
from linkcheck.core.hosts import proxies
from linkcheck.core.model.reply import PAGE_TYPES, REDIRECT_STATUSES, Reply
from linkcheck.core.model.task import HttpMode
from linkcheck.core.recent import Recent
from linkcheck.core.verdicts import certificates, statuses
from linkcheck.crawl.http import bare_connection, failures
from linkcheck.crawl.http.request import Wire, header_lines
from linkcheck.crawl.http.transfer import Transfer

_EXPIRY_KEPT = 3600.0
_SPARE_POOLS, _SPARE_POOL_SIZE = 6, 8  # of connections, for hosts whose exit has been changed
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
        self._open = Counter[str]()  # by authority
        self._expiries: Recent[tuple[float, float]] = Recent(4096)  # by origin: when it was seen, when it expires

    async def fetch(self, wire: Wire) -> Transfer:
        transfer, curl, authority = Transfer(wire), pycurl.Curl(), wire.location.authority
        transfer.reply.others_open = self._open[authority]
        self._open[authority] += 1
        started = time.monotonic()
        try:
            code, message = await self._perform(curl, transfer)
            reply = transfer.finish()
            reply.elapsed = time.monotonic() - started
            self._measure(curl, wire, reply)
            if reply.status:
                reply.trouble, reply.evidence = statuses.diagnose(reply, wire.url, wire.options)
            else:
                reply.trouble, reply.evidence = failures.name(curl, code, message, transfer)
        finally:
            self._open[authority] -= 1
            if not self._open[authority]:
                del self._open[authority]
            if wire.dialect is not HttpMode.LENIENT:  # its thread may still be using it
                curl.close()
        if code and not transfer.stopped:
            reply.flaw = _FLAWS.get(code, "The reply broke off") if reply.status else ""
            reply.ask_again_in = _better_dialect(wire, reply, code)
        if wire.proxy and (own := proxies.own_trouble(reply, wire.is_tunnelled)):
            (reply.trouble, reply.evidence), reply.status = own, 0
        return transfer

    async def certificates(self, wire: Wire) -> list[str]:
        """What the server sends, unverified. No request follows the handshake."""
        return await asyncio.to_thread(bare_connection.certificates, wire, self._roots)

    async def close(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()

    async def _perform(self, curl: pycurl.Curl, transfer: Transfer) -> tuple[int, str]:
        """libcurl's error code and message, if any."""
        wire = transfer.wire
        try:
            if wire.dialect is HttpMode.LENIENT:
                await asyncio.to_thread(bare_connection.fetch, curl, transfer, self._roots)
                return 0, ""
            for option, value in self._settings(transfer).items():
                curl.setopt(option, value)
            for cookie in wire.jar:
                curl.setopt(pycurl.COOKIELIST, cookie.encode("latin-1"))
            await self._pool(wire.exit).add_handle(curl)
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
        wire = transfer.wire
        settings = wire.connection_settings(self._roots) | {
            pycurl.PATH_AS_IS: 1,
            pycurl.ACCEPT_ENCODING: "",
            pycurl.COOKIEFILE: "",
            pycurl.HTTPHEADER: header_lines(wire.headers),
            pycurl.PREREQFUNCTION: transfer.on_connection,
            pycurl.HEADERFUNCTION: transfer.on_header,
            pycurl.WRITEFUNCTION: transfer.on_body,
        }
        if wire.method == "HEAD":
            settings[pycurl.NOBODY] = 1
        elif wire.method != "GET":  # only a user's own middleware asks for that
            settings |= {pycurl.CUSTOMREQUEST: wire.method, pycurl.POSTFIELDS: wire.body}
        if wire.cookies:
            settings[pycurl.COOKIE] = wire.cookies.encode()
        if wire.location.scheme == "https" and wire.options.certificate_days and self._known_expiry(wire) is None:
            settings[pycurl.OPT_CERTINFO] = 1
        return settings

    def _known_expiry(self, wire: Wire) -> float | None:
        known = self._expiries.get(wire.location.origin)
        return known[1] if known and time.monotonic() - known[0] < _EXPIRY_KEPT else None

    def _measure(self, curl: pycurl.Curl, wire: Wire, reply: Reply) -> None:
        reply.latency = max(curl.getinfo(pycurl.STARTTRANSFER_TIME) - curl.getinfo(pycurl.PRETRANSFER_TIME), 0.0)
        reply.cookies = wire.jar
        if "set-cookie" in reply.headers and wire.dialect is not HttpMode.LENIENT:
            reply.cookies = [line.decode("latin-1") for line in curl.getinfo_raw(pycurl.INFO_COOKIELIST)]
        if wire.proxy:
            reply.tunnel_status = curl.getinfo(pycurl.HTTP_CONNECTCODE)
            sizes = (pycurl.REQUEST_SIZE, pycurl.HEADER_SIZE, pycurl.SIZE_DOWNLOAD_T)
            reply.wire_bytes = sum(int(curl.getinfo(size)) for size in sizes)
        if wire.location.scheme == "https":
            reply.certificate_expires = self._known_expiry(wire)
            if reply.certificate_expires is None and (chain := bare_connection.chain_of(curl)):
                reply.certificate_expires = certificates.expiry(chain[0])
                if reply.certificate_expires:
                    self._expiries.put(wire.location.origin, (time.monotonic(), reply.certificate_expires))


def _better_dialect(wire: Wire, reply: Reply, code: int) -> HttpMode | None:
    if code in (pycurl.E_HTTP2, _E_HTTP2_STREAM) and wire.dialect is HttpMode.USUAL:
        return HttpMode.HTTP1
    is_refused_by_curl = code in (pycurl.E_FTP_WEIRD_SERVER_REPLY, pycurl.E_BAD_CONTENT_ENCODING)
    lacks_location = reply.status in REDIRECT_STATUSES and "location" not in reply.headers
    lacks_page = reply.status == 200 and not reply.body and reply.media_type in PAGE_TYPES and wire.method == "GET"
    is_worth_it = is_refused_by_curl and (lacks_location or lacks_page) and wire.dialect is not HttpMode.LENIENT
    return HttpMode.LENIENT if is_worth_it else None
