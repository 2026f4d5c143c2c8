"""Fetching for a page in the browser, by the same rules and at the same pace as any link."""

import asyncio
import re

from linkcheck.core import urls
from linkcheck.core.crawling import screening
from linkcheck.core.model.outcome import Redirect, Retry
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.verdicts import rendering, sign_in
from linkcheck.crawl.frontier.browser_requests import Errand
from linkcheck.crawl.frontier.client import FrontierQueue
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.links import admission

ALLOWED_READERS = "access-control-allow-origin"
_MOST_VISITS = 30  # hops and further tries of one request
_LONGEST_WAIT = 20.0
_KEEP_THE_METHOD = (307, 308)
# The headers that are left to our own client.
_OURS = re.compile(r"host|cookie|user-agent|accept-encoding|connection|content-length|range|(?:proxy-|sec-ch-|:).*")


class Fetcher:
    """For one page."""

    def __init__(self, visit: Visit, queue: FrontierQueue) -> None:
        self._visit, self._queue = visit, queue
        self.is_signed_in = visit.is_signed_in

    async def document(self) -> Reply:
        url, task = urls.split_fragment(self._visit.url)[0], self._visit.task
        errand = self._errand(url)
        errand.task.cookies, errand.task.tls, errand.task.issuer = task.cookies, task.tls, task.issuer
        errand.task.dialect, errand.task.direct = task.dialect, task.direct
        return await self._run(errand)

    async def script(self, url: str, headers: dict[str, str]) -> Reply:
        """Once for all of the job's pages that may see the same. A CDN may let only the origin that asked read it."""
        visit = self._visit
        key, scripts = f"{self.is_signed_in} {visit.task.private} {headers.get('origin')} {url}", visit.job.scripts
        fetching = scripts.get(key)
        if fetching is None or (fetching.done() and not _is_worth_keeping(fetching)):
            fetching = scripts.put(key, asyncio.ensure_future(self.fetch("GET", url, headers, b"", is_script=True)))
        return await asyncio.shield(fetching)

    async def fetch(
        self, method: str, url: str, headers: dict[str, str], body: bytes, is_script: bool = False
    ) -> Reply:
        if screened := screening.screen(url, self._visit.job.spec.ignore):
            return Reply(evidence=screened.detail.rstrip("."))
        errand = self._errand(self._with_password(urls.normalise(url)))
        errand.method, errand.body = method, body
        errand.headers = {name: value for name, value in headers.items() if not _OURS.fullmatch(name)}
        # The browser would send a session that the site has renewed to any scheme and port.
        if not self.is_signed_in or self.sends_credentials(url):
            pairs = (pair.strip().partition("=") for pair in headers.get("cookie", "").split(";"))
            errand.cookies = {name: value for name, equals, value in pairs if equals}
        reply = await self._run(errand)
        return _after_redirects(errand, reply, is_script) if reply.status and errand.task.hops else reply

    def sends_credentials(self, url: str) -> bool:
        return self.is_signed_in and urls.is_web(url) and admission.is_signed_in(self._visit, url)

    def _with_password(self, url: str) -> str:
        """One that stands in the page's URL holds for its whole origin, as in a browser."""
        page = self._visit.url
        if not urls.has_userinfo(page) or urls.Location(url).origin != self._visit.location.origin:
            return url
        return "/".join([*page.split("/", 3)[:3], *url.split("/", 3)[3:]])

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
                _redirect(errand, outcome.url, reply.status if reply else 0)
            elif not isinstance(outcome, Retry) or outcome.wait > _LONGEST_WAIT or (reply and errand.method == "POST"):
                return reply or Reply(evidence="Its host is not being asked just now")
            else:
                await asyncio.sleep(outcome.wait)
        return Reply(evidence="It was tried too often")


def _after_redirects(errand: Errand, reply: Reply, is_script: bool) -> Reply:
    """The browser does not learn of redirects, and takes the reply for the first URL's."""
    asked, final = (urls.without_userinfo(url) for url in (errand.url, errand.task.url or errand.url))
    if sign_in.is_demanded(asked, final, None) and reply.media_type == "text/html":
        return Reply(evidence="It redirects to a sign-in page")
    if is_script:
        may_be_a_module = "origin" in errand.headers and reply.status == 200 and final != asked
        reply.body = (rendering.stand_in_for_module(reply.body, final) if may_be_a_module else None) or reply.body
    elif urls.Location(final).origin != urls.Location(asked).origin and not reply.headers.get(ALLOWED_READERS):
        return Reply(evidence="It redirects to a site that lets no other read it")
    return reply


def _redirect(errand: Errand, onward: str, status: int) -> None:
    """What the page sent along was meant for the first URL's origin."""
    stays = urls.Location(onward).origin == urls.Location(errand.url).origin
    if not stays:
        kept = {name: value for name, value in errand.headers.items() if name in ("accept", "origin")}
        errand.headers, errand.cookies = kept, {}
    if not (stays and status in _KEEP_THE_METHOD):
        errand.method, errand.body = "GET", b""
        errand.headers.pop("content-type", None)


def _is_worth_keeping(fetched: "asyncio.Future[Reply]") -> bool:
    reply = None if fetched.cancelled() or fetched.exception() else fetched.result()
    return reply is not None and reply.status in (200, 404)
