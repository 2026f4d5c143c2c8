"""Scrapy's downloader without its per-host slots, since the frontier hands out only what may start at once.

It runs the middlewares in three groups:

    ours -> the user's -> our AddressMiddleware -> download handler

So the user's see every request as it is about to be sent and every response as it came, whatever their priority, and
ours judge what the user's have made of it.
"""

import asyncio
from functools import cached_property
from types import CoroutineType
from typing import Any, cast

from scrapy import Request, Spider, signals
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.misc import load_object
from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

from linkcheck.core.model.outcome import Done
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind
from linkcheck.core.verdicts import statuses
from linkcheck.crawl import settings
from linkcheck.crawl.extensions.throttle import SharedAutoThrottle
from linkcheck.crawl.extensions.watchdog import guarding
from linkcheck.crawl.frontier.visit import META_KEY, Visit
from linkcheck.crawl.http.transfer import header_text
from linkcheck.crawl.middlewares.address import AddressMiddleware
from linkcheck.crawl.middlewares.base import VisitMiddleware
from linkcheck.crawl.responses import NoReplyError, ReplyResponse, empty_response, with_reply

_MOST_REPLACEMENTS = 20  # of one request by the user's middlewares


class NoFinalResponse(IgnoreRequest):
    """Sends a visit to the spider's errback, since the user's spider middlewares and `parse` must see only the last
    response of each link: not a failure, a redirect, a reply that is tried again, or one to a helper task."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class _NotSent(BaseException):
    """AddressMiddleware has ended the visit. It is no Exception, so that it skips the user's `process_exception`."""


class SlotlessDownloader(Downloader):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        built = self.middleware.middlewares
        order = [load_object(path) for path in settings.DOWNLOADER_MIDDLEWARES]
        ours = [each for kind in order for each in built if isinstance(each, kind)]
        self._address = next((each for each in ours if isinstance(each, AddressMiddleware)), AddressMiddleware(crawler))
        chain = [each for each in ours if each is not self._address]
        self._request_steps = [each.process_request for each in chain if hasattr(each, "process_request")]
        self._response_steps = [each.process_response for each in chain[::-1] if hasattr(each, "process_response")]
        users = [each for each in built if not isinstance(each, VisitMiddleware)]
        self._users = DownloaderMiddlewareManager(*users, crawler=crawler)
        handlers = crawler.settings.getdict("DOWNLOAD_HANDLERS")
        self._has_users_parts = bool(users or handlers.get("http") or handlers.get("https"))

    @cached_property
    def _curl(self) -> Any:
        return self.handlers._get_handler("https")

    @cached_property
    def _throttle(self) -> Any:
        return self.crawler.get_extension(SharedAutoThrottle)

    def needs_backout(self) -> bool:
        return False

    def fetch(self, request: Request, spider: Spider | None = None) -> Deferred[Any]:
        if META_KEY in request.meta:
            return deferred_from_coro(self._for_the_engine(request))
        return deferred_from_coro(self._users.download_async(self.handlers.download_request_async, request))

    async def _for_the_engine(self, request: Request) -> Response | Failure:
        visit, reply = Visit.of(request), Reply()
        self.active.add(request)
        try:
            with guarding(self.crawler, visit):
                response = await self.through_ours(request)
                reply, is_last = response.reply, visit.outcome is None or isinstance(visit.outcome, Done)
                if reply.status and is_last and visit.task.kind is Kind.LINK:
                    return _as_response_to(request, response)
        finally:
            self.active.remove(request)
        return Failure(NoFinalResponse(reply))  # type: ignore[no-untyped-call]

    async def through_ours(self, request: Request) -> ReplyResponse:
        """Ours return no Request and handle no exception, so this needs none of the checks in Scrapy's manager."""
        response: Any = None
        for step in self._request_steps:
            result = step(request)
            response = await result if isinstance(result, CoroutineType) else result
            if response:
                break
        response = response or await self._below_ours(request)
        for step in self._response_steps:
            if isinstance(waiting := step(request, response), CoroutineType):
                await waiting
        return cast(ReplyResponse, response)

    async def _below_ours(self, request: Request) -> Response:
        try:
            return await (self._through_users(request) if self._has_users_parts else self._send(request))
        except NoReplyError as error:
            return error.response
        except _NotSent:
            return empty_response(Reply())
        except IgnoreRequest:
            visit = Visit.of(request)
            visit.end(visit.done("excluded", "A downloader middleware ignores it."))
            return empty_response(Reply())

    async def _through_users(self, request: Request) -> Response:
        visit = Visit.of(request)
        downloads: list[Response] = []

        async def send(outgoing: Request) -> Response:
            try:
                downloads.append(await self._send(outgoing))
            except NoReplyError as error:
                downloads.append(error.response)
                raise
            return downloads[-1]

        for _ in range(_MOST_REPLACEMENTS):
            result = await self._users.download_async(send, request)
            if isinstance(result, Response):
                return _with_users_changes(visit, result, downloads[-1] if downloads else None)
            if downloads:  # the user's middleware is retrying, which must keep to the host's rate too
                visit.task.attempts += 1
                visit.restart_deadline()
                rate = visit.host_settings.rate
                await asyncio.sleep(max(visit.host.pace.delay, 1 / rate if rate else 0.0))
            request = result
            downloads.clear()
            request.meta[META_KEY] = visit
            if visit.proxy:
                request.meta.setdefault("proxy", visit.proxy)
        raise RuntimeError(f"the downloader middlewares have replaced the request {_MOST_REPLACEMENTS} times")

    async def _send(self, request: Request) -> Response:
        if await self._address.process_request(request):
            raise _NotSent
        if self._address.node.has_only_our_components:
            response: Response = await self._curl.download_request(request)
            self._throttle._response_downloaded(response, request, self.crawler.spider)
            return response
        response = await self.handlers.download_request_async(request)
        self.signals.send_catch_log(
            signals.response_downloaded, response=response, request=request, spider=self.crawler.spider
        )
        return response


def _with_users_changes(visit: Visit, response: Response, downloaded: Response | None) -> ReplyResponse:
    """Gives a Response that the user's components have made or changed a reply that agrees with it."""
    ours = downloaded if isinstance(downloaded, ReplyResponse) else empty_response(Reply(cookies=visit.task.cookies))
    reply = ours.reply
    headers = {name.decode("latin-1").lower(): header_text(each[0]) for name, each in response.headers.items() if each}
    if isinstance(response, HtmlResponse) and "content-type" not in headers and response.body is not reply.body:
        headers["content-type"] = f"text/html; charset={response.encoding}"
    if response.body != reply.body:
        reply.truncated, reply.flaw, reply.ask_again_in = False, "", None
    reply.status, reply.headers, reply.body = response.status, headers, response.body
    if not 200 <= reply.status < 1000:
        raise ValueError(f"a Response has the status {reply.status}")
    reply.trouble, reply.evidence = statuses.diagnose(reply, visit.url, visit.options, visit.now())
    return with_reply(response, reply, ours.sent)


def _as_response_to(request: Request, response: Response) -> Response:
    """Where a user's middleware has replaced our request, its meta is kept, but our callbacks must run."""
    if response.request is not None and response.request is not request:
        request.meta.update(response.request.meta)
    response.request = request
    return response
