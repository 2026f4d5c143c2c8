"""Turns to the pool, which is paid by the gigabyte, only after a host has blocked us or could not be reached."""

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.hosts import retry
from linkcheck.core.hosts.host_state import Route
from linkcheck.core.model.findings import Finding, Verdict
from linkcheck.core.model.reply import Trouble
from linkcheck.core.model.task import Kind
from linkcheck.crawl.middlewares.proxy_rotation import is_over_budget, route
from linkcheck.crawl.visit import Visit

_WALLS = (Trouble.WALL, Trouble.VENDOR_FORBIDDEN)


class ProxyFallbackMiddleware:
    def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = Visit.of(request)
        if not visit.job.pool or visit.options.proxy_mode == "always" or visit.task.kind is Kind.ARCHIVE:
            return response
        if visit.task.direct:
            _compare(visit, visit.task.direct)
        elif visit.finding and not visit.proxy and _proxy_may_help(visit):
            _start_trial(visit, visit.finding)
            return request
        return response


def _proxy_may_help(visit: Visit) -> bool:
    trouble = visit.verdict_trouble
    if trouble is None or not retry.RULES[trouble].proxy_may_help or route(visit) is Route.NO_USE:
        return False
    # One page that fails, on a host that shows us the others, is not about who is asking.
    is_about_us = trouble in _WALLS or route(visit) is Route.PROXY or not visit.host.pace.is_answering(visit.started)
    return is_about_us and not is_over_budget(visit)


def _start_trial(visit: Visit, direct: Finding) -> None:
    visit.task.direct, visit.task.failures = (
        direct,
        visit.options.retries if direct.verdict is not Verdict.BLOCKED else 0,
    )
    if visit.settlement.closed:
        visit.settlement.closed = None
        visit.host.proxy_misses = 0
        _set_route(visit, Route.TRIAL)
    visit.go_on()


def _compare(visit: Visit, direct: Finding) -> None:
    reply, finding = visit.reply, visit.finding
    got_through = (
        reply and reply.status and (finding is None or not retry.RULES[reply.trouble or Trouble.GONE].proxy_may_help)
    )
    if got_through and visit.proxy:
        if route(visit) is not Route.PROXY and len(visit.task.hops) == len(direct.redirects):
            _set_route(visit, Route.PROXY)
        return
    if finding is None:
        return
    visit.finding = direct
    if route(visit) is Route.TRIAL:
        visit.close_lane("host_down", "The host kept failing, through proxies too, so its other URLs were given up.")
    if route(visit) is Route.TRIAL or (visit.task.proxy_misses and route(visit) is Route.DIRECT):
        _set_route(visit, Route.NO_USE)


def _set_route(visit: Visit, chosen: Route) -> None:
    host = visit.host
    host.route, host.routed_at = chosen, visit.started
    visit.node.hosts.change(visit.host_key, host)
