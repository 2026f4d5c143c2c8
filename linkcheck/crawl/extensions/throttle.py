"""Scrapy's AutoThrottle, applied to the host's delay that all workers share, in place of a download slot's."""

from scrapy import Request, Spider
from scrapy.core.downloader import Slot
from scrapy.crawler import Crawler
from scrapy.extensions.throttle import AutoThrottle
from scrapy.http import Response

from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.responses import ReplyResponse


class SharedAutoThrottle(AutoThrottle):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._slot = Slot(1, 0.0, 0.0)
        self._answer = Response("about:blank", 200)

    def _spider_opened(self, spider: Spider) -> None:
        self.mindelay, self.maxdelay = 0.0, self._max_delay()

    def _response_downloaded(self, response: Response, request: Request, spider: Spider) -> None:
        if not isinstance(response, ReplyResponse):  # it comes from the user's own download handler
            return
        visit, reply = Visit.of(request), response.reply
        pace = visit.host.pace
        self._slot.delay = pace.latency_delay
        self.target_concurrency = visit.host_settings.concurrency
        # AutoThrottle speeds up only on a 200, but to a link checker a 404 or a redirect is as good an answer.
        is_answer = response.status < 500 and response.status != 429 and not reply.is_forbidden
        self._adjust_delay(self._slot, reply.latency, self._answer if is_answer else response)
        pace.latency_delay = round(self._slot.delay, 4)
