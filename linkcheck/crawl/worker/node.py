"""One worker: the place where the parts that its Scrapy components share are put together."""

from __future__ import annotations

import resource
from functools import cached_property

from scrapy.crawler import Crawler

from linkcheck.config import browsers
from linkcheck.core.options.declarations import Options
from linkcheck.crawl.frontier.clock import Clock
from linkcheck.crawl.frontier.host_states import HostLedger
from linkcheck.crawl.frontier.proxy_pool import ProxyPool
from linkcheck.crawl.http.client import HttpClient
from linkcheck.crawl.http.network_monitor import Lookout
from linkcheck.crawl.http.resolver import Resolver
from linkcheck.crawl.tasks.browser.chromium import Chromium
from linkcheck.store.connection import Store
from linkcheck.store.jobs import Job, new_node_name

_SPARE_DESCRIPTORS = 100
_MOST_DESCRIPTORS = 10_240


class WorkerNode:
    """What one worker's components share. With a job, it serves that one alone and ends with it."""

    def __init__(self, store: Store, options: Options, job: Job | None, name: str | None = None) -> None:
        self.store, self.options, self.name = store, options, name or new_node_name()
        self.only_job = job
        self.owns_job = False  # true for `scrapy crawl` with an input, whose pipelines get the whole job
        self.clock = Clock()
        self.hosts = HostLedger(self.clock)
        self.lookout = Lookout()
        programs = browsers.find(options.browser)
        self.browser = Chromium(programs) if programs else None  # it starts on first use
        self.proxies = ProxyPool(store)
        descriptors = max(_raise_descriptor_limit() - _SPARE_DESCRIPTORS, 3)
        # A request may race two addresses, and idle connections need room too.
        self.concurrency = min(options.concurrency, descriptors // 3)
        self.http = HttpClient(connections=min(2 * self.concurrency + 100, descriptors - self.concurrency))

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.options.dns_server)


def node_of(crawler: Crawler) -> WorkerNode:
    node: WorkerNode = crawler.spider.node  # type: ignore[union-attr]
    return node


def _raise_descriptor_limit() -> int:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_DESCRIPTORS if hard == resource.RLIM_INFINITY else hard
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return max(soft, wanted)
