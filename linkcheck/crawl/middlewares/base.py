"""What all of linkcheck's downloader middlewares have in common."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkcheck.core.model.outcome import Outcome
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.worker.node import node_of


class VisitMiddleware:
    """Ends a visit through `Visit.end`. Once it has ended, the later middlewares leave it alone."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.node = crawler, node_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @staticmethod
    def end_unsent(request: Request, outcome: Outcome | None) -> Response | None:
        """For `process_request`: with an outcome, the request is not sent."""
        Visit.of(request).end(outcome)
        return NO_RESPONSE if outcome else None


# Scrapy's chain needs a Response to turn back. This one is never shown to a user's component.
NO_RESPONSE = Response("about:blank", 599)
