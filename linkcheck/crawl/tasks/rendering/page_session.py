"""One page in a tab: its requests are answered until it has settled, and then it is read."""

from __future__ import annotations

import asyncio
import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from linkcheck.core import urls
from linkcheck.core.model.reply import Reply
from linkcheck.core.verdicts import rendering
from linkcheck.core.verdicts.rendering import Losses
from linkcheck.crawl.browser import cookies
from linkcheck.crawl.browser.chromium import Tab
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.links import admission
from linkcheck.crawl.tasks.rendering.fetching import ALLOWED_READERS, Fetcher

if TYPE_CHECKING:
    from playwright.async_api import Request, Route

_MOST_REQUESTS = 400
_SPINS_AFTER = 6.0  # seconds without a response, after which the page is taken to be in an endless loop
_ENOUGH_TEXT = 300  # characters; with less, a timer that is still running may bring the rest
_RESTLESS_FOR, _TIMERS_FOR = 1.5, 5.5  # seconds after its last new request, for which a page may go on changing
_NOT_PASSED_ON = ("content-encoding", "content-length", "transfer-encoding", "refresh", "link", "alt-svc", "location")


class PageFailedError(Exception):
    """Its message says why the browser has nothing to show."""


@dataclass
class RenderedPage:
    """Either the page has navigated to `onward`, or `html` is what it shows at `url`."""

    url: str = ""
    html: str = ""
    onward: str = ""
    screenshot: bytes = b""


class PageSession:
    def __init__(self, visit: Visit, url: str, document: Reply, fetcher: Fetcher) -> None:
        self._visit, self._url, self._document, self._fetcher = visit, url, document, fetcher
        self.losses = Losses(url)
        self._answers: dict[tuple[str, str, bytes], asyncio.Future[Reply]] = {}
        self._asked_at = time.monotonic()
        self._has_loaded = False
        self._onward = ""

    async def look(self, tab: Tab) -> RenderedPage:
        page = tab.page
        tab.on_request = lambda route: self._answer(route, is_main=route.request.frame == page.main_frame)
        self._context = page.context
        try:
            await cookies.hand_over(self._document.cookies, self._context)
            await page.goto(self._url, wait_until="commit", timeout=0)
            await self._settle(tab)
            if self._onward:
                return RenderedPage(onward=self._onward)
            shown = await self._call(tab, f"read({self._visit.options.max_page_size})")
            screenshot = await page.screenshot(timeout=10_000) if self._visit.job.spec.trace else b""
            return RenderedPage(shown["url"], shown["html"], screenshot=screenshot)
        finally:
            for answer in self._answers.values():
                answer.cancel()

    async def _settle(self, tab: Tab) -> None:
        while not self._onward:
            if open_ones := [answer for answer in self._answers.values() if not answer.done()]:
                # The timeout is for long polling, which would hold up the page for ever.
                await asyncio.wait(open_ones, timeout=self._visit.options.timeout + 1)
                self._asked_at = time.monotonic()
                continue
            asked, state = len(self._answers), await self._call(tab, "quiet()")
            waited = time.monotonic() - self._asked_at
            is_sparse = state["length"] < _ENOUGH_TEXT
            # On a busy machine, a page that is still blank may not even have got to ask for its content.
            is_at_work = state["isBusy"] or state["hasTimers"] or not state["length"]
            may_bring_more = is_at_work and is_sparse and waited < _TIMERS_FOR
            if len(self._answers) == asked and not may_bring_more and (not state["isBusy"] or waited > _RESTLESS_FOR):
                return

    async def _call(self, tab: Tab, call: str) -> Any:
        calling = asyncio.ensure_future(tab.page.evaluate(f"__linkcheck.{call}"))
        calling.add_done_callback(lambda done: done.cancelled() or done.exception())
        while not (await asyncio.wait([calling], timeout=_SPINS_AFTER))[0]:
            # A synchronous request blocks the page too, and is no endless loop.
            if all(answer.done() for answer in self._answers.values()):
                raise PageFailedError("Its scripts never pause")
        if self._onward:
            return {"isBusy": False, "hasTimers": False, "length": 0, "url": "", "html": ""}
        return calling.result()

    async def _answer(self, route: Route, is_main: bool) -> None:
        request = route.request
        if request.is_navigation_request():
            await self._navigate(route, is_main)
        elif request.resource_type == "stylesheet":
            await route.fulfill(content_type="text/css", body="")  # apps wait for theirs, but it is not needed
        elif (reply := await self._reply_to(request)).status:
            await _fulfil(route, reply)
        else:
            await route.abort()

    async def _navigate(self, route: Route, is_main: bool) -> None:
        request = route.request
        if is_main and not self._has_loaded:
            self._has_loaded = True
            await _fulfil(route, self._document)
            return
        is_elsewhere = urls.split_fragment(request.url)[0] != urls.split_fragment(self._url)[0]
        if is_main and is_elsewhere and request.method == "GET" and urls.is_web(request.url):
            self._onward = self._onward or request.url
        await route.fulfill(status=204)  # the browser stays where it is

    async def _reply_to(self, request: Request) -> Reply:
        method, url, kind, visit = request.method, request.url, request.resource_type, self._visit
        is_signed_in, sends_credentials = self._fetcher.is_signed_in, self._fetcher.sends_credentials(url)
        meant = rendering.meant_method(method, request.headers)
        is_allowed = admission.may_act(visit, url)
        refusal = rendering.refusal(meant, url, kind, is_signed_in, sends_credentials, is_allowed)
        # A page that polls gets its first answer again.
        asked = url if kind == "script" else rendering.without_cache_buster(url, time.time())
        key = (method, asked if len(self._answers) < _MOST_REQUESTS else "", request.post_data_buffer or b"")
        if refusal or not key[1]:
            reply = Reply(evidence=refusal or "the page asks for too much")
            self._note(request, reply)
            return reply
        if key not in self._answers:
            self._answers[key] = asyncio.ensure_future(self._fetch(request))
        return await asyncio.shield(self._answers[key])

    async def _fetch(self, request: Request) -> Reply:
        if request.resource_type == "script":
            reply = await self._fetcher.script(request.url, request.headers)
        else:
            body = request.post_data_buffer or b""
            reply = await self._fetcher.fetch(request.method, request.url, await request.all_headers(), body)
            await cookies.hand_over(reply.cookies, self._context)
            if reply.status == 200 and rendering.is_a_missing_file(request.url, reply.body, self._document.body):
                reply.status, reply.evidence = 404, "It is answered with the app's page, and so counts as 404"
        self._note(request, reply)
        return reply

    def _note(self, request: Request, reply: Reply) -> None:
        status = 0 if reply.truncated or reply.flaw or (reply.trouble and reply.status < 400) else reply.status
        why = reply.evidence
        if request.resource_type == "script" and status == 200 and _is_a_page(reply):
            status, why = 0, "It is answered with a page"  # an app's server answers so for a script that is gone
        self.losses.note(request.method, request.url, request.resource_type, status, why)
        self._visit.note(f"The browser asks for {request.method} {request.url[:300]}: {why}")


def _is_a_page(reply: Reply) -> bool:
    return reply.media_type == "text/html" and reply.body[:500].lstrip().startswith(b"<")


async def _fulfil(route: Route, reply: Reply) -> None:
    headers = {name: value for name, value in reply.headers.items() if name not in _NOT_PASSED_ON}
    headers.setdefault(ALLOWED_READERS, "https://nobody.invalid")  # or Playwright would let every page read it
    await route.fulfill(status=reply.status, headers=headers, body=reply.body)
