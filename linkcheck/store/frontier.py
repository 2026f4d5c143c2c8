"""A worker's connection to the frontier: the queues in Redis that hold every job's unfinished tasks.

The scripts in `lua/` keep these invariants:

1. An accepted URL is in exactly one state: waiting, leased, or finished.
2. A fetch may repeat. A verdict is recorded once, by the holder of the lease, in the step that releases the lease.
   What the page led to is added in that step or before it.
3. A host's rate is shared by all workers, jobs and proxies. Deduplication is per job.
4. Retries, redirect hops, probes and robots.txt all count against the rate of the host that they go to.
5. A job ends when all its input is in and nothing is outstanding, never on an idle timer.
6. Time comes from Redis's clock, and every script does bounded work.
"""

import asyncio
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from typing import Any

import msgspec
import redis

from linkcheck.core.model.history import Memory
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store import addresses, clients, history, keys, scripts
from linkcheck.store.history import History
from linkcheck.store.jobs import decode_spec
from linkcheck.store.messages import ExchangeReply, ExchangeRequest
from linkcheck.store.routing import Route
from linkcheck.store.vault import Vault

LEASE_SECONDS = 12.0
SUSPECT_CRASHES = 2  # as in claim.lua
FATAL_CRASHES = 4  # a task that so many workers died with is not tried again

_ASKS_SENTINEL_EVERY = 1.0

_decoder = msgspec.msgpack.Decoder(ExchangeReply)


class Frontier:
    """A call fails when the connection is lost, and is not repeated here. The Redis that answers next may have lost
    its last writes, so the worker must tell it which leases it holds."""

    def __init__(self, url: str, vault: Vault) -> None:
        self._address, self._vault = addresses.parse(url), vault
        self._redis: Any = clients.asynchronous(Route(self._address))
        self._exchange = self._redis.register_script(scripts.source("exchange"))
        self._watch: asyncio.Task[None] | None = None

    async def exchange(self, request: ExchangeRequest) -> ExchangeReply:
        answer = await self._send(self._exchange([keys.PREFIX], [self._vault.encode(request.for_script())]))
        return _decoder.decode(self._vault.decode(answer))

    async def job(self, uid: str) -> tuple[JobSpec, float] | None:
        """The job's specification and time of creation, or None once it is deleted. Raises `UnreadableJobError` for
        a job from a later release."""
        spec, created = await self._send(self._redis.hmget(keys.job(uid), "spec", "created"))
        if not spec:
            return None
        return decode_spec(self._vault.unseal(spec.decode()), self._vault, with_options=True), float(created)

    async def memories(self, book: History, listed: Sequence[str]) -> list[Memory]:
        return [*map(history.decode, await self._send(self._redis.hmget(book.key, [*map(book.field, listed)])))]

    async def _send(self, command: Awaitable[Any]) -> Any:
        try:
            return await (self._unless_deposed(command) if self._address.sentinels else command)
        except redis.RedisError as error:
            if isinstance(error, clients.OUTAGES) or clients.is_demotion(error):
                # Drop the connections, since only a new one asks where the primary is.
                await self._redis.aclose(close_connection_pool=True)
            raise

    async def _unless_deposed(self, command: Awaitable[Any]) -> Any:
        """A primary that Sentinel has replaced may hang, or go on taking writes that will be thrown away."""
        self._watch = watch = self._watch or asyncio.create_task(self._until_deposed())
        call = asyncio.ensure_future(command)
        try:
            await asyncio.wait((call, watch), return_when=asyncio.FIRST_COMPLETED)
        finally:
            call.cancel()
        if not watch.done():
            return call.result()
        self._watch = None
        await asyncio.gather(call, return_exceptions=True)
        raise redis.ConnectionError("Sentinel names another primary")

    async def _until_deposed(self) -> None:
        sentinel = self._redis.connection_pool.sentinel_manager
        while True:
            await asyncio.sleep(_ASKS_SENTINEL_EVERY)
            with suppress(redis.RedisError):
                primary, ours = await sentinel.discover_master(self._address.service), self._redis.connection
                if ours and ours.is_connected and primary != (ours.host, ours.port):
                    return

    async def close(self) -> None:
        if self._watch:
            self._watch.cancel()
        await self._redis.aclose(close_connection_pool=True)
        if self._address.sentinels:
            await self._redis.connection_pool.sentinel_manager.aclose()
