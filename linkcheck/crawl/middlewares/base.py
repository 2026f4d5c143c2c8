"""What our downloader middlewares have in common."""

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.model.outcome import Outcome
from linkcheck.core.model.reply import Reply
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.responses import empty_response
from linkcheck.crawl.worker.node import Component


class VisitMiddleware(Component):
    """A middleware retries, redirects or fails a request by ending its visit with that outcome, and not by returning
    a new Request. Later middlewares leave a visit alone that has an outcome."""

    @staticmethod
    def end_unsent(request: Request, outcome: Outcome | None) -> Response | None:
        """What `process_request` returns. With an outcome, the request is not sent."""
        Visit.of(request).end(outcome)
        return empty_response(Reply()) if outcome else None
