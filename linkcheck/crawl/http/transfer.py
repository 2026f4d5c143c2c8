"""libcurl's callbacks: they build one `Reply`, and read no more of its body than is needed."""

import pycurl

from linkcheck.core.model.reply import Reply
from linkcheck.core.urls import addresses
from linkcheck.crawl.http.request import HttpRequest

STOP = -1  # any count but the true one makes libcurl end the transfer
# How Shoutcast's radio streams begin. Its other statuses are not HTTP's: its 400 says that the server is full.
STREAM_STATUS_LINES = (b"ICY 200", b"ICY 404")
_WORTH_DRAINING = 65_536  # bytes; reading and dropping so many is cheaper than the new connection that stopping costs
_DRAINED_ONCE_INFLATED = 1_000_000


class Transfer:
    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        self.reply = Reply()
        self.header_lines: list[tuple[bytes, bytes]] = []
        self.is_connected = False
        self.stopped = False  # by us
        self.stalled = 0.0  # for how many seconds of it the worker could not attend to it
        self.ends_with_connection = False  # the headers have ended, and give no other way to tell where the body does
        self._has_frames = False
        self._chunks: list[bytes] = []
        self._room = 0
        self._keeps_body = False

    def on_connection(self, address: str, *_: object) -> int:
        """Refuses a private address. A connection from the pool may have been opened for a task that was allowed
        one."""
        self.is_connected = bool(self.request.proxy or self.request.may_be_private or addresses.is_public(address))
        if self.is_connected:  # what came before was a proxy's answer to CONNECT
            self.reply.status, self.reply.headers, self.header_lines = 0, {}, []
        return pycurl.PREREQFUNC_OK if self.is_connected else pycurl.PREREQFUNC_ABORT

    def on_header(self, line: bytes) -> int | None:
        reply = self.reply
        if not reply.status:
            code, _, phrase = line.partition(b" ")[2].strip().partition(b" ")
            # Interim replies and their headers are passed over.
            if line.startswith((b"HTTP/", *STREAM_STATUS_LINES)) and code[:3].isdigit() and int(code[:3]) >= 200:
                reply.status, reply.reason_phrase = int(code[:3]), phrase.decode("latin-1")
                self._has_frames = line.startswith((b"HTTP/2", b"HTTP/3"))
        elif line in (b"\r\n", b"\n"):
            return self._end_of_headers() if self.is_connected else None
        elif b":" in line:
            name, _, value = line.partition(b":")
            name, value = name.strip(), value.strip()
            self.header_lines.append((name, value))
            reply.headers.setdefault(name.decode("latin-1").lower(), header_text(value))
        return None

    def _end_of_headers(self) -> int | None:
        is_delimited = "content-length" in self.reply.headers or "transfer-encoding" in self.reply.headers
        self.ends_with_connection = not (is_delimited or self._has_frames)
        self._room = self.request.body_limit(self.reply)
        self._keeps_body = self._room > 0
        if self._keeps_body or self.request.method == "HEAD" or self.reply.status in (204, 304):
            return None
        if is_worth_draining(self.reply):
            self._room = _DRAINED_ONCE_INFLATED
            return None
        self.stopped = True
        return STOP

    def on_body(self, chunk: bytes) -> int | None:
        if self._keeps_body:
            self._chunks.append(chunk if len(chunk) <= self._room else chunk[: self._room])
        self._room -= len(chunk)
        if self._room >= 0:
            return None
        self.stopped, self.reply.truncated = True, self._keeps_body
        return STOP

    def finish(self) -> Reply:
        if not self.is_connected:
            self.reply.status = 0
        self.reply.body = b"".join(self._chunks)
        self._chunks.clear()
        return self.reply


def is_worth_draining(reply: Reply) -> bool:
    length = reply.headers.get("content-length", "")
    return length.isascii() and length.isdigit() and len(length) < 10 and int(length) <= _WORTH_DRAINING


def header_text(value: bytes) -> str:
    try:
        return value.decode()
    except UnicodeDecodeError:
        # Browsers pass such bytes in a Location on as they are, escaped.
        return "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in value)
