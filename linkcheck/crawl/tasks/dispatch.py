"""Lets through only the tasks that need a request."""

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.model.outcome import Done, Outcome
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.middlewares.base import VisitMiddleware
from linkcheck.crawl.scheduler import queue_of
from linkcheck.crawl.tasks import helpers
from linkcheck.crawl.tasks.browser import rendering
from linkcheck.crawl.tasks.final_step import running
from linkcheck.crawl.tasks.helpers import host
from linkcheck.store.frontier import FATAL_STRIKES
from linkcheck.store.messages import RENDER_LANE, decode_finding


class GateMiddleware(VisitMiddleware):
    async def process_request(self, request: Request) -> Response | None:
        return self.end_unsent(request, await self._outcome(Visit.of(request)))

    async def _outcome(self, visit: Visit) -> Outcome | None:
        task, claim = visit.task, visit.claim
        if claim.strikes >= FATAL_STRIKES:
            return visit.done("worker_crashed", f"{claim.strikes} workers died while they were checking it.")
        if self.node.store.vault.has_locked_login(visit.url):
            return visit.done("internal_error", "Its password was stored with another key, so it can't be sent.")
        if task.kind is Kind.CLOSING:
            return await running.close(visit, self.node)
        if claim.lane == RENDER_LANE:
            return await rendering.render(visit, self.node, queue_of(self.crawler))
        if visit.awaited:
            return helpers.RESUME[visit.awaited](visit)
        closure = decode_finding(claim.closed) if claim.closed else None
        if task.kind is Kind.HOST:
            return host.before_try(visit, closure)
        if closure is None:
            return None
        done = Done(task.direct) if task.direct else visit.done(closure.reason, closure.detail)
        return host.ask(visit, done, closure) or done
