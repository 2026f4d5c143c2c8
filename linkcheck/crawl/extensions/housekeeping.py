"""Background work that any worker without a job of its own does: schedules, start URLs, messages and clean-up."""

import logging
import threading
from collections.abc import Callable

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy_redis import defaults

from linkcheck.core.model.errors import LinkCheckError
from linkcheck.crawl.worker.node import Component
from linkcheck.jobs.intake import start_urls
from linkcheck.monitoring.announcing import reviews
from linkcheck.monitoring.schedules import firing
from linkcheck.monitoring.sending import delivery, webhooks
from linkcheck.store import compaction, recording, removal
from linkcheck.store.connection import OUTAGES

logger = logging.getLogger(__name__)


class Housekeeping(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._stopped = threading.Event()
        if not self.node.only_job:
            crawler.signals.connect(self._start, signals.spider_opened)
            crawler.signals.connect(self._stop, signals.spider_closed)

    def _start(self, spider: Spider) -> None:
        store, options = self.node.store, self.node.options
        default_key = spider.settings.get("REDIS_START_URLS_KEY", defaults.START_URLS_KEY)
        key = (getattr(spider, "redis_key", None) or default_key) % {"name": spider.name}
        chores: list[tuple[float, Callable[[], object]]] = [
            (0.5, lambda: firing.fire_due(store)),
            (0.5, lambda: start_urls.take(store, options, key)),
            (0.5, lambda: webhooks.deliver_due(store)),
            (0.5, lambda: recording.catch_up(store, wait=0)),
            (0.5, lambda: reviews.review_due(store)),
            (0.5, lambda: delivery.deliver_due(store, options, "mail")),
            (0.5, lambda: delivery.deliver_due(store, options, "chat")),
            (600.0, lambda: removal.delete_expired(store)),
            (600.0, lambda: compaction.compact_in_turn(store)),
        ]
        # A thread each, so that a slow webhook does not make a schedule late.
        for every, chore in chores:
            threading.Thread(target=self._repeat, args=(every, chore), daemon=True).start()

    def _stop(self) -> None:
        self._stopped.set()

    def _repeat(self, every: float, chore: Callable[[], object]) -> None:
        last_complaint = ""
        while not self._stopped.is_set():
            try:
                with self.node.store.explained(passing=OUTAGES):
                    chore()
                last_complaint = ""
            except OUTAGES:
                pass  # the frontier client logs outages
            except Exception as error:
                if str(error) != last_complaint:
                    logger.error("%s", error, exc_info=not isinstance(error, LinkCheckError))
                last_complaint = str(error)
            self._stopped.wait(every)
