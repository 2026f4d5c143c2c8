"""Scrapy's scheduler. It takes tasks from the frontier in Redis, which also does the deduplication."""

import asyncio
import logging
import time
from typing import Any

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from linkcheck.core import urls
from linkcheck.crawl.downloader import SlotlessDownloader
from linkcheck.crawl.extensions.watchdog import guarding
from linkcheck.crawl.frontier.visit import META_KEY, Visit
from linkcheck.crawl.pipeline import EndedVisit, pipeline_of
from linkcheck.crawl.tasks import dispatch
from linkcheck.crawl.worker.node import Component

logger = logging.getLogger(__name__)


class FrontierScheduler(Component, BaseScheduler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # scrapy-redis's setting. Without it, a worker waits for work for ever.
        self._longest_idle = crawler.settings.getfloat("MAX_IDLE_TIME_BEFORE_CLOSE") or float("inf")

    def open(self, spider: Spider) -> None:
        engine = self.crawler.engine

        def wake_engine() -> None:
            # Left alone, the engine would look at an empty scheduler again only after five seconds.
            if engine._slot:
                engine._slot.nextcall.schedule()

        def engine_takes_work() -> bool:
            return not engine._stopping and not engine.paused and not (engine._slot and engine._slot.closing)

        assert engine._slot and isinstance(engine.downloader, SlotlessDownloader)
        self._slot, self._downloader = engine._slot, engine.downloader
        self._spider: Any = spider
        self.node.frontier.start(wake_engine, engine_takes_work)

    def enqueue_request(self, request: Request) -> bool:
        logger.warning("A request that no job holds can't be scheduled; submit its URL instead")
        return False

    def next_request(self) -> Request | None:
        while visit := self.node.frontier.pop():
            if handler := dispatch.handler_for(visit, self.node):
                visit.runner = asyncio.create_task(self._run_without_request(visit, handler))
            elif self.node.has_only_our_components:
                self._slot.add_request(request := self._request(visit))  # so that a stopping engine waits for it
                visit.runner = asyncio.create_task(self._run_directly(visit, request))
            else:
                return self._request(visit)
        return None

    async def _run_directly(self, visit: Visit, request: Request) -> None:
        """Takes the request to the downloader and its reply to the spider. On the engine's way it would pass signals,
        queues and spider middlewares that nothing uses."""
        try:
            with guarding(self.crawler, visit):
                response = await self._downloader.through_ours(request)
                await self._spider._end(visit, response.reply)
        finally:
            self._slot.remove_request(request)

    async def _run_without_request(self, visit: Visit, handler: dispatch.Handler) -> None:
        with guarding(self.crawler, visit):
            pipeline_of(self.crawler).process_item(EndedVisit(visit, await dispatch.run(handler, visit, self.node)))

    def _request(self, visit: Visit) -> Request:
        side = visit.side_request
        return Request(
            urls.without_userinfo(visit.url),
            self._spider._on_response,
            side.method if side else "HEAD" if visit.uses_head else "GET",
            side.headers if side else None,
            side.body if side else None,
            side.cookies if side else None,
            # The last key makes Scrapy's redirect and error middlewares, if a user turns them on, leave those to us.
            meta={META_KEY: visit, "verbatim_url": True, "handle_httpstatus_all": True},
            errback=self._spider._on_no_response,
            dont_filter=True,
        )

    def has_pending_requests(self) -> bool:
        frontier = self.node.frontier
        if self.node.only_job:
            return not frontier.job_is_over
        return frontier.holds_leases or time.monotonic() - frontier.last_lease_at < self._longest_idle
