"""What a worker remembers of a job that it serves. Whatever it forgets is fetched or learned again."""

import asyncio
from collections import Counter

from cachetools import LRUCache, TTLCache

from linkcheck.core.crawling import scope
from linkcheck.core.crawling.robots import Robots
from linkcheck.core.hosts import proxies
from linkcheck.core.model.inquiry import Sketch
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import CrawlPath
from linkcheck.core.options import patterns
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.core.verdicts.probes import Sections

_MOST_OFFERED = 200_000
_WAITING_BYTES, _WAITING_SECONDS = 24_000_000, 600


class JobContext:
    """A job's specification, with caches that spare round trips to Redis."""

    def __init__(self, uid: str, spec: JobSpec, created_at: float) -> None:
        self.uid, self.spec, self.options, self.created_at = uid, spec, spec.options, created_at
        self.pool = {proxies.label(url): url for url in self.options.proxies}
        self.proxy_bytes = 0
        self.robots = LRUCache[str, Robots](256)
        self.issuers = LRUCache[str, str](256)  # by origin, the certificate that its server leaves out
        self.probes = LRUCache[str, Sketch](2048)  # by the name of the fact
        # By target, the pages that wait for a probe. They expire, since another worker may finish their tasks.
        self.waiting_pages: TTLCache[str, Reply] = TTLCache(_WAITING_BYTES, _WAITING_SECONDS, getsizeof=_size)
        self.sections = LRUCache[str, Sections](4096)  # by origin
        self.canary_urls = LRUCache[str, str](4096)  # by origin, a URL that it has served
        self.scripts = LRUCache[str, asyncio.Future[Reply]](256)  # fetched for the browser
        self.http1_origins = LRUCache[str, bool](1024)  # the origins whose HTTP/2 is faulty
        self.guest_searches = Counter[str]()  # by site, how many searches of other sites have gone there
        self.offered: set[str] = set()  # the URLs and blocks of links that Redis is known to have
        self._start_scopes = [scope.of_start(url, url) for url in spec.starts]

    def scopes(self, crawl_path: CrawlPath) -> list[str]:
        return [crawl_path.scope, *self._start_scopes] if crawl_path.scope else self._start_scopes

    def is_own(self, crawl_path: CrawlPath, url: str) -> bool:
        """Whether the URL is a start page, or on the crawled site."""
        return crawl_path.depth == 0 or scope.is_same_site(self.scopes(crawl_path), url, self.options.subdomains)

    def includes(self, url: str) -> bool:
        return not self.options.include or any(patterns.is_found(pattern, url) for pattern in self.options.include)

    def has_room_for(self, page: Reply) -> bool:
        """Whether it can wait without pushing out another page, which would then have to be fetched again."""
        return self.waiting_pages.currsize + _size(page) <= self.waiting_pages.maxsize

    def confirm_offered(self, offered: set[str]) -> None:
        if len(self.offered) > _MOST_OFFERED:
            self.offered.clear()
        self.offered |= offered


def _size(page: Reply) -> int:
    return len(page.body) + 1000
