"""What our downloader middlewares have in common."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkcheck.core.model.outcome import Outcome
from linkcheck.core.model.reply import Reply
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.responses import empty_response
from linkcheck.crawl.worker.node import node_of


class VisitMiddleware:
    """A middleware retries, redirects or fails a request by ending its visit with that outcome, and not by returning
    a new Request. Later middlewares leave a visit alone that has an outcome."""

    def __init__(self, crawler: Crawler) -> None:
        self.node = node_of(crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @staticmethod
    def end_unsent(request: Request, outcome: Outcome | None) -> Response | None:
        """What `process_request` returns. With an outcome, the request is not sent."""
        Visit.of(request).end(outcome)
        return empty_response(Reply()) if outcome else None
