"""The spider: `scrapy crawl linkcheck -a urls=FILE_OR_URL`, `-a site=URL`, or with neither, a worker."""

from __future__ import annotations

import inspect
import logging
import sys
from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.misc import arg_to_iter
from scrapy_redis import connection
from twisted.python.failure import Failure

from linkcheck.core.model.errors import LinkCheckError, UsageError
from linkcheck.core.model.outcome import Await, Done
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.pipeline import results_of
from linkcheck.crawl.tasks import ending
from linkcheck.crawl.tasks.links import following
from linkcheck.crawl.worker import components, spider_arguments
from linkcheck.crawl.worker.node import WorkerNode

logger = logging.getLogger(__name__)


class LinkCheckSpider(Spider):
    """Checks `start_urls` or the file `urls`, or audits `site`. With none of them, it is a worker.

    A subclass may set these, and may define `parse`. Each can also be given with -a, as can every option.
    """

    name = "linkcheck"
    urls: str | None = None
    site: str | None = None
    redis_key: str | None = None  # as in scrapy-redis: where a worker looks for start URLs
    node: WorkerNode

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        components.install(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, node: WorkerNode | None = None, **arguments: Any) -> Self:
        own = {name: arguments.pop(name) for name in list(arguments) if spider_arguments.is_for_the_spider(cls, name)}
        spider = super().from_crawler(crawler, **own)
        try:
            if node is None:
                spider._refuse_own_start()
            spider.node = node or spider_arguments.from_arguments(spider, arguments)
        except LinkCheckError as error:
            print(f"linkcheck: {error}", file=sys.stderr)
            raise SystemExit(error.exit_status) from None
        spider_arguments.share_connection(crawler.settings, spider.node)
        if node is None:
            crawler.signals.connect(spider._sum_up, signals.spider_closed)
        return spider

    def _refuse_own_start(self) -> None:
        """It would otherwise be taken for a worker, and wait for ever."""
        has_own_start = type(self).start is not LinkCheckSpider.start or "start_requests" in vars(type(self))
        if has_own_start and not (self.start_urls or self.urls or self.site or self.redis_key):
            raise UsageError(
                "the requests of start() can't be checked; set start_urls, urls or site, or for a worker redis_key"
            )

    @cached_property
    def server(self) -> Any:
        """scrapy-redis's own client, as its spiders have one."""
        return connection.get_redis_from_settings(self.settings)

    async def start(self) -> AsyncIterator[Any]:
        """Yields nothing: the seeds are in the frontier before the crawl begins."""
        for nothing in list[Any]():
            yield nothing

    def parse(self, response: Response, **kwargs: Any) -> Any:
        """Gets the last response of each link. Its items go to the pipelines, and its requests' URLs are checked."""

    async def _judge(self, response: Response) -> list[Any]:
        assert response.request is not None
        visit, results = Visit.of(response.request), results_of(self.crawler)
        items = []
        with results.guarding(visit):
            outcome = await ending.outcome_of(visit)
            if type(self).parse is not LinkCheckSpider.parse and isinstance(outcome, Done | Await):
                output = await self._output_of_parse(response)
                following.add_as_listed(visit, (each.url for each in output if isinstance(each, Request)))
                items = [each for each in output if not isinstance(each, Request)]
            results.write(visit, outcome)
        return items

    async def _output_of_parse(self, response: Response) -> list[Any]:
        """A fault in the user's callback is logged, and changes no verdict."""
        try:
            output = self.parse(response)
            if inspect.isasyncgen(output):
                return [each async for each in output]
            return list(arg_to_iter(await output if inspect.isawaitable(output) else output))
        except Exception:
            assert response.request is not None
            self.crawler.engine.scraper.handle_spider_error(Failure(), response.request, response)  # type: ignore[no-untyped-call]
            return []

    def _recover(self, failure: Failure) -> None:
        """Whatever a spider middleware raises, the URL still gets its result."""
        results_of(self.crawler).fail(Visit.of(failure.request), failure.value or RuntimeError())  # type: ignore[attr-defined]

    def _sum_up(self) -> None:
        if job := self.node.only_job:
            spider_arguments.sum_up(job)
