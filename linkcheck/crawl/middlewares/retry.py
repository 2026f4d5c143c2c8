"""Applies the retry table: another try after a wait, or the verdict."""

import random

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.hosts import retry
from linkcheck.core.hosts.retry import Sign
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Kind, Tls
from linkcheck.crawl.visit import Visit

# In units of the `retry_backoff` option:
_RUN_SHOWS_WITHIN = 2.0
_LONGEST_THROTTLED_WAIT = 8.0
_OFFLINE_POLL, _OFFLINE_PATIENCE, _NEVER_ONLINE_PATIENCE = 2.0, 600.0, 3.0
_TRUE_OF_THE_HOST = (Trouble.NO_SUCH_DOMAIN, Trouble.NO_IPV6, Trouble.OFFLINE)


class RetryClassificationMiddleware:
    def process_request(self, request: Request) -> Response | None:
        """A 403 that was held back is tried again only if it proved to be part of a run."""
        visit = Visit.of(request)
        refusal, visit.task.draft = visit.task.draft, None
        if refusal is None or visit.host.pace.cut_at >= visit.task.refused_at:
            return None
        visit.finding, visit.verdict_trouble = (
            refusal,
            Trouble.VENDOR_FORBIDDEN if refusal.reason == "bot_wall" else None,
        )
        return visit.response(request)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        visit = Visit.of(request)
        reply, task = visit.reply, visit.task
        if reply is None or visit.finding:
            return response
        task.attempts += 1
        task.offline_since = task.offline_since if reply.trouble is Trouble.OFFLINE else 0.0
        task.elapsed_ms += round(reply.elapsed * 1000)
        visit.note(
            f"{'HEAD' if visit.uses_head else 'GET'} {visit.url}: {reply.evidence} ({reply.elapsed * 1000:.0f} ms)"
        )
        if reply.status and task.kind is Kind.LINK and (ignored := visit.job.spec.ignore.status_reason(reply.status)):
            visit.conclude("ignored_status", ignored, reply.status)
        elif reply.trouble:
            wait = _wait(visit, reply, reply.trouble)
            if wait is not None:
                visit.go_on(wait)
                return request
        return response


def start_again_by_get(visit: Visit) -> None:
    task = visit.task
    task.confirm_by_get, task.url, task.tls = True, "", Tls.VERIFIED
    task.hops, task.visited, task.cookies, task.warnings = [], [], [], []


def _wait(visit: Visit, reply: Reply, trouble: Trouble) -> float | None:
    """The wait before the next try. Where there is none, the visit has its finding."""
    task, rule, unit, now = visit.task, retry.RULES[trouble], visit.options.retry_backoff, visit.node.clock.now()
    if trouble is Trouble.OFFLINE:
        task.offline_since = task.offline_since or now
        patience = _OFFLINE_PATIENCE if visit.node.resolver.has_been_online else _NEVER_ONLINE_PATIENCE
        if now - task.offline_since <= patience * unit:
            return _OFFLINE_POLL * unit
    elif visit.pushed_back:
        return _throttled(visit, reply, now)
    elif visit.uses_head and task.tls is not Tls.UNCHAINED:
        start_again_by_get(visit)
        return 0.0
    elif rule.backoff and task.failures < visit.options.retries and not (visit.gives_up or _asks_too_much(visit)):
        task.failures += 1
        task.refused_at = now if rule.push_back_in_a_run else task.refused_at
        return max(retry.backoff(rule, task.failures, unit, random.random()), visit.retry_after or 0.0)
    tries = f", on the last of {task.attempts} tries" if task.attempts > 1 and rule.backoff else ""
    finding = visit.conclude(rule.reason, f"{reply.evidence}{tries}.", reply.status)
    visit.verdict_trouble = trouble
    is_answering = visit.host.pace.is_answering(now)
    if reply.status == 403 and rule.push_back_in_a_run and is_answering and not task.refused_at and not task.direct:
        task.draft, task.refused_at = finding, now
        return _RUN_SHOWS_WITHIN * unit
    if visit.gives_up:
        visit.close_lane("host_down", f"The host kept failing ({_clause(reply)}), so its other URLs were given up.")
    elif trouble in _TRUE_OF_THE_HOST or (rule.sign is Sign.DEAD and not is_answering):
        visit.close_lane(finding.reason, finding.detail)
    return None


def _throttled(visit: Visit, reply: Reply, now: float) -> float | None:
    task = visit.task
    task.throttles, task.refused_at = task.throttles + 1, now
    if _asks_too_much(visit):
        detail = f"{reply.evidence}, with a Retry-After of {visit.retry_after:,.0f} s, which is too long to wait."
    elif task.throttles > retry.THROTTLE_ALLOWANCE or visit.gives_up:
        detail = f"{reply.evidence}, even after slowing down and {task.attempts} tries."
    else:
        # The host's own pause does the waiting. A URL that is refused again and again also lets the others go first.
        waits = min(2.0 ** (task.throttles - 1) - 1, _LONGEST_THROTTLED_WAIT)
        return waits * visit.options.retry_backoff * random.uniform(0.75, 1.25)
    visit.conclude("rate_limited", detail, reply.status)
    if visit.gives_up:
        visit.close_lane("rate_limited", f"The host refused every request ({_clause(reply)}), however slowly it came.")
    return None


def _asks_too_much(visit: Visit) -> bool:
    return (visit.retry_after or 0.0) > visit.options.max_retry_after


def _clause(reply: Reply) -> str:
    return reply.evidence[:1].lower() + reply.evidence[1:]
