"""Starting a worker from `scrapy crawl linkcheck`: its `-a` arguments and settings become options and a job."""

import inspect
import logging
import sys
from typing import Any

from scrapy import Spider, signals
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from linkcheck.config import browsers, loading, scrapy_settings, trust_roots
from linkcheck.core.model.errors import LinkCheckError, UsageError
from linkcheck.core.model.jobs import is_name
from linkcheck.core.options.declarations import DECLARATIONS
from linkcheck.core.text import for_a_log
from linkcheck.crawl.worker.node import WorkerNode
from linkcheck.inputs.reading import Reading
from linkcheck.jobs.assessment import accepted_file
from linkcheck.jobs.intake import audit_inputs, job_inputs, submitting
from linkcheck.jobs.intake.job_inputs import JobInput
from linkcheck.monitoring import follow_up
from linkcheck.monitoring.sending import delivery
from linkcheck.store.connection import WholeClusterClient, public_name
from linkcheck.store.jobs import Job
from linkcheck.store.opening import open_store

logger = logging.getLogger(__name__)


def is_for_the_spider(spider_class: type[Spider], name: str) -> bool:
    """Whether an argument is the spider's own and no option. A subclass declares its own as attributes or in
    `__init__`, and Scrapyd's start with an underscore."""
    is_declared = hasattr(spider_class, name) or name in inspect.signature(spider_class).parameters
    return (
        name.startswith("_")
        or name == "start_urls"
        or (is_declared and name not in (*DECLARATIONS, "job", "column", "config"))
    )


def start(spider: Spider, arguments: dict[str, Any], has_own_start: bool) -> WorkerNode:
    """Submits the spider's input as a job, if it has one, and returns the worker. Bad arguments end the process."""
    try:
        if has_own_start and not any(getattr(spider, name) for name in ("start_urls", "urls", "site", "redis_key")):
            # It would be taken for a worker, and wait for ever.
            raise UsageError(
                "the requests of start() can't be checked; set start_urls, urls or site, or for a worker redis_key"
            )
        node = _node_for(spider, arguments)
    except LinkCheckError as error:
        print(f"linkcheck: {error}", file=sys.stderr)
        raise SystemExit(error.exit_status) from None
    if node.only_job:
        spider.crawler.signals.connect(_sum_up, signals.spider_closed)
    return node


def _node_for(spider: Spider, arguments: dict[str, Any]) -> WorkerNode:
    settings = spider.settings
    name, column, file = (arguments.pop(key, getattr(spider, key, None)) for key in ("job", "column", "config"))
    project = SETTINGS_PRIORITIES["project"]
    of_the_project = scrapy_settings.as_options(_given(settings, above=SETTINGS_PRIORITIES["addon"]))
    of_this_run = scrapy_settings.as_options(_given(settings, above=project))
    if "redis" in of_the_project:  # the URL is put together from settings of both
        of_this_run["redis"] = of_the_project["redis"]
    options = loading.load(of_this_run | arguments, file, beneath=of_the_project)
    trust_roots.bundle()
    job_input = _job_input(spider, Reading.of(column).with_options(options))
    if not (job_input or options.redis):
        raise UsageError("give -a urls=FILE_OR_URL or -a site=URL; or, for a worker, -s REDIS_URL=URL")
    if name is None and is_name(scrapyd_job := str(getattr(spider, "_job", ""))):
        name = scrapyd_job
    if job_input:
        job_input.accepted = accepted_file.load(options.accepted)
        delivery.check_for_job(options)
    if options.browser or (job_input and options.renders and not options.redis):
        browsers.require(options.browser)
    store = open_store(options)
    with store.explained():
        job = submitting.submit(store, job_input, options, name) if job_input else None
    if job:
        logger.info("Job %s", job.name)
    return WorkerNode(store, options, job, owns_job=True)


def _given(settings: BaseSettings, above: int) -> dict[str, Any]:
    return {name: settings[name] for name in map(str, settings) if (settings.getpriority(name) or 0) > above}


def _job_input(spider: Spider, reading: Reading) -> JobInput | None:
    listed, site = getattr(spider, "urls", None), getattr(spider, "site", None)
    if listed and site:
        raise UsageError("give -a urls=... or -a site=..., not both")
    if site:
        return audit_inputs.for_audit(site.split())
    if listed:
        return job_inputs.for_list([listed], reading)
    starts = spider.start_urls
    return job_inputs.for_urls(starts.split() if isinstance(starts, str) else starts) if starts else None


def share_connection(settings: BaseSettings, node: WorkerNode) -> None:
    """Without settings of their own, scrapy-redis's components use the job's Redis. If that is a cluster, they
    get a client for one."""
    if not (settings.get("REDIS_URL") or settings.get("REDIS_HOST") or settings.getdict("REDIS_PARAMS")):
        settings.set("REDIS_URL", node.store.url, "addon")
    if not node.store.route.nodes:
        return
    theirs = str(scrapy_settings.as_options(_given(settings, above=0)).get("redis"))
    if public_name(theirs) == public_name(node.store.url):
        parameters = {"redis_cls": WholeClusterClient} | settings.getdict("REDIS_PARAMS")
        settings.set("REDIS_PARAMS", parameters, "cmdline")


def _sum_up(spider: Any) -> None:
    job: Job = spider.node.only_job
    status = job.status()
    logger.info("Job %s is %s: %s", job.name, status.state, status.tally)
    follow_up.finish(job, spider.node.options)
    for notice in job.status().notices:
        logger.warning(for_a_log(notice))
