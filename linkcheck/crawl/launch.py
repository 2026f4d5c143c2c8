"""What `scrapy crawl linkcheck` makes of its arguments and settings."""

import logging
from typing import Any
from urllib.parse import quote

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, Settings
from scrapy_redis import defaults
from scrapy_redis.connection import SETTINGS_PARAMS_MAP

from linkcheck.core.model.errors import UsageError
from linkcheck.core.text import printable
from linkcheck.crawl.node import WorkerNode
from linkcheck.jobs import audit_orders, config, intake, orders, trust, webhooks
from linkcheck.store.jobs import Job
from linkcheck.store.opening import open_store

logger = logging.getLogger(__name__)

# Scrapy's settings that mean what one of our options means.
_SAME_AS = {
    "CONCURRENT_REQUESTS": "concurrency",
    "CONCURRENT_REQUESTS_PER_DOMAIN": "host_concurrency",
    "DEPTH_LIMIT": "depth",
    "DOWNLOAD_MAXSIZE": "max_page_size",
    "DOWNLOAD_TIMEOUT": "timeout",
    "RETRY_TIMES": "retries",
    "ROBOTSTXT_OBEY": "robots",
    "USER_AGENT": "user_agent",
}


def from_arguments(crawler: Crawler, arguments: dict[str, Any]) -> WorkerNode:
    settings = crawler.settings
    listed, site, name, column, file = (arguments.pop(key, None) for key in ("urls", "site", "job", "column", "config"))
    options = config.load(_from_settings(settings) | arguments, file)
    trust.bundle()
    if listed and site:
        raise UsageError("give -a urls=... or -a site=..., not both")
    if not (listed or site or options.redis):
        raise UsageError("give -a urls=FILE_OR_URL or -a site=URL; or, for a worker, -s REDIS_URL=URL")
    order = orders.for_list([listed], column) if listed else audit_orders.for_audit(site.split()) if site else None
    store = open_store(options)
    with store.explained():
        job = intake.submit(store, order, options, name) if order else None
    # Feeds get the job's rows from the pipeline, and not the visits on their way to it.
    feeds = {uri: {"item_classes": ["builtins.dict"], **feed} for uri, feed in settings.getdict("FEEDS").items()}
    settings.set("FEEDS", feeds, "cmdline")
    if job:
        logger.info("Job %s", job.name)
    return WorkerNode(store, options, job)


def _from_settings(settings: Settings) -> dict[str, object]:
    def is_given(name: str) -> bool:
        return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["project"]

    given: dict[str, object] = {option: settings[name] for name, option in _SAME_AS.items() if is_given(name)}
    if given.get("depth") in (0, "0"):
        del given["depth"]  # to Scrapy, no limit
    if is_given("DOWNLOAD_DELAY") and settings.getfloat("DOWNLOAD_DELAY") > 0:
        given["host_rate"] = 1 / settings.getfloat("DOWNLOAD_DELAY")
    return given | {"redis": _redis_url(settings)}


def _redis_url(settings: Settings) -> str | None:
    """From scrapy-redis's own connection settings."""
    named = {key: settings.get(name) for name, key in SETTINGS_PARAMS_MAP.items() if settings.get(name)}
    given = defaults.REDIS_PARAMS | settings.getdict("REDIS_PARAMS") | named
    if "url" in given or "host" not in given:
        return given.get("url")  # type: ignore[no-any-return]
    login = (
        f"{quote(given.get('username', ''), safe='')}:{quote(given['password'], safe='')}@"
        if given.get("password")
        else ""
    )
    scheme = "rediss" if given.get("ssl") else "redis"
    return f"{scheme}://{login}{given['host']}:{given.get('port', 6379)}/{given.get('db', 0)}"


def sum_up(job: Job) -> None:
    status = job.status()
    logger.info("Job %s is %s: %s", job.name, status.state, status.tally)
    for notice in status.notices:
        logger.warning(printable(notice))
    webhooks.deliver_for(job)
