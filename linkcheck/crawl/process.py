"""A worker process. Run as a module, it is a local worker: it reads its orders from its parent, and ends with it."""

from __future__ import annotations

import asyncio
import gc
import json
import logging
import os
import sys

from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from linkcheck.core.options.declarations import Options
from linkcheck.crawl.node import WorkerNode
from linkcheck.crawl.spider import LinkCheckSpider
from linkcheck.store.connection import Store
from linkcheck.store.jobs import Job


def work(node: WorkerNode, log_level: str, ends_with_stdin: bool = False) -> bool:
    """Runs until the node's one job is over or a signal comes. False where Scrapy could not start."""
    settings = Settings()
    settings.setmodule("linkcheck.crawl.settings", "project")
    settings.setdict(
        {"LOG_LEVEL": log_level, "LOG_VERSIONS": [], "LOG_FORMAT": "%(asctime)s %(levelname)s: %(message)s"}, "project"
    )
    # Feeds and statistics are for `scrapy crawl`, and cost on every item.
    settings.set("EXTENSIONS_BASE", {}, "project")
    logging.getLogger("scrapy.utils.log").setLevel(logging.WARNING)
    process = AsyncCrawlerProcess(settings)
    logging.getLogger("scrapy").setLevel(logging.WARNING)
    crawler = process.create_crawler(LinkCheckSpider)

    def opened() -> None:
        # Nothing loaded so far will ever be garbage, and visits die young.
        gc.freeze()
        gc.set_threshold(20_000, 20, 100)
        if ends_with_stdin:
            asyncio.get_running_loop().add_reader(sys.stdin.fileno(), _leave_at_once, node)

    crawler.signals.connect(opened, signals.spider_opened)
    process.crawl(crawler, node=node)
    process.start()
    return not process.bootstrap_failed


def _leave_at_once(node: WorkerNode) -> None:
    asyncio.get_running_loop().remove_reader(sys.stdin.fileno())
    asyncio.ensure_future(node.queue.leave()).add_done_callback(lambda _: os._exit(0))


def main() -> int:
    # On standard input, since the Redis URL may hold a password and arguments are public.
    line = sys.stdin.readline()
    if not line:
        return 0
    orders = json.loads(line)
    store = Store(orders["redis"])
    job = Job(store, orders["job"], "") if orders["job"] else None
    node = WorkerNode(store, Options().updated(orders["options"]), job, orders["name"])
    return 0 if work(node, orders["log_level"], ends_with_stdin=True) else 1


if __name__ == "__main__":
    status = main()
    logging.shutdown()
    os._exit(status)  # tearing down the interpreter would only keep the parent waiting
