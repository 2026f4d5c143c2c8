"""The HTTP/1.1 server that plays every host."""

from __future__ import annotations

import asyncio
import gzip
import socket
import struct
from email.utils import formatdate
from http.client import responses

from .model import Host, Reply, Request, World, counters

ENDLESS_BYTES = 20_000_000  # an "endless" body ends here, so that every run is bounded


def parse_head(head: bytes) -> tuple[str, str, dict[str, str]]:
    first, *lines = head.decode("latin-1").split("\r\n")
    method, rest = first.split(" ", 1)
    headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    return method, rest.rpartition(" ")[0], headers


class Connection(asyncio.Protocol):
    def __init__(self, world: World) -> None:
        self.world, self.buffer = world, b""
        self.serving: Host | None = None
        self.writable = True

    def connection_made(self, transport) -> None:
        counters["connections"] += 1
        self.transport, self.loop = transport, asyncio.get_running_loop()
        self.client = (transport.get_extra_info("peername") or ("",))[0]

    def connection_lost(self, error) -> None:
        self._done()

    def pause_writing(self) -> None:
        self.writable = False

    def resume_writing(self) -> None:
        self.writable = True

    def data_received(self, data: bytes) -> None:
        self.buffer += data
        if b"\r\n\r\n" not in self.buffer:
            return None
        head, self.buffer = self.buffer.split(b"\r\n\r\n", 1)
        method, target, headers = parse_head(head)
        host = self.world.hosts.get(headers.get("host", "").split(":")[0].lower().rstrip("."))
        if host is None:
            return self.transport.close()
        request = Request(method, target, headers, self.client)
        counters["requests"] += 1
        self.serving = host
        host.open_requests += 1
        counters["most_open_on_a_host"] = max(counters["most_open_on_a_host"], host.open_requests)
        reply = (host.limiter and host.limiter.refuse(self.client)) or host.answer(request)
        if reply.act != "hang":
            self.loop.call_later(host.latency + reply.delay, self._send, host, request, reply)

    def _send(self, host: Host, request: Request, reply: Reply) -> None:
        self._done()
        if self.transport.is_closing():
            return None
        if reply.act == "reset":
            linger = struct.pack("ii", 1, 0)
            self.transport.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
            return self.transport.abort()
        if reply.act == "raw":
            self._write(reply.body)
            return self.transport.close()
        body, headers = reply.body, [("Date", formatdate(usegmt=True)), *reply.headers]
        if reply.content_type:
            headers.append(("Content-Type", reply.content_type))
        if reply.act == "send":
            if host.gzip and body and "gzip" in request.headers.get("accept-encoding", ""):
                body = gzip.compress(body, 1)
                headers.append(("Content-Encoding", "gzip"))
            headers.append(("Content-Length", str(len(body))))
        else:
            headers.append(("Connection", "close"))
        lines = [f"HTTP/1.1 {reply.status} {responses.get(reply.status, 'Unknown')}"]
        lines += [f"{name}: {value}" for name, value in headers]
        self._write("\r\n".join([*lines, "", ""]).encode() + (b"" if request.method == "HEAD" else body))
        if reply.act != "send" and request.method != "HEAD":
            self._stream(
                *((b"\0" * 65536, ENDLESS_BYTES // 65536, 0.005) if reply.act == "endless" else (b" ", 600, 1))
            )
        elif reply.act != "send" or request.headers.get("connection", "").lower() == "close":
            self.transport.close()

    def _stream(self, chunk: bytes, left: int, pause: float) -> None:
        if self.transport.is_closing() or not left:
            return self.transport.close()
        if self.writable:
            self._write(chunk)
            left -= 1
        self.loop.call_later(pause, self._stream, chunk, left, pause)

    def _write(self, data: bytes) -> None:
        counters["bytes_sent"] += len(data)
        self.transport.write(data)

    def _done(self) -> None:
        if self.serving:
            self.serving.open_requests -= 1
            self.serving = None
