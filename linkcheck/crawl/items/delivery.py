"""Hands results to the user's pipelines and feeds, as items.

They are read back from Redis. So each comes once, an audit's have their referrers, and those that another worker
checked or that needed no request come too.
"""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice

from cachetools import LRUCache
from scrapy.crawler import Crawler

from linkcheck.core.model.errors import JobNotFoundError
from linkcheck.core.model.jobs import JobState
from linkcheck.core.model.results import Result
from linkcheck.crawl.worker import components
from linkcheck.crawl.worker.node import WorkerNode, node_of
from linkcheck.jobs.assessment import stored_source
from linkcheck.jobs.assessment.assessment import Assessment
from linkcheck.store import mailboxes, results
from linkcheck.store.connection import StoreError
from linkcheck.store.jobs import Job, UnreadableJobError, decode_spec

logger = logging.getLogger(__name__)

_POLL = 0.25
_BATCH = 200


class Delivery:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler, node = crawler, node_of(crawler)
        self._job = node.only_job
        self._source: _WholeJob | _SharedWithOthers | None = None
        if node.only_job and node.owns_job:
            self._source = _WholeJob(node.only_job)
        elif components.has_consumers(crawler.settings):
            self._source = _SharedWithOthers(node)
        self._is_ending = asyncio.Event()
        self._running = asyncio.ensure_future(self._run())

    async def finish(self) -> None:
        self._is_ending.set()
        await self._running
        if isinstance(self._source, _WholeJob) and self._job:
            with suppress(StoreError, JobNotFoundError):
                for verdict, count in self._job.status().counts.items():
                    self._crawler.stats.set_value(f"linkcheck/verdict/{verdict}", count)

    async def _run(self) -> None:
        while self._source:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_ending.wait(), _POLL)
            is_last = self._is_ending.is_set()
            try:
                while batch := await asyncio.to_thread(self._source.take, is_last):
                    for result in batch:
                        await self._hand_over(result)
            except (StoreError, JobNotFoundError) as error:
                if is_last:
                    logger.error("The last results did not reach the pipelines: %s", error)
            if is_last:
                return

    async def _hand_over(self, result: Result) -> None:
        scraper = self._crawler.engine.scraper
        await scraper.start_itemproc_async(result.to_dict(), response=None)
        # Scrapy waits for this item before it closes, but looks again only after a response, and none may come.
        if scraper.slot and scraper.slot.closing and not scraper.slot.closing.called:
            scraper._check_if_closing()


class _WholeJob:
    """For a crawl that was started with its own input: all its results, in the order of that input."""

    def __init__(self, job: Job) -> None:
        self._job, self._has_final_step = job, job.spec().has_final_step
        self._assessment = Assessment(stored_source.of(job))
        self._taken = 0
        self._next: list[str] = []
        self._rest: Iterator[str] = iter(())

    def take(self, is_last: bool) -> list[Result]:
        """The next results that are ready. On the last call, URLs without a result come too, as `not_checked`."""
        if self._has_final_step and not is_last:
            return []  # referrers, fragments and moves are known only at the end
        rest, self._rest = self._rest, iter(())  # if Redis fails below, the next call makes a new iterator
        self._next = self._next or list(islice(rest, _BATCH))
        if not self._next:
            rest = islice(chain.from_iterable(results.url_batches(self._job)), self._taken, None)
            self._next = list(islice(rest, _BATCH))
        self._rest = rest
        known = results.findings(self._job, self._next)
        ready = len(known) if is_last or None not in known else known.index(None)
        found = [self._assessment.marked(each) for each in self._assessment.source.look_up(self._next[:ready]) if each]
        self._next, self._taken = self._next[ready:], self._taken + ready
        return found


class _SharedWithOthers:
    """For a worker among others: each result goes to one of those that have pipelines or feeds, at least once."""

    def __init__(self, node: WorkerNode) -> None:
        self._store, self._only_job, self._node = node.store, node.only_job, node.name
        self._looked_at = node.store.now()
        self._assessments = LRUCache[str, Assessment](16)
        self._open = {node.only_job.uid: node.only_job} if node.only_job else {}

    def take(self, is_last: bool) -> list[Result]:
        if self._only_job is None:
            now = self._store.now()
            self._open |= {
                uid: Job(self._store, uid, uid) for uid in mailboxes.jobs_since(self._store, self._looked_at)
            }
            self._looked_at = now
        for job in list(self._open.values()):
            try:
                if found := self._take_from(job):
                    return found
            except (JobNotFoundError, UnreadableJobError):
                del self._open[job.uid]
        return []

    def _take_from(self, job: Job) -> list[Result]:
        status = job.status()
        if status.state is not JobState.DONE and _has_final_step(job):
            places = range(0)
        else:
            places = mailboxes.take_results(job, self._node, _BATCH, status.finished)
        if not places:
            if status.is_over and job is not self._only_job:
                del self._open[job.uid]
            return []
        if (assessment := self._assessments.get(job.uid)) is None:
            assessment = self._assessments[job.uid] = Assessment(stored_source.of(job))
        return [*map(assessment.marked, stored_source.of(job).after(places.start, len(places))[0])]


@lru_cache(maxsize=256)
def _has_final_step(job: Job) -> bool:
    """Cached, since it parses all options, and each open job is polled several times a second."""
    return decode_spec(job.stored_spec(), job.store.vault, with_options=True).has_final_step
