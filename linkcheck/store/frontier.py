"""A worker's line to the frontier.

Invariants, held by the scripts:

1. An accepted URL is in exactly one state: waiting, leased, or finished.
2. A fetch may repeat. A result is recorded once, by the holder of the lease's token, in the same atomic step that
   releases the lease. What the page led to is added in that step or before it.
3. A host's pace is shared by all workers, jobs and proxies. Deduplication is per job.
4. Retries, redirect hops, probes and robots.txt all spend the allowance of the host that they go to.
5. A job ends when its input is sealed and nothing is outstanding, never on an idle timer.
6. Time comes from Redis's clock, and every script does bounded work.
"""

from __future__ import annotations

from typing import Any

import msgspec
import redis.asyncio
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from linkcheck.core.model.jobs import JobSpec
from linkcheck.store import keys, scripts
from linkcheck.store.connection import CLIENT_SETTINGS
from linkcheck.store.jobs import decode_spec
from linkcheck.store.messages import Answer, Offer

LEASE_SECONDS = 12.0
SUSPECT_STRIKES = 2  # as in claim.lua
FATAL_STRIKES = 4

_encoder = msgspec.msgpack.Encoder()
_decoder = msgspec.msgpack.Decoder(Answer)


class Frontier:
    def __init__(self, url: str) -> None:
        # No silent retries: after a lost answer the worker must say which leases it knows of.
        self._redis: Any = redis.asyncio.Redis.from_url(url, retry=Retry(NoBackoff(), 0), **CLIENT_SETTINGS)
        self._exchange = self._redis.register_script(scripts.source("exchange"))

    async def exchange(self, offer: Offer) -> Answer:
        return _decoder.decode(await self._exchange(args=[_encoder.encode(offer)]))

    async def job(self, uid: str) -> JobSpec | None:
        """None for a job that has been deleted. Raises `UnreadableJobError` for one that a later release stored."""
        spec = await self._redis.hget(keys.job(uid), "spec")
        return decode_spec(spec, with_options=True) if spec else None

    async def close(self) -> None:
        await self._redis.aclose()
