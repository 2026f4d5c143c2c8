"""Writes each visit's outcome to the shared Redis, and hands the job's results to the user's pipelines."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Self

from scrapy.crawler import Crawler
from scrapy.pipelines import ItemPipelineManager

from linkcheck.core.model.outcome import Outcome
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.items.delivery import Delivery
from linkcheck.crawl.scheduler import queue_of
from linkcheck.crawl.tasks import ending
from linkcheck.crawl.worker.node import node_of

_TICK = 1.0


class RedisResultsPipeline:
    """Every visit ends here, once. Items pass the user's pipelines only after Redis has them, so none can be lost."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self) -> None:
        self._queue = queue_of(self._crawler)
        self._browser = node_of(self._crawler).browser
        self._delivery = Delivery(self._crawler)
        self._watchdog = asyncio.ensure_future(self._watch())

    def write(self, visit: Visit, outcome: Outcome) -> None:
        if self._queue.is_open(visit):
            self._queue.settle(visit, outcome)
            for row in visit.effects.rows:
                self._delivery.count(row.verdict)

    @contextmanager
    def guarding(self, visit: Visit) -> Iterator[None]:
        """Any exception in the block, and the end of the visit's time, give it the outcome `unknown`."""
        visit.runner = asyncio.current_task()
        try:
            yield
        except (KeyboardInterrupt, GeneratorExit):
            raise
        except BaseException as error:  # a panic in a Rust library is no Exception
            self.fail(visit, error)
        finally:
            visit.runner = None

    def fail(self, visit: Visit, error: BaseException) -> None:
        if self._queue.is_open(visit):
            self.write(visit, ending.after_fault(visit, error))

    async def _watch(self) -> None:
        """It counts ticks and not the clock, so that time in which the process stood still is held against no visit."""
        while True:
            await asyncio.sleep(_TICK)
            self._queue.forget_idle_jobs()
            if self._browser:
                self._browser.tidy_up()
            for visit in self._queue.under_way():
                visit.seconds_left -= _TICK
                if visit.seconds_left <= 0 and not (visit.runner and visit.runner.cancel()):
                    self.fail(visit, TimeoutError())

    async def finish(self) -> None:
        self._watchdog.cancel()
        await self._queue.leave()
        if self._browser:
            await self._browser.close()
        await self._delivery.finish()


class ResultsFirst(ItemPipelineManager):
    """Scrapy closes all pipelines at once. The user's must stay open until they have had the last results."""

    @cached_property
    def results(self) -> RedisResultsPipeline:
        return next(each for each in self.middlewares if isinstance(each, RedisResultsPipeline))

    async def close_spider_async(self) -> None:
        try:
            await self.results.finish()
        finally:
            await super().close_spider_async()


def results_of(crawler: Crawler) -> RedisResultsPipeline:
    pipelines = crawler.engine.scraper.itemproc
    assert isinstance(pipelines, ResultsFirst)
    return pipelines.results
