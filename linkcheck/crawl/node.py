"""One worker: the place where the parts that its Scrapy components share are put together."""

from __future__ import annotations

import resource
from functools import cached_property
from typing import TYPE_CHECKING

from linkcheck.core.options.declarations import Options
from linkcheck.crawl.clock import Clock
from linkcheck.crawl.host_ledger import HostLedger
from linkcheck.crawl.http.resolver import Resolver
from linkcheck.crawl.proxy_pool import ProxyPool
from linkcheck.store.connection import Store
from linkcheck.store.jobs import Job, new_node_name

if TYPE_CHECKING:
    from linkcheck.crawl.queue import FrontierQueue

_SPARE_DESCRIPTORS = 100
_MOST_DESCRIPTORS = 10_240


class WorkerNode:
    queue: FrontierQueue  # set by the scheduler

    def __init__(self, store: Store, options: Options, job: Job | None, name: str | None = None) -> None:
        self.store, self.options, self.name = store, options, name or new_node_name()
        self.only_job = job
        self.clock = Clock()
        self.hosts = HostLedger()
        self.proxies = ProxyPool(store)
        descriptors = max(_raise_descriptor_limit() - _SPARE_DESCRIPTORS, 3)
        # A request may race two addresses, and idle connections need room too.
        self.concurrency = min(options.concurrency, descriptors // 3)
        self.connections = min(2 * self.concurrency + 100, descriptors - self.concurrency)

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.options.dns_server)


def _raise_descriptor_limit() -> int:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_DESCRIPTORS if hard == resource.RLIM_INFINITY else hard
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return max(soft, wanted)
