"""Follows redirects hop by hop, each through the frontier and so under its own host's pace."""

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.documents.page import immediate_target
from linkcheck.core.model.reply import REDIRECT_STATUSES, Reply
from linkcheck.core.urls import redirects
from linkcheck.crawl.middlewares.retry import start_again_by_get
from linkcheck.crawl.visit import Visit


class RedirectMiddleware:
    def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = Visit.of(request)
        reply = visit.reply
        if reply is None or visit.finding:
            return response
        if reply.status in REDIRECT_STATUSES and reply.headers.get("location"):
            follow(visit, reply, reply.headers["location"])
        elif "refresh" in reply.headers and (
            onward := immediate_target(visit.url, visit.url, reply.headers["refresh"])
        ):
            follow(visit, reply, onward)
        return request if visit.settlement.onward else response


def follow(visit: Visit, reply: Reply, location: str) -> None:
    task = visit.task
    end = redirects.follow(task, visit.url, reply.status, location, reply.cookies, visit.job.spec.ignore)
    if end is None:
        task.attempts -= 1  # the next hop belongs to the same try
        task.failures, task.refused_at = 0, 0.0
        visit.go_on()
    elif visit.uses_head:
        start_again_by_get(visit)
        visit.go_on()
    else:
        visit.conclude(end.reason, end.detail, end.status_code)
