"""What a worker keeps in mind about a job that it serves. All of it can be forgotten without harm."""

import asyncio

from linkcheck.core.crawling import scope
from linkcheck.core.crawling.robots import Robots
from linkcheck.core.hosts import proxies
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import CrawlPath
from linkcheck.core.options import patterns
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.core.recent import Recent

_MOST_OFFERED = 200_000


class JobContext:
    """A job's specification, with caches that spare round trips to Redis."""

    def __init__(self, uid: str, spec: JobSpec, created_at: float) -> None:
        self.uid, self.spec, self.options, self.created_at = uid, spec, spec.options, created_at
        self.pool = {proxies.label(url): url for url in self.options.proxies}
        self.proxy_bytes = 0
        self.last_claim_at = float("inf")
        self.robots: Recent[Robots] = Recent(256)
        self.issuers: Recent[str] = Recent(256)  # by origin, the certificate that its server leaves out
        self.probes: Recent[str] = Recent(1024)  # by the name of the fact
        self.witnesses: Recent[str] = Recent(4096)  # by origin, a URL that it has served, for control requests
        self.scripts: Recent[asyncio.Future[Reply]] = Recent(256)  # for the browser
        self.http1_origins: Recent[bool] = Recent(1024)  # those whose HTTP/2 is faulty
        self.offered: set[str] = set()  # the links and runs of links that Redis is known to have
        self._start_scopes = [scope.of_start(url, url) for url in spec.starts]

    def scopes(self, crawl_path: CrawlPath) -> list[str]:
        return [crawl_path.scope, *self._start_scopes] if crawl_path.scope else self._start_scopes

    def is_own(self, crawl_path: CrawlPath, url: str) -> bool:
        """Whether the URL is a start page, or on the crawled site."""
        return crawl_path.depth == 0 or scope.is_same_site(self.scopes(crawl_path), url, self.options.subdomains)

    def includes(self, url: str) -> bool:
        return not self.options.include or any(patterns.is_found(pattern, url) for pattern in self.options.include)

    def confirm_offered(self, offered: set[str]) -> None:
        if len(self.offered) > _MOST_OFFERED:
            self.offered.clear()
        self.offered |= offered
