"""Chooses a request's proxy, and keeps a proxy's failures from becoming a link's verdict."""

import logging
import urllib.request
from functools import cache

from scrapy import Request
from scrapy.http import Response

from linkcheck.core import urls
from linkcheck.core.hosts import proxies, proxy_health
from linkcheck.core.hosts.host_state import Route
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Kind
from linkcheck.crawl.visit import Visit

logger = logging.getLogger(__name__)

ROUTE_KEPT = 3600.0
_TRIAL_LASTS = 120.0
_MOST_SWITCHES, _TRIAL_SWITCHES = 6, 3  # misses by proxies that have reached nothing yet
_ENOUGH_MISSES = 2
_LATELY = 5.0  # a proxy that worked this lately is not blamed for one miss
_POLL, _PATIENCE = 2.0, 20.0  # in units of the `retry_backoff` option
_NOT_REACHED = (Trouble.CONNECT_TIMEOUT, Trouble.PROXY_MISS)


@cache
def _environment() -> dict[str, str]:
    return urllib.request.getproxies_environment()


def environment_proxy(visit: Visit) -> str:
    """The proxy that HTTPS_PROXY and its kin name for this URL, where the job has no pool."""
    named = _environment()
    proxy = named.get(visit.location.scheme) or named.get("all")
    if not proxy or visit.job.pool or urllib.request.proxy_bypass_environment(visit.location.authority, named):  # type: ignore[attr-defined]
        return ""
    return (proxy if "://" in proxy else f"http://{proxy}").rstrip("/")


def _pool(visit: Visit) -> dict[str, str]:
    if proxy := environment_proxy(visit):
        return {proxies.label(proxy): proxy}
    return {} if visit.task.kind is Kind.ARCHIVE else visit.job.pool


def _never_direct(visit: Visit) -> bool:
    return visit.options.proxy_mode == "always" or not visit.job.pool


def route(visit: Visit) -> Route:
    host = visit.host
    kept = _TRIAL_LASTS if host.route is Route.TRIAL else ROUTE_KEPT
    return host.route if visit.started - host.routed_at < kept else Route.DIRECT


def is_over_budget(visit: Visit) -> bool:
    budget = visit.options.proxy_budget
    if budget and visit.job.proxy_bytes >= budget:
        visit.settlement.notices["proxy budget"] = f"The proxy budget of {budget:,} bytes is spent."
        return True
    return False


class ProxyRotationMiddleware:
    def __init__(self) -> None:
        self._reported: set[tuple[str, str]] = set()

    async def process_request(self, request: Request) -> Request | Response | None:
        visit = Visit.of(request)
        task, pool = visit.task, _pool(visit)
        if not pool:
            return None
        if route(visit) is Route.TRIAL and not (task.direct or _never_direct(visit)):
            task.direct = Finding(
                "host_down", f"The host kept failing: {visit.host.why}.", checked_at=int(visit.started)
            )
        if not (_never_direct(visit) or task.direct or route(visit) is Route.PROXY):
            return None
        await visit.node.proxies.refresh(visit.job)
        site, now = urls.Location(visit.target).host, visit.node.clock.now()
        label = proxy_health.choose(list(pool), visit.node.proxies.health, site, task.failed_proxies, now)
        if is_over_budget(visit):
            return _without_proxy(visit, request, "The proxy budget is spent", may_wait=False)
        if len(task.failed_proxies) - task.proxy_misses >= (_TRIAL_SWITCHES if task.direct else _MOST_SWITCHES):
            return _without_proxy(visit, request, "No proxy that was tried has reached this or any other host", False)
        if label is None:
            return _without_proxy(visit, request, "Every proxy is failing", may_wait=True)
        visit.proxy_label = label
        visit.proxy = proxies.with_session(pool[label], f"{visit.job.uid} {site} {len(task.failed_proxies)}")
        return None

    def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = Visit.of(request)
        reply = visit.reply
        if reply is None or not visit.proxy:
            return response
        tunnelled = visit.location.scheme == "https" or visit.proxy.startswith("socks")
        if own := proxies.own_trouble(reply, tunnelled):
            (reply.trouble, reply.evidence), reply.status = own, 0
        visit.settlement.proxy_bytes[visit.proxy_label] = reply.wire_bytes
        visit.job.proxy_bytes += reply.wire_bytes
        if reply.status:
            _credit(visit)
        if not self._needs_another(visit, reply):
            return response
        visit.note(f"{visit.url} through {visit.proxy_label}: {reply.evidence}")
        # Coming round to the same proxy again, it gets time to prove itself on other hosts.
        visit.go_on(visit.options.retry_backoff * (visit.task.failed_proxies.count(visit.proxy_label) > 1))
        return request

    def _needs_another(self, visit: Visit, reply: Reply) -> bool:
        task, label, now = visit.task, visit.proxy_label, visit.node.clock.now()
        health = visit.node.proxies.health[label]
        if reply.trouble is Trouble.PROXY_FAULT:
            health.failed(reply.evidence, now)
            self._report(visit, f"Proxy {label}: {reply.evidence}.")
            return True
        if reply.status and reply.trouble is not Trouble.WALL:
            return False
        if not reply.status and reply.trouble not in (*_NOT_REACHED, Trouble.RESET, Trouble.SILENCE):
            return False
        task.failed_proxies.append(label)
        if route(visit) is Route.TRIAL:
            # All the host's URLs share one trial, or a dead host would cost the pool requests for each of them.
            visit.host.proxy_misses += 1 if health.is_proven(now) else 0.5
            visit.node.hosts.change(visit.host_key, visit.host)
            return visit.host.proxy_misses < _ENOUGH_MISSES
        if not health.is_proven(now):
            return True  # a miss says something about the host only when the proxy reaches others
        if reply.trouble in _NOT_REACHED:
            reply.trouble = Trouble.PROXY_MISS
        task.proxy_misses += 1
        # Without a direct verdict to fall back on, the retry table takes over, and its next try takes another exit.
        return bool(task.direct or reply.status) and task.proxy_misses < _ENOUGH_MISSES

    def _report(self, visit: Visit, notice: str) -> None:
        visit.settlement.notices[f"proxy {visit.proxy_label}"] = notice
        if (visit.job.uid, notice) not in self._reported:
            self._reported.add((visit.job.uid, notice))
            logger.info(notice)


def _credit(visit: Visit) -> None:
    """This proxy reached the host, so those that missed it were to blame."""
    health, now = visit.node.proxies.health, visit.node.clock.now()
    health[visit.proxy_label].worked(now)
    for label in set(visit.task.failed_proxies):
        if now - health[label].worked_at > _LATELY:
            health[label].failed("It did not reach a host that another proxy reached", now)


def _without_proxy(visit: Visit, request: Request, why: str, may_wait: bool) -> Request | Response | None:
    task, unit = visit.task, visit.options.retry_backoff
    if task.direct:
        visit.finding = task.direct
        return visit.response(request)
    if not _never_direct(visit):
        return None
    task.offline_since = task.offline_since or visit.started
    if may_wait and visit.started - task.offline_since < _PATIENCE * unit:
        visit.go_on(_POLL * unit)
        return request
    visit.conclude("proxy_failed", f"{why}.")
    visit.close_lane("proxy_failed", f"{why}.")
    return visit.response(request)
