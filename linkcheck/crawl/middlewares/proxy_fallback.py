"""Turns to the pool, which is paid by the gigabyte, only after a host has blocked us or could not be reached."""

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.hosts import routing
from linkcheck.core.model.outcome import Done, Retry
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.middlewares.base import VisitMiddleware
from linkcheck.crawl.middlewares.proxy_rotation import is_over_budget


class ProxyFallbackMiddleware(VisitMiddleware):
    """The one middleware that may overrule an outcome: a direct verdict is final only once the pool has had its try."""

    def process_response(self, request: Request, response: Response) -> Response:
        visit = Visit.of(request)
        task, outcome, reply = visit.task, visit.outcome, visit.reply
        if not visit.job.pool or visit.options.proxy_mode == "always" or task.kind is Kind.HOST:
            return response
        if not visit.claim.paced or not (visit.may_use_pool or task.direct):
            return response
        if task.direct:
            visit.outcome = routing.after_fallback(
                outcome, task, visit.host, reply if visit.proxy else None, visit.now()
            )
        elif isinstance(outcome, Done) and reply and reply.trouble and not visit.proxy and not is_over_budget(visit):
            if not routing.falls_back(outcome, task, visit.host, reply.trouble, visit.now(), visit.options.retries):
                return response
            visit.outcome = Retry()
        else:
            return response
        self.node.hosts.change(visit.host_key, visit.host)
        return response
