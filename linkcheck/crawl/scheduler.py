"""scrapy-redis's scheduler, on the leased frontier. Redis deduplicates, so there is no duplicate filter."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy_redis.scheduler import Scheduler

from linkcheck.crawl.queue import FrontierQueue

if TYPE_CHECKING:
    from linkcheck.crawl.spider import LinkCheckSpider

logger = logging.getLogger(__name__)


class FrontierScheduler(Scheduler):  # type: ignore[misc]
    queue: FrontierQueue

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(server=None, persist=True)
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> FrontierScheduler:
        return cls(crawler)

    def open(self, spider: LinkCheckSpider) -> None:
        engine = self._crawler.engine
        self.spider, self.server = spider, spider.node.store.redis

        def wake() -> None:
            # Left alone, the engine would look at an empty scheduler again only after five seconds.
            if engine._slot:
                engine._slot.nextcall.schedule()

        def may_claim() -> bool:
            return not engine._stopping and not engine.paused and not (engine._slot and engine._slot.closing)

        self.queue = spider.node.queue = FrontierQueue(spider.node, spider, wake, may_claim)

    def close(self, reason: str) -> None:
        """The pipeline has left the frontier already, since a feed export must see the last results."""

    def enqueue_request(self, request: Request) -> bool:
        if "visit" not in request.meta:
            logger.warning("A request that no job holds can't be scheduled; submit its URL instead")
            return False
        self.queue.push(request)
        return True

    def next_request(self) -> Request | None:
        return self.queue.pop()

    def has_pending_requests(self) -> bool:
        return not self.queue.job_is_over
