"""Makes sure that every visit ends. One that raises an error, or takes too long, gets the verdict `unknown`."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from scrapy import signals
from scrapy.crawler import Crawler

from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.pipeline import EndedVisit, pipeline_of
from linkcheck.crawl.tasks import ending
from linkcheck.crawl.worker.node import Component, node_of

_TICK = 1.0


@contextmanager
def guarding(crawler: Crawler, visit: Visit) -> Iterator[None]:
    """Fails the visit if the block raises anything, and lets the watchdog cancel the block."""
    visit.runner = asyncio.current_task()
    try:
        yield
    except (KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        _fail(crawler, visit, error)
    finally:
        visit.runner = None


def _fail(crawler: Crawler, visit: Visit, error: BaseException) -> None:
    if node_of(crawler).frontier.is_open(visit):
        pipeline_of(crawler).process_item(EndedVisit(visit, ending.after_fault(visit, error)))


class Watchdog(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._stop, signals.spider_closed)

    def _start(self) -> None:
        self._watching = asyncio.ensure_future(self._watch())

    def _stop(self) -> None:
        self._watching.cancel()

    async def _watch(self) -> None:
        """Counts ticks and not clock time, so that no visit is failed because the whole process was suspended."""
        while True:
            await asyncio.sleep(_TICK)
            for visit in self.node.frontier.under_way():
                visit.seconds_left -= _TICK
                if visit.seconds_left <= 0 and not (visit.runner and visit.runner.cancel()):
                    _fail(self.crawler, visit, TimeoutError())
