"""HTTP and SOCKS5 proxies on loopback. They connect from an address of their own, so a site can tell."""

import base64
import contextlib
import socket
import threading
from urllib.parse import urlsplit

from tests.support.sites import Server, read_head

PASSWORD = "pr0xy:p@ss"
EXIT = "127.0.0.9"


def _pipe(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


class Proxy(Server):
    def __init__(self, names, refusal=None, socks=False):
        self.names, self.refusal, self.socks, self.users = names, refusal, socks, []
        super().__init__("127.0.0.1")

    def line(self, user="user"):
        return f"{'socks5://' * self.socks}127.0.0.1:{self.port}:{user}:{PASSWORD}"

    def serve(self, connection, client):
        with connection.makefile("rb", buffering=0) as stream:
            upstream = (self._socks if self.socks else self._http)(connection, stream)
        if upstream:
            with upstream:
                threading.Thread(target=_pipe, args=(connection, upstream), daemon=True).start()
                _pipe(upstream, connection)

    def _connect(self, host, port):
        with contextlib.suppress(OSError, KeyError):
            return socket.create_connection((self.names[host], port), source_address=(EXIT, 0))

    def _http(self, connection, stream):
        first, headers = read_head(stream)
        method, target, _ = first.split(" ")
        user, _, password = base64.b64decode(headers.pop("proxy-authorization", "")[6:]).decode().partition(":")
        self.users.append(user)
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        refusal = self.refusal or (password != PASSWORD and "407 No")
        upstream = None if refusal else self._connect(url.hostname, url.port)
        if upstream is None:
            connection.sendall(
                f"HTTP/1.1 {refusal or '502 No'}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode()
            )
        elif method == "CONNECT":
            connection.sendall(b"HTTP/1.1 200 Open\r\n\r\n")
        else:
            self._relay_one(f"{method} {url.path} HTTP/1.1", headers, upstream, connection)
            return None
        return upstream

    def _relay_one(self, first, headers, upstream, connection):
        with upstream, upstream.makefile("rb") as stream:
            upstream.sendall("\r\n".join([first, *map(": ".join, headers.items()), "", ""]).encode())
            first, headers = read_head(stream)
            head = "\r\n".join([first, *map(": ".join, headers.items()), "Connection: close", "", ""])
            connection.sendall(head.encode() + stream.read(int(headers["content-length"])))

    def _socks(self, connection, stream):
        stream.read(stream.read(2)[1])
        connection.sendall(b"\x05\x02")
        self.users.append(stream.read(stream.read(2)[1]).decode())
        connection.sendall(b"\x01" + bytes([stream.read(stream.read(1)[0]).decode() != PASSWORD]))
        upstream = self._connect(stream.read(stream.read(5)[4]).decode(), int.from_bytes(stream.read(2)))
        connection.sendall(b"\x05" + (b"\x00" if upstream else b"\x04") + b"\x00\x01" + bytes(6))
        return upstream
