"""`WorkerNode`: the parts that one worker's Scrapy components share. Any component gets it with `node_of`."""

import resource
from functools import cached_property
from typing import Self

from scrapy.crawler import Crawler

from linkcheck.config import browsers
from linkcheck.core.options.declarations import Options
from linkcheck.crawl.browser.chromium import TABS, Chromium
from linkcheck.crawl.frontier.client import FrontierClient
from linkcheck.crawl.http.client import HttpClient
from linkcheck.crawl.http.network_monitor import NetworkMonitor
from linkcheck.crawl.http.resolver import Resolver
from linkcheck.store.connection import Store
from linkcheck.store.jobs import Job, new_node_name

_SPARE_DESCRIPTORS = 100
_MOST_DESCRIPTORS = 10_240


class WorkerNode:
    """Given a job, the worker serves only that one and ends with it. Otherwise it serves all jobs."""

    def __init__(
        self, store: Store, options: Options, job: Job | None, name: str | None = None, owns_job: bool = False
    ) -> None:
        self.store, self.options, self.only_job, self.name = store, options, job, name or new_node_name()
        self.owns_job = owns_job  # it has submitted the job itself, so its pipelines get all the results
        # Set where no component of the user's is loaded. Then we leave out what Scrapy does only for those.
        self.has_only_our_components = False
        programs = browsers.find(options.browser)
        self.browser = Chromium(programs) if programs else None  # it starts on first use
        descriptors = max(_raise_descriptor_limit() - _SPARE_DESCRIPTORS, 3)
        # A request may connect to two addresses at once, and idle connections need descriptors too.
        concurrency = min(options.concurrency, descriptors // 3)
        self.http = HttpClient(connections=min(2 * concurrency + 100, descriptors - concurrency))
        self.network = NetworkMonitor()
        self.frontier = FrontierClient(store, self.name, job, concurrency, TABS if programs else None, self.network)

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.options.dns_server)

    async def leave(self) -> None:
        """Reports the last results, returns the unfinished tasks, and closes the browser.

        `items.processor` calls it when Scrapy closes the spider: at the job's end, or after SIGTERM once the open
        requests are done.
        """
        await self.frontier.leave()
        if self.browser:
            await self.browser.close()


class Component:
    """The base of our Scrapy components."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.node = crawler, node_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)


def node_of(crawler: Crawler) -> WorkerNode:
    node: WorkerNode = crawler.spider.node  # type: ignore[union-attr]
    return node


def _raise_descriptor_limit() -> int:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_DESCRIPTORS if hard == resource.RLIM_INFINITY else hard
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return max(soft, wanted)
