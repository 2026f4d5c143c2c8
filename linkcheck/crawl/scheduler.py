"""Scrapy's scheduler, on the leased frontier. Redis deduplicates, so there is no duplicate filter."""

import logging
import time
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from linkcheck.core import urls
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.client import FrontierQueue
from linkcheck.crawl.frontier.visit import META_KEY
from linkcheck.crawl.worker.node import node_of

logger = logging.getLogger(__name__)


class FrontierScheduler(BaseScheduler):
    queue: FrontierQueue

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        # scrapy-redis's setting. Without it, a worker waits for work for ever.
        self._longest_idle = crawler.settings.getfloat("MAX_IDLE_TIME_BEFORE_CLOSE") or float("inf")

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open(self, spider: Spider) -> None:
        engine = self._crawler.engine

        def wake() -> None:
            # Left alone, the engine would look at an empty scheduler again only after five seconds.
            if engine._slot:
                engine._slot.nextcall.schedule()

        def may_claim() -> bool:
            return not engine._stopping and not engine.paused and not (engine._slot and engine._slot.closing)

        self._spider: Any = spider
        self.queue = FrontierQueue(node_of(self._crawler), wake, may_claim)

    def enqueue_request(self, request: Request) -> bool:
        """A visit that comes back here has been settled, and Redis knows what is next for it."""
        if META_KEY not in request.meta:
            logger.warning("A request that no job holds can't be scheduled; submit its URL instead")
        return META_KEY in request.meta

    def next_request(self) -> Request | None:
        visit = self.queue.pop()
        if visit is None:
            return None
        errand = visit.errand
        return Request(
            "data:,closing" if visit.task.kind is Kind.CLOSING else urls.without_userinfo(visit.url),
            self._spider._judge,
            errand.method if errand else "HEAD" if visit.uses_head else "GET",
            errand.headers if errand else None,
            errand.body if errand else None,
            errand.cookies if errand else None,
            # Scrapy's own middlewares for redirects and errors, where a user names them, then leave those to us.
            meta={META_KEY: visit, "verbatim_url": True, "handle_httpstatus_all": True},
            errback=self._spider._recover,
            dont_filter=True,
        )

    def has_pending_requests(self) -> bool:
        if node_of(self._crawler).only_job:
            return not self.queue.job_is_over
        return len(self.queue) > 0 or time.monotonic() - self.queue.last_claim_at < self._longest_idle


def queue_of(crawler: Crawler) -> FrontierQueue:
    scheduler = crawler.engine.scheduler
    assert isinstance(scheduler, FrontierScheduler)
    return scheduler.queue
