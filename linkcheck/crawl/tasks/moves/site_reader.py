"""The requests of one site's search. Nobody listed these URLs, so they keep to robots.txt, as a crawl does."""

import asyncio
import time
from contextlib import suppress

from linkcheck.core import urls
from linkcheck.core.crawling import robots, screening, sitemaps
from linkcheck.core.crawling.robots import Robots
from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.model.history import NO_MEMORY
from linkcheck.core.model.inquiry import Inquiry, Sketch, Stage
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.urls import Location
from linkcheck.core.verdicts import probes, recognition, soft404
from linkcheck.core.verdicts.examination import Question, examine, examine_probe, sketch
from linkcheck.crawl.frontier.client import FrontierClient
from linkcheck.crawl.frontier.side_requests import SideRequest
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks import side_fetching
from linkcheck.crawl.tasks.links import admission
from linkcheck.crawl.tasks.moves.losses import site_of

_MOST_SITEMAPS, _MOST_LISTED = 20, 200_000  # for the whole site
_MOST_FAILURES = 6  # in a row
_LONGEST_WAITING = 120.0  # seconds of a site's Crawl-delay, in all


class SiteReader:
    def __init__(self, visit: Visit, frontier: FrontierClient, site: str, may_be_private: bool) -> None:
        self._visit, self._frontier, self._site, self._may_be_private = visit, frontier, site, may_be_private
        self._robots: dict[str, Robots] = {}
        self._probes: dict[str, Sketch] = {}  # by the made-up URL, or by the origin for one that all folders share
        self._read: set[str] = set()  # the sitemaps
        self._listed = self._failures = 0
        self._waited = self._next_at = 0.0
        # Pages are fetched side by side, and must not each ask for the same robots.txt or probe.
        self._robots_turn, self._probes_turn = asyncio.Lock(), asyncio.Lock()
        self.hindrance = ""  # the first thing that kept part of the site from being seen

    @property
    def has_given_up(self) -> bool:
        return self._failures >= _MOST_FAILURES or self._waited > _LONGEST_WAITING

    async def home(self, origin: str) -> tuple[str, Fingerprint | None, list[str]]:
        """Where the home page is, its fingerprint, and its links."""
        reply, url = await self._get(f"{origin}/")
        question = Question(url, url, self._visit.options, wants_links=True)
        if not _is_success(reply) or (seen := examine(question, reply)).reason:
            return f"{origin}/", None, []
        page = recognition.recognise(question, reply, seen, NO_MEMORY, self._visit.now()).fingerprint
        return url, page, _web_urls(url, [link.url for link in seen.links or () if link.valid and link.element == "a"])

    async def sitemaps(self, origin: str) -> list[str]:
        """The pages that the origin's sitemaps list, unless those have been read."""
        listed: list[str] = []
        waiting = _web_urls(origin, (await self._robots_of(origin)).sitemaps or ["/sitemap.xml"])
        for url in waiting:  # an index adds to the list
            if len(self._read) >= _MOST_SITEMAPS or self._listed >= _MOST_LISTED:
                self._note("its sitemaps are too large to be read whole")
                break
            if url not in self._read:
                self._read.add(url)
                pages, more = await asyncio.to_thread(
                    _entries, *await self._get(url, self._visit.options.max_page_size)
                )
                listed, self._listed = listed + pages, self._listed + len(pages)
                waiting += more
        # A sitemap must not be able to send us to any site that it likes.
        sites = (self._site, site_of(f"{origin}/"))
        return [url for url in listed[:_MOST_LISTED] if site_of(url) in sites]

    async def page(self, url: str, follows_stubs: bool = True) -> tuple[str, Fingerprint | None] | None:
        """Where the URL ends, and its page's fingerprint. None unless it is seen to work."""
        reply, end = await self._get(url)
        if not _is_success(reply) or soft404.sends_home(url, end):
            return None
        seen = examine(question := Question(url, end, self._visit.options), reply)
        if seen.onward:
            return await self.page(_web_urls(end, [seen.onward, url])[0], False) if follows_stubs else None
        known = recognition.recognise(question, reply, seen, NO_MEMORY, self._visit.now())
        if seen.reason or known.taken_over or (seen.inquiry and not await self._proves_real(seen.inquiry, reply)):
            return None
        return end, known.fingerprint

    async def _proves_real(self, inquiry: Inquiry, reply: Reply) -> bool:
        while inquiry.places:
            url = probes.made_up_url(inquiry.places[0], self._visit.job.uid, inquiry.stage is Stage.ROOT)
            answer = await self._probe(url, Location(url).origin if inquiry.stage is Stage.SHARED else url)
            if answer.is_success and not inquiry.page:
                inquiry.page = sketch(inquiry.places, inquiry.landed, reply)
            if probes.advance(inquiry, answer):
                return False
        return True

    async def _probe(self, url: str, subject: str) -> Sketch:
        async with self._probes_turn:
            if subject not in self._probes:
                reply, end = await self._get(url)
                answer = examine_probe(Question(url, end, self._visit.options), reply) if _is_success(reply) else None
                # A refresh proves as little as a failure does.
                self._probes[subject] = (
                    answer if isinstance(answer, Sketch) else Sketch(0 if answer else reply.status, end)
                )
            return self._probes[subject]

    async def _robots_of(self, origin: str) -> Robots:
        async with self._robots_turn:
            if origin not in self._robots:
                reply, _ = await self._request(f"{origin}/robots.txt", robots.MAX_SIZE)
                text = reply.body.decode("utf-8-sig", "replace") if _is_success(reply) else ""
                agent = self._visit.options.for_host(Location(origin + "/").host).user_agent
                self._robots[origin] = Robots(robots.UNREADABLE if _has_failed(reply) else text, agent)
            return self._robots[origin]

    async def _get(self, url: str, most_bytes: int | None = None) -> tuple[Reply, str]:
        rules = await self._robots_of(Location(url).origin)
        if self._visit.options.robots and not self.has_given_up:
            if not rules.allows(url):
                self._note("its robots.txt forbids some of the requests")
                return Reply(), url
            await self._keep_to(rules.crawl_delay)
        return await self._request(url, most_bytes)

    async def _keep_to(self, delay: float) -> None:
        self._waited += delay
        if self._waited > _LONGEST_WAITING:
            self._note(f"its robots.txt asks for {delay:g} s between requests")
        elif delay:
            self._next_at = max(self._next_at, time.monotonic()) + delay
            await asyncio.sleep(self._next_at - time.monotonic())

    async def _request(self, url: str, most_bytes: int | None) -> tuple[Reply, str]:
        """The last reply, and its URL."""
        visit, options = self._visit, self._visit.options
        is_left_alone = screening.screen(url, visit.job.spec.ignore) or admission.action(visit, url)
        if self.has_given_up or is_left_alone or admission.doubt(visit, url):
            return Reply(), url
        task = Task(Kind.RESOURCE, private=self._may_be_private)
        request = SideRequest(visit.job.uid, url, task, most_bytes, sends_credentials=site_of(url) == self._site)
        try:
            async with asyncio.timeout(options.max_retry_after + 10 * options.timeout):
                reply = await side_fetching.fetch(self._frontier, request)
        except TimeoutError:
            reply = Reply(evidence="Its host is not being asked just now")
        self._failures = self._failures + 1 if _has_failed(reply) or reply.is_forbidden else 0
        if self._failures:
            self._note(f"{url} could not be read ({reply.evidence})")
        return reply, urls.without_userinfo(request.task.url or url)

    def _note(self, hindrance: str) -> None:
        self.hindrance = self.hindrance or hindrance


def _is_success(reply: Reply) -> bool:
    return 200 <= reply.status < 300 and reply.trouble is None


def _has_failed(reply: Reply) -> bool:
    return not reply.status or reply.status >= 500 or reply.status == 429


def _entries(reply: Reply, url: str) -> tuple[list[str], list[str]]:
    """A sitemap's pages, and its further sitemaps."""
    entries = sitemaps.from_body(reply.body, is_whole=not reply.truncated)[0] if _is_success(reply) else []
    pages = _web_urls(url, [entry.url for entry in entries if not entry.is_sitemap])
    return pages, _web_urls(url, [entry.url for entry in entries if entry.is_sitemap])


def _web_urls(base: str, references: list[str]) -> list[str]:
    found = []
    for reference in references:
        with suppress(urls.InvalidUrlError):
            found.append(urls.without_userinfo(urls.split_fragment(urls.resolve(base, reference))[0]))
    return list(filter(urls.is_web, found))
