"""Starting a worker in this process, without the `scrapy` command."""

import asyncio
import gc
import logging
import os
import sys

from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings
from scrapy.utils.defer import deferred_from_coro

from linkcheck.config import scrapy_settings
from linkcheck.crawl import settings as ours
from linkcheck.crawl.worker import components
from linkcheck.crawl.worker.node import WorkerNode, node_of


def work(node: WorkerNode, log_level: str, ends_with_stdin: bool = False) -> bool:
    """Runs until the node's one job is over or a signal comes. False where Scrapy could not start."""
    gc.disable()  # collecting garbage during the imports only slows the start
    settings = Settings()
    quiet = {"LOG_LEVEL": log_level, "LOG_VERSIONS": [], "LOG_FORMAT": "%(asctime)s %(levelname)s: %(message)s"}
    settings.setdict(quiet, "project")
    if node.options.scrapy_settings:
        settings.setdict(scrapy_settings.read_module(node.options.scrapy_settings), "project")
        settings.setdict({"TWISTED_REACTOR": ours.TWISTED_REACTOR}, "project")
    else:
        # Feeds and statistics are for Scrapy's users, and cost on every response.
        settings.set("EXTENSIONS", dict.fromkeys(ours.EXTENSIONS_BASE), "project")
        node.has_only_our_components = True
    settings.set("SPIDER_MODULES", ours.SPIDER_MODULES, "project")
    logging.getLogger("scrapy.utils.log").setLevel(logging.WARNING)
    process = AsyncCrawlerProcess(settings)
    logging.getLogger("scrapy").setLevel(logging.WARNING)
    crawler = process.create_crawler("linkcheck")

    def opened() -> None:
        # What has been loaded so far never becomes garbage, so the collector need not look at it again.
        gc.freeze()
        gc.enable()
        gc.set_threshold(20_000, 20, 100)
        if ends_with_stdin:
            asyncio.get_running_loop().add_reader(sys.stdin.fileno(), _leave, crawler)

    crawler.signals.connect(opened, signals.spider_opened)
    process.crawl(crawler, node=node)
    process.start()
    return not process.bootstrap_failed


def _leave(crawler: Crawler) -> None:
    """The parent has gone. Exit at once, unless the user's pipelines or feeds have to be closed."""
    asyncio.get_running_loop().remove_reader(sys.stdin.fileno())
    if crawler.engine.scheduler is None:
        return  # it has closed by itself
    if components.has_consumers(crawler.settings):
        deferred_from_coro(crawler.engine.close_spider_async(reason="finished"))
    else:
        asyncio.ensure_future(node_of(crawler).frontier.leave()).add_done_callback(lambda _: os._exit(0))
