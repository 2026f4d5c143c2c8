"""Chooses a request's proxy, and keeps a proxy's failures from counting against the link."""

import logging
import urllib.request
from functools import cache

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from linkcheck.core import urls
from linkcheck.core.hosts import proxies, routing
from linkcheck.core.model.outcome import Retry
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.middlewares.base import VisitMiddleware
from linkcheck.crawl.responses import ReplyResponse

logger = logging.getLogger(__name__)


@cache
def _environment() -> dict[str, str]:
    return urllib.request.getproxies_environment()


def _environment_proxy(location: urls.Location) -> str:
    """The proxy that HTTPS_PROXY, HTTP_PROXY or ALL_PROXY names for this URL."""
    named = _environment()
    proxy = named.get(location.scheme) or named.get("all")
    if not proxy or proxies.is_in_listed_range(location.host, named.get("no", "")):
        return ""
    exempt = {"no": proxies.listed_names(named.get("no", ""))}
    if urllib.request.proxy_bypass_environment(location.authority, exempt):  # type: ignore[attr-defined]
        return ""
    return (proxy if "://" in proxy else f"http://{proxy}").rstrip("/")


def is_over_budget(visit: Visit) -> bool:
    budget = visit.options.proxy_budget
    if budget and visit.job.proxy_bytes >= budget:
        visit.settlement.notices["proxy budget"] = f"The proxy budget of {budget:,} bytes is spent."
        return True
    return False


class ProxyRotationMiddleware(VisitMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._reported: set[tuple[str, str]] = set()

    async def process_request(self, request: Request) -> Response | None:
        visit = Visit.of(request)
        task, known = visit.task, _proxies_for(visit)
        if not known or not routing.wants_proxy(task, visit.host, _is_mandatory(visit), visit.started):
            return None
        await self.node.frontier.proxies.refresh(visit.job)
        site, unit = urls.Location(visit.target).host, visit.options.retry_backoff
        chosen = routing.choose(task, visit.host, site, self._pool(visit), visit.now(), unit)
        if not isinstance(chosen, str):
            return self.end_unsent(request, chosen)
        if chosen:
            seed = f"{visit.job.uid} {site} {routing.session(task, visit.host)}"
            visit.proxy_label, visit.proxy = chosen, proxies.with_session(known[chosen], seed)
            request.meta["proxy"] = visit.proxy
        return None

    def process_response(self, request: Request, response: ReplyResponse) -> Response:
        visit = Visit.of(request)
        reply, sent = response.reply, response.sent
        if sent is None or sent.proxy != visit.proxy:
            visit.proxy = ""  # a user's middleware has set another proxy, or none
        if visit.outcome or sent is None or not sent.proxy:
            return response
        if not visit.proxy:
            # We don't know whether the user's own proxy reaches any host, so its failure is not held against this one.
            reply.trouble = Trouble.PROXY_FAULT if reply.trouble is Trouble.PROXY_MISS else reply.trouble
            return response
        label, task, host = visit.proxy_label, visit.task, visit.host
        visit.settlement.proxy_bytes[label] = reply.wire_bytes
        visit.job.proxy_bytes += reply.wire_bytes
        if not sent.is_tunnelled:
            routing.blame_proxy_for_server_error(reply, self.node.frontier.proxies.health[label], visit.now())
        elif reply.status and sent.location.scheme == "https" and not visit.options.insecure:
            self.node.frontier.proxies.health[label].keeps_certificates = True
        walls_before = task.walled_exits
        needs_another = routing.needs_another(task, host, reply, label, self._pool(visit), visit.now())
        if task.walled_exits > walls_before and sent.exit == host.exit:
            host.exit += 1
        visit.save_host()
        if reply.trouble in (Trouble.PROXY_FAULT, Trouble.PROXY_DENIAL):
            self._report(visit, reply)
        if needs_another:
            visit.note(f"{visit.url} through {label}: {reply.evidence}")
            # Before the same proxy is tried again, it gets time to show on other hosts whether it works.
            is_again = task.failed_proxies.count(label) > 1 and not reply.status
            visit.end(Retry(visit.options.retry_backoff if is_again else 0.0))
        return response

    def _pool(self, visit: Visit) -> routing.Pool:
        labels = list(_proxies_for(visit))
        return routing.Pool(labels, self.node.frontier.proxies.health, _is_mandatory(visit), is_over_budget(visit))

    def _report(self, visit: Visit, reply: Reply) -> None:
        notice = f"Proxy {visit.proxy_label}: {reply.evidence}."
        kind = "denial" if reply.trouble is Trouble.PROXY_DENIAL else "fault"
        visit.settlement.notices[f"proxy {visit.proxy_label} {kind}"] = notice
        if (visit.job.uid, notice) not in self._reported:
            self._reported.add((visit.job.uid, notice))
            logger.info(notice)


def _proxies_for(visit: Visit) -> dict[str, str]:
    """The proxies that this visit may use, by label. HTTPS_PROXY and the like count only if the job has no pool."""
    if visit.job.pool:
        return visit.job.pool if visit.may_use_pool else {}
    proxy = _environment_proxy(visit.location)
    return {proxies.label(proxy): proxy} if proxy else {}


def _is_mandatory(visit: Visit) -> bool:
    return visit.options.proxy_mode == "always" or not visit.job.pool
