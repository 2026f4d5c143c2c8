"""Asynchronous, cached DNS that tells a dead name from our own trouble."""

from __future__ import annotations

import asyncio
import secrets
import socket
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import aiodns
from aiodns import error as ares

from linkcheck.core.model.reply import Trouble
from linkcheck.core.recent import Recent

_KEPT = 300.0
_FAILURE_KEPT = 0.2
_CANARY_KEPT = 2.0
_SYSTEM_PATIENCE = 10.0
_ABSENT = (ares.ARES_ENOTFOUND, ares.ARES_ENODATA, ares.ARES_EBADNAME, ares.ARES_ENONAME)

Resolution = list[str] | Trouble


@dataclass(slots=True)
class _Entry:
    answer: asyncio.Future[Resolution]
    expires: float = float("inf")


class Resolver:
    def __init__(self, servers: Sequence[str]) -> None:
        # c-ares shrinks its timeout to 250 ms after quick answers, so it needs many tries.
        self._ares = aiodns.DNSResolver(list(servers) or None, timeout=1.0, tries=5)
        self._system = None if servers else ThreadPoolExecutor(8, "system-resolver")
        self._cache: Recent[_Entry] = Recent(8192)
        self._canaries: Recent[tuple[float, asyncio.Future[bool]]] = Recent(64)
        self._family = socket.AF_INET  # one question a name is enough while IPv4 works
        self.has_been_online = False

    async def resolve(self, host: str) -> Resolution:
        if host.startswith("[") or host.rpartition(".")[2].isdigit():
            return [host.strip("[]")]
        entry = self._cache.get(host)
        if entry is None or entry.expires < time.monotonic():
            entry = _Entry(asyncio.get_running_loop().create_future())
            self._cache.put(host, entry).answer = asyncio.ensure_future(self._look_up(host, entry))
        return entry.answer.result() if entry.answer.done() else await entry.answer

    def ask_for_both_families(self) -> None:
        """For a worker that turns out to have no IPv4 route."""
        if self._family != socket.AF_UNSPEC:
            self._family = socket.AF_UNSPEC
            self._cache.clear()

    async def is_online(self, host: str) -> bool:
        """Asks for a made-up name under the same ending. No cache can know it, so an answer proves the way out."""
        ending = host.rstrip(".").rpartition(".")[2]
        asked_at, canary = self._canaries.get(ending) or (0.0, None)
        if canary is None or (canary.done() and time.monotonic() - asked_at > _CANARY_KEPT):
            canary = asyncio.ensure_future(self._gets_an_answer(f"{secrets.token_hex(12)}.{ending}."))
            self._canaries.put(ending, (time.monotonic(), canary))
        return await canary

    async def _gets_an_answer(self, name: str) -> bool:
        return await self._ask(name, socket.AF_INET) != Trouble.DNS_FAILURE

    async def _look_up(self, host: str, entry: _Entry) -> Resolution:
        found = await self._ask(host, self._family)
        if found is Trouble.NO_SUCH_DOMAIN:
            found = await (self._ask_the_system(host) if self._system else self._ask(host, socket.AF_UNSPEC))
        if found is Trouble.DNS_FAILURE and not await self.is_online(host):
            found = Trouble.OFFLINE
        is_certain = isinstance(found, list) or found is Trouble.NO_SUCH_DOMAIN
        self.has_been_online |= isinstance(found, list) and "." in host
        entry.expires = time.monotonic() + (_KEPT if is_certain else _FAILURE_KEPT)
        return found

    async def _ask(self, host: str, family: socket.AddressFamily) -> Resolution:
        try:
            answer = await self._ares.getaddrinfo(host, family, type=socket.SOCK_STREAM)
        except ares.DNSError as error:
            return Trouble.NO_SUCH_DOMAIN if error.args[0] in _ABSENT else Trouble.DNS_FAILURE
        return list(dict.fromkeys(node.addr[0].decode() for node in answer.nodes)) or Trouble.NO_SUCH_DOMAIN

    async def _ask_the_system(self, host: str) -> Resolution:
        """Confirms that a name is dead, and finds those that only a VPN, mDNS or a directory knows."""
        try:
            # As bytes, because Python's own IDNA rules refuse some names that browsers accept.
            asking = asyncio.get_running_loop().run_in_executor(
                self._system, socket.getaddrinfo, host.encode(), None, socket.AF_UNSPEC, socket.SOCK_STREAM
            )
            return list(dict.fromkeys(str(each[4][0]) for each in await asyncio.wait_for(asking, _SYSTEM_PATIENCE)))
        except socket.gaierror as error:
            return (
                Trouble.NO_SUCH_DOMAIN if error.errno in (socket.EAI_NONAME, socket.EAI_NODATA) else Trouble.DNS_FAILURE
            )
        except OSError:
            return Trouble.DNS_FAILURE
