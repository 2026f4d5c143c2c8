"""Scrapy's downloader without its slots, since the frontier hands out only what may start at once.

A request passes linkcheck's middlewares, then all of the user's, and then the address rule:

    ours -> the user's -> address rule -> handler

So the user's see every request as it is about to be sent and every response as it came, whatever their priority, and
ours judge what the user's have made of it.
"""

import asyncio
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.misc import load_object
from twisted.internet.defer import Deferred

from linkcheck.core.model.outcome import Done
from linkcheck.core.model.task import Kind
from linkcheck.crawl import download_handler, settings
from linkcheck.crawl.download_handler import NoReplyError
from linkcheck.crawl.frontier.visit import META_KEY, Visit
from linkcheck.crawl.middlewares.address import AddressMiddleware
from linkcheck.crawl.middlewares.base import NO_RESPONSE, VisitMiddleware
from linkcheck.crawl.pipeline import results_of
from linkcheck.crawl.tasks import ending

_MOST_ROUNDS = 20  # of requests that the user's middlewares put in a visit's place


class _Ended(BaseException):
    """Leaves the user's middlewares without a stop, once the address rule has ended the visit."""


class SlotlessDownloader(Downloader):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        built = self.middleware.middlewares
        order = [load_object(path) for path in settings.DOWNLOADER_MIDDLEWARES]
        ours = [each for kind in order for each in built if isinstance(each, kind)]
        self._address = next((each for each in ours if isinstance(each, AddressMiddleware)), AddressMiddleware(crawler))
        self._ours = DownloaderMiddlewareManager(*(each for each in ours if each is not self._address), crawler=crawler)
        theirs = [each for each in built if not isinstance(each, VisitMiddleware)]
        self._theirs = DownloaderMiddlewareManager(*theirs, crawler=crawler)
        self._has_own_handlers = not any(
            crawler.settings.getdict("DOWNLOAD_HANDLERS").get(s) for s in ("http", "https")
        )

    def needs_backout(self) -> bool:
        return False

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Any]:
        if META_KEY in request.meta:
            return deferred_from_coro(self._visit(request))
        return deferred_from_coro(self._theirs.download_async(self.handlers.download_request_async, request))

    async def _visit(self, request: Request) -> Request | Response:
        """Returns a link's last response, for the spider to judge. Any other visit is settled here."""
        visit, results = Visit.of(request), results_of(self.crawler)
        self.active.add(request)
        try:
            with results.guarding(visit):
                response = await self._ours.download_async(self._through_theirs, request)
                is_last = visit.outcome is None or isinstance(visit.outcome, Done)
                if (
                    isinstance(response, Response)
                    and response is not NO_RESPONSE
                    and is_last
                    and visit.task.kind is Kind.LINK
                ):
                    response.request = _keeping_meta(request, response)
                    return response
                results.write(visit, await ending.outcome_of(visit))
        finally:
            self.active.remove(request)
        return request

    async def _through_theirs(self, request: Request) -> Response:
        visit = Visit.of(request)
        try:
            if self._has_own_handlers and not self._theirs.middlewares:
                return await self._send(request)
            response = await self._until_a_response(visit, request)
        except (NoReplyError, _Ended):
            return NO_RESPONSE
        except IgnoreRequest:
            visit.end(visit.done("excluded", "A downloader middleware ignores it."))
            return NO_RESPONSE
        download_handler.adopt(visit, response)
        return response

    async def _until_a_response(self, visit: Visit, request: Request) -> Response:
        for _ in range(_MOST_ROUNDS):
            result = await self._theirs.download_async(self._send, request)
            if isinstance(result, Response):
                return result
            if visit.reply:  # it has been asked once, and the host's pace holds for the user's retries too
                visit.task.attempts += 1
                rate = visit.host_settings.rate
                visit.restart_deadline()
                await asyncio.sleep(max(visit.host.pace.delay, 1 / rate if rate else 0.0))
            request, visit.reply, visit.wire = result, None, None
            request.meta[META_KEY] = visit
            if visit.proxy:
                request.meta.setdefault("proxy", visit.proxy)
        raise RuntimeError(f"the downloader middlewares have replaced the request {_MOST_ROUNDS} times")

    async def _send(self, request: Request) -> Response:
        if await self._address.process_request(request):
            raise _Ended
        response = await self.handlers.download_request_async(request)
        self.signals.send_catch_log(
            signals.response_downloaded, response=response, request=request, spider=self.crawler.spider
        )
        return response


def _keeping_meta(ours: Request, response: Response) -> Request:
    """The callbacks must be ours, and the spider gets whatever a middleware has put in the meta."""
    if response.request is not None and response.request is not ours:
        ours.meta.update(response.request.meta)
    return ours
