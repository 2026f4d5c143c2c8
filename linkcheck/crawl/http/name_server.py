"""Asking a name server one question, past every cache of ours."""

import asyncio
import secrets
import socket
import struct
from collections.abc import Sequence
from contextlib import suppress

ADDRESS, NAME_SERVERS = 1, 2  # the types of record
_WAITS = (0.5, 1.0, 2.0)


async def has_record(servers: Sequence[str], name: str, kind: int) -> bool:
    labels = b"".join(bytes([len(label)]) + label for label in name.encode().split(b".") if 0 < len(label) < 64)
    query = secrets.token_bytes(2) + struct.pack("!5H", 0x0100, 1, 0, 0, 0) + labels + struct.pack("!BHH", 0, kind, 1)
    for number, wait in enumerate(_WAITS):
        with suppress(OSError, struct.error):  # a timeout is an OSError too
            answer = await asyncio.wait_for(_exchange(servers[number % len(servers)], query), wait)
            flags, _, records = struct.unpack_from("!3H", answer, 2)
            is_cut_short = flags & 0x0200  # the records did not fit, so there are some
            return not flags & 0x000F and bool(records or is_cut_short)
    return False


async def _exchange(server: str, query: bytes) -> bytes:
    """`server` is as c-ares writes it: 9.9.9.9:53, [::1]:53 or [fe80::1]:53%eth0."""
    endpoint, percent, interface = server.partition("%")
    host, _, port = endpoint.rpartition(":")
    family, kind, _, _, address = socket.getaddrinfo(
        host.strip("[]") + percent + interface, port, type=socket.SOCK_DGRAM, flags=socket.AI_NUMERICHOST
    )[0]
    loop = asyncio.get_running_loop()
    with socket.socket(family, kind) as line:
        line.setblocking(False)
        line.connect(address)
        line.send(query)
        while (answer := await loop.sock_recv(line, 4096))[:2] != query[:2]:
            pass
        return answer
