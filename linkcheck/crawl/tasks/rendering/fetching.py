"""Fetching for a page in the browser, by the same rules and at the same pace as any link."""

import asyncio
import re

from linkcheck.core import urls
from linkcheck.core.crawling import screening
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.verdicts import rendering, sign_in
from linkcheck.crawl.frontier.client import FrontierClient
from linkcheck.crawl.frontier.side_requests import SideRequest
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks import side_fetching
from linkcheck.crawl.tasks.links import admission

ALLOWED_READERS = "access-control-allow-origin"
# The headers that are left to our own client.
_OURS = re.compile(r"host|cookie|user-agent|accept-encoding|connection|content-length|range|(?:proxy-|sec-ch-|:).*")


class Fetcher:
    """Fetches for one page."""

    def __init__(self, visit: Visit, frontier: FrontierClient) -> None:
        self._visit, self._frontier = visit, frontier
        self.is_signed_in = visit.is_signed_in

    async def document(self) -> Reply:
        url, task = urls.split_fragment(self._visit.url)[0], self._visit.task
        request = self._new_request(url)
        request.task.cookies, request.task.tls, request.task.issuer = task.cookies, task.tls, task.issuer
        request.task.http_mode, request.task.direct = task.http_mode, task.direct
        return await side_fetching.fetch(self._frontier, request)

    async def script(self, url: str, headers: dict[str, str]) -> Reply:
        """Fetches a script once for all pages with the same rights and origin, since a CDN's answer may depend on
        the origin."""
        visit = self._visit
        key, scripts = f"{self.is_signed_in} {visit.task.private} {headers.get('origin')} {url}", visit.job.scripts
        fetching = scripts.get(key)
        if fetching is None or (fetching.done() and not _is_worth_keeping(fetching)):
            fetching = scripts[key] = asyncio.ensure_future(self.fetch("GET", url, headers, b"", is_script=True))
        return await asyncio.shield(fetching)

    async def fetch(
        self, method: str, url: str, headers: dict[str, str], body: bytes, is_script: bool = False
    ) -> Reply:
        if screened := screening.screen(url, self._visit.job.spec.ignore):
            return Reply(evidence=screened.detail.rstrip("."))
        request = self._new_request(self._with_password(urls.normalise(url)))
        request.method, request.body = method, body
        request.headers = {name: value for name, value in headers.items() if not _OURS.fullmatch(name)}
        # Drop the browser's cookies where credentials must not go: it would send a renewed session to any scheme and
        # port.
        if not self.is_signed_in or self.sends_credentials(url):
            pairs = (pair.strip().partition("=") for pair in headers.get("cookie", "").split(";"))
            request.cookies = {name: value for name, equals, value in pairs if equals}
        reply = await side_fetching.fetch(self._frontier, request)
        return _after_redirects(request, reply, is_script) if reply.status and request.task.hops else reply

    def sends_credentials(self, url: str) -> bool:
        return self.is_signed_in and urls.is_web(url) and admission.is_signed_in(self._visit, url)

    def _with_password(self, url: str) -> str:
        """A password in the page's URL applies to its whole origin, as in a browser."""
        page = self._visit.url
        if not urls.has_userinfo(page) or urls.Location(url).origin != self._visit.location.origin:
            return url
        return "/".join([*page.split("/", 3)[:3], *url.split("/", 3)[3:]])

    def _new_request(self, url: str) -> SideRequest:
        visit = self._visit
        # A failure is not tried again, and the request may go to a private address only if the page may.
        task = Task(Kind.RESOURCE, private=bool(visit.task.private), failures=visit.options.retries)
        # Another site's page must not be able to read the audited one with our credentials.
        return SideRequest(visit.job.uid, url, task, visit.options.max_page_size, sends_credentials=self.is_signed_in)


def _after_redirects(request: SideRequest, reply: Reply, is_script: bool) -> Reply:
    """The browser gets the last reply as if it were the first URL's, so the checks that it makes on redirects are
    made here."""
    asked, final = (urls.without_userinfo(url) for url in (request.url, request.task.url or request.url))
    if sign_in.is_demanded(asked, final, None) and reply.media_type == "text/html":
        return Reply(evidence="It redirects to a sign-in page")
    if is_script:
        may_be_a_module = "origin" in request.headers and reply.status == 200 and final != asked
        reply.body = (rendering.stand_in_for_module(reply.body, final) if may_be_a_module else None) or reply.body
    elif urls.Location(final).origin != urls.Location(asked).origin and not reply.headers.get(ALLOWED_READERS):
        return Reply(evidence="It redirects to a site that lets no other read it")
    return reply


def _is_worth_keeping(fetched: "asyncio.Future[Reply]") -> bool:
    reply = None if fetched.cancelled() or fetched.exception() else fetched.result()
    return reply is not None and reply.status in (200, 404)
