"""Taking in one reply from libcurl, and no more of it than is needed."""

import pycurl

from linkcheck.core.documents import registry
from linkcheck.core.model.reply import PAGE_TYPES, Reply
from linkcheck.core.model.task import Kind
from linkcheck.core.urls import addresses, robots, sitemaps
from linkcheck.crawl.visit import Visit

_STOP = -1  # any count but the true one makes libcurl end the transfer
_ERROR_PAGE = 65_536  # enough for a wall's marks
_LISTED_PAGE = 1_000_000  # enough to judge a page whose links and anchors are not needed
_WORTH_DRAINING = 65_536  # cheaper than a new connection
_HELPERS = {Kind.ROBOTS: robots.MAX_SIZE, Kind.SITEMAP: sitemaps.MAX_SIZE, Kind.ISSUER: 100_000, Kind.ARCHIVE: 100_000}


class Transfer:
    def __init__(self, visit: Visit) -> None:
        self.visit = visit
        self.reply = Reply()
        self.is_connected = False
        self.stopped = False  # by us
        self._chunks: list[bytes] = []
        self._room = 0
        self._keeps_body = False

    def on_connection(self, address: str, *_: object) -> int:
        """A pooled connection may have been opened for a task that was allowed more, so the address counts again."""
        self.is_connected = bool(self.visit.proxy or self.visit.task.private or addresses.is_public(address))
        return pycurl.PREREQFUNC_OK if self.is_connected else pycurl.PREREQFUNC_ABORT

    def on_header(self, line: bytes) -> int | None:
        reply = self.reply
        if not self.is_connected:
            return None  # a proxy's answer to CONNECT
        if not reply.status:
            code = line.partition(b" ")[2].lstrip()[:3]
            # Interim replies and their headers are passed over.
            if line.startswith(b"HTTP/") and code.isdigit() and int(code) >= 200:
                reply.status = int(code)
        elif line in (b"\r\n", b"\n"):
            return self._end_of_headers()
        else:
            name, _, value = line.partition(b":")
            reply.headers.setdefault(name.decode("latin-1").strip().lower(), _text(value.strip()))
        return None

    def _end_of_headers(self) -> int | None:
        self._room = self._cap()
        self._keeps_body = self._room > 0
        if self._keeps_body or self.visit.uses_head or self.reply.status in (204, 304):
            return None
        length = self.reply.headers.get("content-length", "")
        if length.isascii() and length.isdigit() and len(length) < 10 and int(length) <= _WORTH_DRAINING:
            self._room = _LISTED_PAGE
            return None
        self.stopped = True
        return _STOP

    def _cap(self) -> int:
        visit, reply = self.visit, self.reply
        if reply.status >= 300:
            return _ERROR_PAGE
        if visit.task.kind in _HELPERS:
            return _HELPERS[visit.task.kind]
        if reply.media_type in PAGE_TYPES:
            in_full = visit.job.spec.crawls or visit.listed_fragments
            return visit.options.max_page_size if in_full else min(_LISTED_PAGE, visit.options.max_page_size)
        return (
            visit.options.max_page_size
            if visit.job.spec.crawls and registry.for_reply(reply.media_type, visit.url)
            else 0
        )

    def on_body(self, chunk: bytes) -> int | None:
        if self._keeps_body:
            self._chunks.append(chunk[: self._room])
        self._room -= len(chunk)
        if self._room >= 0:
            return None
        self.stopped, self.reply.truncated = True, self._keeps_body
        return _STOP

    def finish(self) -> Reply:
        self.reply.body = b"".join(self._chunks)
        self._chunks.clear()
        return self.reply


def _text(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        # Browsers pass such bytes in a Location on as they are, escaped.
        return "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in value)
