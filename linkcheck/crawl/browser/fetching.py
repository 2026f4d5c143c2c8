"""Fetching for a page in the browser, by the same rules and at the same pace as any link."""

import asyncio
import re

from linkcheck.core import urls
from linkcheck.core.model.outcome import Redirect, Retry
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.urls import screening
from linkcheck.crawl.frontier.errands import Errand
from linkcheck.crawl.frontier.queue import FrontierQueue
from linkcheck.crawl.visit import Visit

ALLOWED_READERS = "access-control-allow-origin"
_MOST_VISITS = 30  # hops and further tries of one request
_LONGEST_WAIT = 20.0
# The headers that are left to our own client.
_OURS = re.compile(r"host|cookie|user-agent|accept-encoding|connection|content-length|range|(?:proxy-|sec-ch-|:).*")


class Fetcher:
    """For one page."""

    def __init__(self, visit: Visit, queue: FrontierQueue) -> None:
        self._visit, self._queue = visit, queue
        self.is_signed_in = visit.rule.has_secrets or visit.url != urls.without_userinfo(visit.url)

    async def document(self) -> Reply:
        url, task = urls.split_fragment(self._visit.url)[0], self._visit.task
        errand = self._errand(url)
        errand.task.cookies, errand.task.tls, errand.task.issuer = task.cookies, task.tls, task.issuer
        errand.task.dialect, errand.task.direct = task.dialect, task.direct
        return await self._run(errand)

    async def script(self, url: str, headers: dict[str, str]) -> Reply:
        """Once for all of the job's pages that may see the same."""
        visit = self._visit
        key, scripts = f"{self.is_signed_in} {visit.task.private} {url}", visit.job.scripts
        fetching = scripts.get(key)
        if fetching is None or (fetching.done() and not _is_worth_keeping(fetching)):
            fetching = scripts.put(key, asyncio.ensure_future(self.fetch("GET", url, headers, b"", is_script=True)))
        return await asyncio.shield(fetching)

    async def fetch(
        self, method: str, url: str, headers: dict[str, str], body: bytes, is_script: bool = False
    ) -> Reply:
        if screened := screening.screen(url, self._visit.job.spec.ignore):
            return Reply(evidence=screened.detail.rstrip("."))
        errand = self._errand(urls.normalise(url))
        errand.method, errand.body = method, body
        errand.headers = {name: value for name, value in headers.items() if not _OURS.fullmatch(name)}
        pairs = (pair.strip().partition("=") for pair in headers.get("cookie", "").split(";"))
        errand.cookies = {name: value for name, equals, value in pairs if equals}
        reply = await self._run(errand)
        # The browser does not learn of redirects, and so would let the page read any site as if it were its own.
        has_left = urls.Location(errand.task.url or errand.url).origin != urls.Location(errand.url).origin
        if reply.status and has_left and not is_script and not reply.headers.get(ALLOWED_READERS):
            return Reply(evidence="It redirects to a site that lets no other read it")
        return reply

    def _errand(self, url: str) -> Errand:
        visit = self._visit
        # Its failure is not tried again, and may lead to a private address only if the page may.
        task = Task(Kind.RESOURCE, private=bool(visit.task.private), failures=visit.options.retries)
        # Another site's page must not be able to read the audited one with our credentials.
        return Errand(visit.job.uid, url, task, sends_credentials=self.is_signed_in)

    async def _run(self, errand: Errand) -> Reply:
        for _ in range(_MOST_VISITS):
            outcome, reply, errand.task = await self._queue.run(errand)
            if isinstance(outcome, Redirect):
                # What the page sent along was meant for the first URL.
                errand.method, errand.body, errand.cookies = "GET", b"", {}
                errand.headers = {"accept": errand.headers.get("accept", "*/*")}
            elif not isinstance(outcome, Retry) or outcome.wait > _LONGEST_WAIT or (reply and errand.method == "POST"):
                return reply or Reply(evidence="Its host is not being asked just now")
            else:
                await asyncio.sleep(outcome.wait)
        return Reply(evidence="It was tried too often")


def _is_worth_keeping(fetched: "asyncio.Future[Reply]") -> bool:
    reply = None if fetched.cancelled() or fetched.exception() else fetched.result()
    return reply is not None and reply.status in (200, 404)
