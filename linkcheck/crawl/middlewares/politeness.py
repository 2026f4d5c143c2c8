"""Learns each host's pace and health from its replies. The frontier enforces what is decided here."""

import zlib

from scrapy import Request
from scrapy.http import Response

from linkcheck.core import urls
from linkcheck.core.hosts import pacing, retry
from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.hosts.retry import Sign
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Kind
from linkcheck.core.recent import Recent
from linkcheck.crawl.visit import Visit
from linkcheck.store.messages import Closure, to_json

_LONGEST_CLOSURE = 86_400.0
_ARCHIVE_CLOSURE = 3600.0


class PolitenessMiddleware:
    def __init__(self) -> None:
        self._first_members: Recent[tuple[str, str]] = Recent(16_384)  # by family: the host's name and key

    def process_request(self, request: Request) -> Request | None:
        """Hosts on one domain or address get a common pace, which is cut only if they turn out to share a limit."""
        visit = Visit.of(request)
        name = visit.location.host.removeprefix("www.")
        if visit.task.kind is Kind.ARCHIVE:
            return None
        for family in (f"domain/{urls.registrable_domain(name)}", *(f"address/{each}" for each in visit.addresses[:1])):
            first_name, first_key = self._first_members.get(family) or self._first_members.put(
                family, (name, visit.host_key)
            )
            if first_name != name:
                _join(visit, first_key, visit.node.hosts.get(first_key), family)
                _join(visit, visit.host_key, visit.host, family)
        if visit.host.families and not visit.claim.families:
            visit.node.hosts.change(visit.host_key, visit.host)
            visit.go_on()
            return request
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        visit = Visit.of(request)
        reply = visit.reply
        if reply is None:
            return response
        now, host = visit.node.clock.now(), visit.host
        attempt = pacing.Attempt(
            zlib.crc32(visit.url.encode()), visit.started, now, visit.claim.rate, visit.task.refused_at
        )
        rule = retry.RULES[reply.trouble] if reply.trouble else None
        if rule is None or rule.sign is Sign.ANSWERING:
            _answered(visit, attempt, reply)
            visit.node.queue.free_slot(visit)
            return response
        if visit.uses_head and reply.trouble is not Trouble.TOO_MANY_REQUESTS:
            return response  # only a GET counts against a host
        if reply.status in (429, 503) and reply.trouble is not Trouble.WALL:
            visit.retry_after = retry.retry_after(reply.headers, now)
        if reply.trouble is Trouble.TOO_MANY_REQUESTS:
            visit.pushed_back = True
            _told_to_slow_down(visit, attempt)
        elif rule.push_back_in_a_run:
            visit.pushed_back = host.pace.refused_once(attempt)
            if visit.pushed_back:
                _cut_families(visit, attempt)
        host.why = reply.evidence
        _hold(visit, rule, now)
        return response


def _join(visit: Visit, key: str, host: HostState | None, family: str) -> None:
    kind = family.partition("/")[0]
    if host and not any(joined.startswith(kind) for joined in host.families):
        host.families = [*host.families, family]
        visit.node.hosts.change(key, host)


def _families(visit: Visit, attempt: pacing.Attempt) -> list[tuple[str, HostState, pacing.Attempt]]:
    member = zlib.crc32(visit.host_key.encode())
    return [
        (
            share.key,
            visit.node.hosts.adopt(share.key, share.state, pacing.FAMILY_START_RATE),
            pacing.Attempt(member, attempt.started, attempt.now, share.rate),
        )
        for share in visit.claim.families
    ]


def _answered(visit: Visit, attempt: pacing.Attempt, reply: Reply) -> None:
    host = visit.host
    ceiling = visit.options.host_rate if visit.rule.rate is None else visit.rule.rate
    step = pacing.step_for(ceiling)
    host.pace.answered(attempt, reply.latency, ceiling, step)
    host.breaker.succeeded()
    visit.node.hosts.change(visit.host_key, host)
    for key, family, its_attempt in _families(visit, attempt):
        family.pace.answered(its_attempt, 0.0, 0.0, step)  # its members' latencies say nothing about each other
        visit.node.hosts.change(key, family)


def _told_to_slow_down(visit: Visit, attempt: pacing.Attempt) -> None:
    pace = visit.host.pace
    if not _cut_families(visit, attempt):
        pace.told_to_slow_down(attempt)
    if pace.fruitless >= pacing.FRUITLESS_CUTS:
        visit.gives_up, pace.fruitless = True, 0


def _cut_families(visit: Visit, attempt: pacing.Attempt) -> bool:
    """Says whether the limit that was met is a family's."""
    is_shared = False
    for key, family, its_attempt in _families(visit, attempt):
        shares = family.pace.shares_the_limit(its_attempt)
        # Members that refuse us whatever the pace must not stop the others, so a family's pause does not grow.
        pause = min(visit.retry_after or visit.options.retry_backoff, visit.options.max_retry_after)
        visit.node.hosts.change(key, family, attempt.now + pause if shares else 0.0)
        is_shared |= shares and family.pace.is_answering(attempt.now)
    return is_shared


def _hold(visit: Visit, rule: retry.Rule, now: float) -> None:
    """Decides how long the host is left alone."""
    host, unit, asked = visit.host, visit.options.retry_backoff, visit.retry_after
    pause, closed = 0.0, None
    if visit.pushed_back:
        pause = host.pace.pause(unit)
    elif rule.sign in (Sign.ERRING, Sign.ABSENT):
        pause = unit * host.breaker.failed(rule.sign, visit.started, now)
        if host.breaker.gives_up(rule.sign, host.pace.is_answering(now), unit):
            visit.gives_up, pause = True, 0.0
    if visit.task.kind is Kind.ARCHIVE and visit.pushed_back:
        asked = max(asked or 0.0, _ARCHIVE_CLOSURE, visit.options.max_retry_after + 1)
        visit.retry_after = asked
    if asked and asked <= visit.options.max_retry_after:
        pause = max(pause, asked)
    elif asked and (visit.pushed_back or not host.pace.is_answering(now)):
        reason = "rate_limited" if visit.pushed_back else rule.reason
        finding = Finding(reason, f"The host asked for a pause of {asked:,.0f} s, so this URL was not requested.")
        closed = Closure(now + min(asked, _LONGEST_CLOSURE), to_json(finding))
    visit.node.hosts.change(visit.host_key, host, now + pause if pause else 0.0, closed)
