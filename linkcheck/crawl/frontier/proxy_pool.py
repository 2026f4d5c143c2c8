"""A worker's copy of the proxies' health, which it merges with the other workers' about once a second."""

import asyncio
import contextlib
import time
from collections import defaultdict

from linkcheck.core.hosts.proxy_health import Health
from linkcheck.crawl.frontier.job_context import JobContext
from linkcheck.store import proxy_health
from linkcheck.store.connection import Store, StoreError

_SHARE_EVERY = 1.0


class ProxyPool:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.health: defaultdict[str, Health] = defaultdict(Health)
        self._shared_at: dict[str, float] = {}
        self._sharing: asyncio.Lock = asyncio.Lock()

    async def refresh(self, job: JobContext) -> None:
        if time.monotonic() - self._shared_at.get(job.uid, -_SHARE_EVERY) < _SHARE_EVERY:
            return
        async with self._sharing:
            if time.monotonic() - self._shared_at.get(job.uid, -_SHARE_EVERY) >= _SHARE_EVERY:
                await self.share(job)
                self._shared_at = dict(list(self._shared_at.items())[-64:]) | {job.uid: time.monotonic()}

    async def share(self, job: JobContext | None = None) -> None:
        if job is None and not self.health:
            return
        # The worker goes on with what it knows while Redis is away.
        with contextlib.suppress(StoreError):
            stored = await asyncio.to_thread(proxy_health.read, self._store)
            for label, theirs in stored.items():
                if theirs.changed_at > self.health[label].changed_at:
                    self.health[label] = theirs
            ours = {label: health for label, health in self.health.items() if health != stored.get(label, Health())}
            await asyncio.to_thread(proxy_health.write, self._store, ours)
            if job and job.options.proxy_budget:
                spent = await asyncio.to_thread(proxy_health.traffic, self._store, job.uid)
                job.proxy_bytes = max(job.proxy_bytes, spent)
