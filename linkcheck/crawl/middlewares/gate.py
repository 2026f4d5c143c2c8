"""Lets through only the tasks that need a request."""

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.model.task import Kind
from linkcheck.crawl.visit import Visit
from linkcheck.store.frontier import FATAL_STRIKES
from linkcheck.store.messages import decode_finding


class GateMiddleware:
    def process_request(self, request: Request) -> Response | None:
        visit = Visit.of(request)
        task, claim = visit.task, visit.claim
        if claim.strikes >= FATAL_STRIKES:
            visit.conclude("worker_crashed", f"{claim.strikes} workers died while they were checking it.")
        elif task.kind is Kind.CLOSING or task.awaiting in (Kind.PROBE, Kind.ISSUER, Kind.ARCHIVE):
            pass  # the spider has all that it needs
        elif claim.closed:
            closure = decode_finding(claim.closed)
            visit.finding = task.direct or task.draft or visit.conclude(closure.reason, closure.detail)
        else:
            return None
        return visit.response(request)
