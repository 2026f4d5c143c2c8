"""The spider: `scrapy crawl linkcheck -a urls=FILE_OR_URL`, `-a site=URL`, or with neither, a worker."""

import inspect
from collections.abc import AsyncIterator
from functools import cached_property
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.utils.misc import arg_to_iter
from scrapy_redis import connection
from twisted.python.failure import Failure

from linkcheck.core.model.outcome import AwaitFact, Done
from linkcheck.core.model.reply import Reply
from linkcheck.crawl.downloader import NoFinalResponse
from linkcheck.crawl.extensions.watchdog import guarding
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.pipeline import EndedVisit, pipeline_of
from linkcheck.crawl.responses import ReplyResponse
from linkcheck.crawl.tasks import ending
from linkcheck.crawl.tasks.links import following
from linkcheck.crawl.worker import components, spider_arguments
from linkcheck.crawl.worker.node import WorkerNode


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
        spider.node = node or spider_arguments.start(spider, arguments, has_own_start=cls._has_own_start())
        spider_arguments.share_connection(crawler.settings, spider.node)
        return spider

    @classmethod
    def _has_own_start(cls) -> bool:
        return cls.start is not LinkCheckSpider.start or "start_requests" in vars(cls)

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

    async def _on_response(self, response: ReplyResponse) -> list[Any]:
        """The callback, for the last response of a link. It returns the items of the user's `parse`."""
        assert response.request is not None
        visit, items = Visit.of(response.request), []
        with guarding(self.crawler, visit):
            outcome = await ending.outcome_of(visit, response.reply)
            if type(self).parse is not LinkCheckSpider.parse and isinstance(outcome, Done | AwaitFact):
                output = await self._output_of_parse(response)
                following.add_as_listed(visit, (each.url for each in output if isinstance(each, Request)))
                items = [each for each in output if not isinstance(each, Request)]
            pipeline_of(self.crawler).process_item(EndedVisit(visit, outcome, response.reply))
        return items

    async def _on_no_response(self, failure: Failure) -> None:
        """The errback, for every other end of a request."""
        visit, error = Visit.of(failure.request), failure.value  # type: ignore[attr-defined]
        with guarding(self.crawler, visit):
            if not isinstance(error, NoFinalResponse):  # a user's spider middleware has raised it
                failure.raiseException()
            # Twisted's frames refer back to the error, and that cycle would keep the reply's body in memory.
            error.__traceback__ = failure.tb = None
            await self._end(visit, error.reply)

    async def _end(self, visit: Visit, reply: Reply) -> None:
        pipeline_of(self.crawler).process_item(EndedVisit(visit, await ending.outcome_of(visit, reply), reply))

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
