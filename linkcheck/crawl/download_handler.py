"""The download handler. It sends a Request with libcurl (`http/`), and returns a `ReplyResponse`."""

from functools import cached_property, partial
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import default_settings
from scrapy.utils.misc import build_from_crawler, load_object

from linkcheck.core import urls
from linkcheck.core.crawling import robots, sitemaps
from linkcheck.core.documents import embedding, registry
from linkcheck.core.hosts import retry_decision
from linkcheck.core.model.reply import PAGE_TYPES, Reply
from linkcheck.core.model.task import HttpMode, Kind
from linkcheck.crawl.frontier.visit import META_KEY, Visit
from linkcheck.crawl.http.request import HttpRequest
from linkcheck.crawl.http.transfer import is_worth_draining
from linkcheck.crawl.responses import NoReplyError, ReplyResponse, reply_class, with_reply
from linkcheck.crawl.worker.node import Component

_ERROR_PAGE = 65_536  # bytes; enough to recognise a bot wall
_LISTED_PAGE = 1_000_000  # enough to judge a page whose links and anchors are not needed
_HELPERS = {Kind.ROBOTS: robots.MAX_SIZE, Kind.SITEMAP: sitemaps.MAX_SIZE, Kind.ISSUER: 100_000, Kind.ARCHIVE: 100_000}


class CurlDownloadHandler(Component):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        headers = crawler.settings.getdict("DEFAULT_REQUEST_HEADERS")
        self._headers = {name.title(): str(value) for name, value in headers.items() if value is not None}

    @cached_property
    def _scrapys_own(self) -> Any:
        return build_from_crawler(load_object(default_settings.DOWNLOAD_HANDLERS_BASE["https"]), self.crawler)

    async def download_request(self, request: Request) -> Response:
        if META_KEY not in request.meta:  # a user's component fetches something for itself
            response: Response = await self._scrapys_own.download_request(request)
            return response
        visit = Visit.of(request)
        sent = self._outgoing(request, visit)
        visit.has_sent_credentials = sent.has_credentials
        visit.task.was_signed_in |= visit.has_sent_credentials
        transfer = await self.node.http.fetch(sent)
        reply = transfer.reply
        if not reply.status:
            raise NoReplyError(reply, sent)
        if self.node.has_only_our_components:  # which read only the reply
            return with_reply(ReplyResponse(request.url, reply.status), reply, sent)
        request.meta["download_latency"] = reply.latency
        headers: dict[bytes, list[bytes]] = {}
        for name, value in transfer.header_lines:
            headers.setdefault(name.title(), []).append(value)
        headers.pop(b"Content-Encoding", None)  # the body has been decoded
        is_html = reply.media_type == "text/html"
        kind = HtmlResponse if is_html else responsetypes.from_args(Headers(headers), body=reply.body)
        response = reply_class(kind)(
            request.url, status=reply.status, headers=headers, body=reply.body, request=request
        )
        return with_reply(response, reply, sent)

    async def close(self) -> None:
        await self.node.http.close()
        if "_scrapys_own" in vars(self):
            await self._scrapys_own.close()

    def _outgoing(self, request: Request, visit: Visit) -> HttpRequest:
        task, meta = visit.task, request.meta
        url, location = destination(request, visit)
        outgoing = HttpRequest(
            url,
            location,
            visit.options,
            partial(body_limit, visit),
            timeout=meta.get("download_timeout") or retry_decision.timeout_for(task, visit.options),
            method=request.method,
            headers=self._headers | {"User-Agent": visit.host_settings.user_agent},
            body=request.body,
            jar=task.cookies,
            addresses=visit.addresses,
            may_be_private=bool(task.private),
            proxy=meta.get("proxy") or "",
            exit=visit.host.exit if visit.proxy else 0,
            tls=task.tls,
            issuer=task.issuer,
            http_mode=task.http_mode,
            is_the_last=_is_the_last_for_its_host(visit),
        )
        outgoing.headers |= embedding.headers(task.expects, task.referrer, location)
        if task.http_mode is HttpMode.USUAL and visit.job.http1_origins.get(location.origin):
            outgoing.http_mode = HttpMode.HTTP1
        is_own_origin = location.origin == visit.location.origin
        if request.headers:
            given = {str(name).title(): value for name, value in request.headers.to_unicode_dict().items()}
            outgoing.proxy_headers = {name: given.pop(name) for name in list(given) if name.startswith("Proxy-")}
            for name in () if is_own_origin else visit.secret_headers:
                given.pop(name.title(), None)
            outgoing.headers |= given
        added = _cookies(request, location) if request.cookies else []
        outgoing.cookies = "; ".join(filter(None, [visit.own_cookies if is_own_origin else "", *added]))
        return outgoing


def _is_the_last_for_its_host(visit: Visit) -> bool:
    """An idle TLS connection takes about 100 KB. A crawl, a browser or a redirect may bring more URLs at any time, a
    host's first page is followed by a probe, and a proxy's connection holds its exit."""
    may_get_more = visit.job.spec.crawls or visit.side_request or visit.task.hops or visit.options.renders
    return not (visit.lease.others_waiting or may_get_more or visit.proxy) and bool(visit.lease.host_state)


def _cookies(request: Request, location: urls.Location) -> list[str]:
    """Scrapy takes them as a dict or as a list of records, in text or in bytes."""

    def text(value: object) -> str:
        return value.decode(errors="replace") if isinstance(value, bytes) else str(value)

    if isinstance(request.cookies, dict):
        return [f"{text(name)}={text(value)}" for name, value in request.cookies.items()]
    return [
        f"{text(each['name'])}={text(each['value'])}"
        for each in request.cookies
        if f".{location.host}".endswith("." + text(each.get("domain") or location.host).lstrip("."))
        and location.path.startswith(text(each.get("path") or "/"))
        and (location.scheme == "https" or not each.get("secure"))
    ]


def destination(request: Request, visit: Visit) -> tuple[str, urls.Location]:
    """Where the request really goes: the visit's URL with its password, unless a user's middleware has changed it."""
    if request.url == urls.without_userinfo(visit.url):
        return visit.url, visit.location
    url = urls.split_fragment(urls.normalise(request.url))[0]
    return url, urls.Location(url)


def body_limit(visit: Visit, reply: Reply) -> int:
    """How many bytes of the body are needed, given the headers."""
    most, kind = visit.options.max_page_size, visit.task.kind
    if visit.side_request and visit.side_request.most_bytes is not None:
        return visit.side_request.most_bytes
    if reply.status >= 300:
        return _ERROR_PAGE
    if kind in _HELPERS:
        return _HELPERS[kind]
    if reply.media_type in PAGE_TYPES:
        return most if visit.job.spec.crawls or visit.listed_fragments else min(_LISTED_PAGE, most)
    if visit.task.expects and is_worth_draining(reply):
        return max(most, _LISTED_PAGE)  # it is downloaded anyway, and may be an error page with an image's type
    is_own = visit.task.crawl_path is not None and visit.job.is_own(visit.task.crawl_path, visit.url)
    return most if is_own and registry.for_reply(reply.media_type, visit.url, visit.task.expects) else 0
