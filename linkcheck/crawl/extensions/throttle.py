"""AutoThrottle, applied to the delay that the fleet shares and not to this process's download slots."""

from scrapy import Request, Spider
from scrapy.core.downloader import Slot
from scrapy.crawler import Crawler
from scrapy.extensions.throttle import AutoThrottle
from scrapy.http import Response

from linkcheck.crawl.frontier.visit import Visit


class SharedAutoThrottle(AutoThrottle):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._slot = Slot(1, 0.0, 0.0)
        self._answer = Response("about:blank", 200)

    def _spider_opened(self, spider: Spider) -> None:
        self.mindelay, self.maxdelay = 0.0, self._max_delay()

    def _response_downloaded(self, response: Response, request: Request, spider: Spider) -> None:
        visit = Visit.of(request)
        if visit.reply is None or not visit.reply.status:
            return
        pace = visit.host.pace
        self._slot.delay = pace.latency_delay
        self.target_concurrency = visit.host_settings.concurrency
        # AutoThrottle speeds up only on a 200, but to a link checker a 404 or a redirect is as good an answer.
        is_answer = response.status < 500 and response.status != 429 and not visit.reply.is_forbidden
        self._adjust_delay(self._slot, visit.reply.latency, self._answer if is_answer else response)
        pace.latency_delay = round(self._slot.delay, 4)
