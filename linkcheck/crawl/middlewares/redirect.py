"""Follows redirects. Each hop goes back to the frontier, and so keeps to the rate of its own host."""

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.documents.html_refresh import immediate_target
from linkcheck.core.model.reply import REDIRECT_STATUSES, Reply
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.middlewares.base import VisitMiddleware
from linkcheck.crawl.responses import ReplyResponse
from linkcheck.crawl.tasks.links import redirecting


class RedirectMiddleware(VisitMiddleware):
    def process_response(self, request: Request, response: ReplyResponse) -> Response:
        visit, reply = Visit.of(request), response.reply
        if not visit.outcome and visit.task.kind is not Kind.HOST_CHECK and (location := _location(visit.url, reply)):
            visit.end(redirecting.follow(visit, reply, location))
        return response


def _location(url: str, reply: Reply) -> str | None:
    if reply.status in REDIRECT_STATUSES and reply.headers.get("location"):
        return reply.headers["location"]
    return immediate_target(url, url, reply.headers["refresh"]) if "refresh" in reply.headers else None
