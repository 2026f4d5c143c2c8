"""After a failure, ends the visit with another try or with the verdict (`core.hosts.retry_decision`)."""

import random

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.hosts import retry_decision
from linkcheck.core.model.findings import Notice
from linkcheck.core.model.outcome import Outcome, Retry
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import HttpMode, Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.middlewares.base import VisitMiddleware
from linkcheck.crawl.responses import ReplyResponse


class RetryClassificationMiddleware(VisitMiddleware):
    def process_response(self, request: Request, response: ReplyResponse) -> Response:
        visit = Visit.of(request)
        if not visit.outcome:
            visit.end(self._outcome(visit, response.reply))
        return response

    def _outcome(self, visit: Visit, reply: Reply) -> Outcome | None:
        task = visit.task
        if visit.job.spec.trace:
            method = "HEAD" if visit.uses_head else "GET"
            visit.note(f"{method} {visit.url}: {reply.evidence} ({reply.elapsed * 1000:.0f} ms)")
        task.elapsed_ms += round(reply.elapsed * 1000)
        if reply.ask_again_in:
            return _retry_in_another_mode(visit, reply, reply.ask_again_in)
        task.attempts += 1
        if reply.trouble is not Trouble.OFFLINE:
            task.offline_since = 0.0
        if reply.status and task.kind is Kind.LINK and (ignored := visit.job.spec.ignore.status_reason(reply.status)):
            return visit.done("ignored_status", ignored, reply.status)
        if reply.trouble is None or task.kind is Kind.HOST_CHECK:
            return None
        now, pace = visit.now(), visit.host.pace
        situation = retry_decision.Situation(
            visit.options,
            now,
            random.random(),
            host_answered_at=pace.answered_at if pace.is_answering(now) else 0.0,
            was_online=self._was_online(visit),
            used_head=visit.uses_head,
        )
        return retry_decision.decide(task, reply, visit.advice, situation)

    def _was_online(self, visit: Visit) -> bool:
        network = self.node.network
        has_had_an_answer = network.connectivity.is_open if visit.is_public else network.answered_start > 0
        return has_had_an_answer and self.node.resolver.has_worked_for(visit.location.host)


def _retry_in_another_mode(visit: Visit, reply: Reply, http_mode: HttpMode) -> Retry:
    visit.task.http_mode = http_mode
    if http_mode is HttpMode.HTTP1:
        visit.job.http1_origins[visit.location.origin] = True
    else:
        visit.task.warn(Notice("malformed_reply", f"{reply.flaw}."))
    return Retry()
