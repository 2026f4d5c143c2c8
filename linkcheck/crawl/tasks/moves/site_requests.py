"""The requests of one site's search. Nobody listed these URLs, so they keep to the rules of a crawl."""

import asyncio

from linkcheck.core import urls
from linkcheck.core.crawling import robots
from linkcheck.core.crawling.robots import Robots
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.urls import Location
from linkcheck.crawl.frontier.client import FrontierClient
from linkcheck.crawl.frontier.side_requests import SideRequest
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks import side_fetching
from linkcheck.crawl.tasks.helpers.robots import limit_for
from linkcheck.crawl.tasks.links import admission
from linkcheck.crawl.tasks.moves.losses import site_of
from linkcheck.store.jobs import Job

_MOST_FAILURES = 6  # in a row
_LONGEST_WAITING = 120.0  # seconds of a site's Crawl-delay, in all
_MOST_GUESTS = 3  # searches of other sites that one worker lets go to a site, since thousands may redirect there


class SiteRequests:
    def __init__(self, visit: Visit, frontier: FrontierClient, job: Job, site: str, may_be_private: bool) -> None:
        self.visit, self.site = visit, site
        self._frontier, self._job, self._may_be_private = frontier, job, may_be_private
        self._admitted = {site}
        self._failures, self._waited = 0, 0.0
        self._robots_turn = asyncio.Lock()  # pages are fetched side by side, and must not each ask for robots.txt
        self.hindrance = ""  # the first thing that kept part of the site from being seen

    @property
    def has_given_up(self) -> bool:
        return self._failures >= _MOST_FAILURES or self._waited > _LONGEST_WAITING

    def note(self, hindrance: str) -> None:
        self.hindrance = self.hindrance or hindrance

    async def get(self, url: str, most_bytes: int | None = None) -> tuple[Reply, str]:
        """The last reply, and its URL. The reply is empty where a URL on the way may not be fetched."""
        return await self._send(url, most_bytes) if await self._may_fetch(url) else (Reply(), url)

    async def sitemaps_of(self, origin: str) -> list[str]:
        return (await self._robots_of(origin)).sitemaps if self._is_admitted(f"{origin}/") else []

    async def _may_fetch(self, url: str) -> bool:
        if self.has_given_up or not (admission.is_harmless(self.visit, url) and self._is_admitted(url)):
            return False
        if not self.visit.options.robots:
            return True
        rules = await self._robots_of(Location(url).origin)
        if not rules.allows(url):
            self.note("its robots.txt forbids some of the requests, or can't be read")
            return False
        self._waited += rules.crawl_delay
        if self._waited > _LONGEST_WAITING:
            self.note(f"its robots.txt asks for {rules.crawl_delay:g} s between requests")
        return not self.has_given_up

    def _is_admitted(self, url: str) -> bool:
        site, guests = site_of(url), self.visit.job.guest_searches
        if site not in self._admitted and guests[site] < _MOST_GUESTS:
            guests[site] += 1
            self._admitted.add(site)
        if site not in self._admitted:
            self.note(f"it leads to {site}, as too many others do")
        return site in self._admitted

    async def _robots_of(self, origin: str) -> Robots:
        known, host = self.visit.job.robots, Location(f"{origin}/").host
        async with self._robots_turn:
            if origin in known:
                return known[origin]
            reply, _ = await self._send(f"{origin}/robots.txt", robots.MAX_SIZE, checks_hops=False)
            text = reply.body.decode("utf-8-sig", "replace") if is_success(reply) else ""
            settings = self.visit.options.for_host(host)
            rules = known[origin] = Robots(robots.UNREADABLE if _has_failed(reply) else text, settings.user_agent)
            if rules.crawl_delay and self.visit.options.robots:
                await asyncio.to_thread(self._job.limit_host, host, limit_for(rules.crawl_delay, settings))
            return rules

    async def _send(self, url: str, most_bytes: int | None, checks_hops: bool = True) -> tuple[Reply, str]:
        task = Task(Kind.RESOURCE, private=self._may_be_private)
        request = SideRequest(self._job.uid, url, task, most_bytes, sends_credentials=site_of(url) == self.site)
        reply = await side_fetching.fetch(self._frontier, request, self._may_fetch if checks_hops else None)
        if reply.evidence or reply.status:  # else a redirect was not followed
            self._failures = self._failures + 1 if _has_failed(reply) or reply.is_forbidden else 0
            if self._failures:
                self.note(f"{url} could not be read ({reply.evidence})")
        return reply, urls.without_userinfo(request.task.url or url)


def is_success(reply: Reply) -> bool:
    return 200 <= reply.status < 300 and reply.trouble is None


def _has_failed(reply: Reply) -> bool:
    return not reply.status or reply.status >= 500 or reply.status == 429
