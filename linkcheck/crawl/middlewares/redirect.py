"""Follows redirects hop by hop, each through the frontier and so under its own host's pace."""

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.documents.html_refresh import immediate_target
from linkcheck.core.model.reply import REDIRECT_STATUSES, Reply
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.middlewares.base import VisitMiddleware
from linkcheck.crawl.tasks.links import redirecting


class RedirectMiddleware(VisitMiddleware):
    def process_response(self, request: Request, response: Response) -> Response:
        visit = Visit.of(request)
        reply = visit.open_reply
        if reply and visit.task.kind is not Kind.HOST and (location := _location(visit.url, reply)):
            visit.end(redirecting.follow(visit, reply, location))
        return response


def _location(url: str, reply: Reply) -> str | None:
    if reply.status in REDIRECT_STATUSES and reply.headers.get("location"):
        return reply.headers["location"]
    return immediate_target(url, url, reply.headers["refresh"]) if "refresh" in reply.headers else None
