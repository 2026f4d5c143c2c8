"""Which way a request goes: directly, or through which proxy. A proxy's failure never makes a link broken.

By default a request goes directly. If the host blocks us or can't be reached, that finding is kept in `task.direct`
while the proxies are tried, and it stands if they do no better. A "miss" is a try in which a proxy did not reach the
host. An "exit" is the address from which a proxy reaches it, which changes with the session.
"""

from collections import defaultdict
from dataclasses import dataclass

from linkcheck.core.hosts import proxy_health
from linkcheck.core.hosts.host_state import HostState, Route
from linkcheck.core.hosts.proxy_health import Health
from linkcheck.core.hosts.retry_rules import RULES
from linkcheck.core.model.findings import Finding, Verdict
from linkcheck.core.model.outcome import Done, Outcome, Retry
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Task

_ROUTE_KEPT, _TRIAL_LASTS = 3600.0, 120.0
# A URL's tries on proxies that have reached no site yet; fewer if it has a direct finding to fall back on.
_MOST_SWITCHES, _MOST_SWITCHES_IN_FALLBACK = 6, 3
_ENOUGH_MISSES, _MOST_EXITS, _MOST_DENIALS = 2, 4, 3
_LATELY = 5.0  # a proxy that worked this lately is not blamed for one miss
_POLL, _PATIENCE = 2.0, 20.0  # in backoff units
_NOT_REACHED = (Trouble.CONNECT_TIMEOUT, Trouble.PROXY_MISS)
_WALLS = (Trouble.WALL, Trouble.VENDOR_FORBIDDEN)
_GATEWAY_ERRORS = (500, 503, 504)  # a 502 counts as the proxy's in any case
_RE_SIGNED = (Trouble.CERTIFICATE_UNTRUSTED, Trouble.ISSUER_MISSING)


@dataclass(slots=True)
class Pool:
    """The proxies that a request may take."""

    labels: list[str]
    health: defaultdict[str, Health]
    is_mandatory: bool = False  # no request may go direct
    is_spent: bool = False  # `proxy_budget` is used up


def route(host: HostState, now: float) -> Route:
    kept = _TRIAL_LASTS if host.route is Route.TRIAL else _ROUTE_KEPT
    return host.route if now - host.routed_at < kept else Route.DIRECT


def wants_proxy(task: Task, host: HostState, is_mandatory: bool, now: float) -> bool:
    """On a host that was given up and is now tried through proxies, it also gives the task the host's finding."""
    if route(host, now) is Route.TRIAL and not (task.direct or is_mandatory):
        task.direct = Finding(host.trial_reason, f"The host kept failing: {host.why}.", checked_at=int(now))
    return is_mandatory or task.direct is not None or route(host, now) is Route.PROXY


def choose(task: Task, host: HostState, site: str, pool: Pool, now: float, unit: float) -> str | Retry | Done:
    """The label of the proxy to use, "" to go directly, or an outcome where the request can't be sent."""
    allowed = [label for label in pool.labels if label not in task.denied_by]
    label = proxy_health.choose(allowed, pool.health, f"{site} {host.exit}", task.failed_proxies, now)
    may_wait = False
    if pool.is_spent:
        why = "The proxy budget is spent"
    elif not allowed or len(task.denied_by) >= _MOST_DENIALS:
        why = "The proxy does not let us reach this host"
    elif len(task.failed_proxies) - task.proxy_misses >= (
        _MOST_SWITCHES_IN_FALLBACK if task.direct else _MOST_SWITCHES
    ):
        why = "No proxy that was tried has reached this or any other host"
    elif label is None:
        why, may_wait = "Every proxy is failing", True
    else:
        return label
    if task.direct:
        return Done(task.direct)
    if not pool.is_mandatory:
        return ""
    task.offline_since = task.offline_since or now
    if may_wait and now - task.offline_since < _PATIENCE * unit:
        return Retry(_POLL * unit)
    return Done(task.finding("proxy_failed", f"{why}.", None, now), Finding("proxy_failed", f"{why}."))


def session(task: Task, host: HostState) -> str:
    """What the proxy's session id is made from. It stays the same for a host, and changes after a failure. An exit
    that got past a bot wall is kept for the host's other URLs."""
    return f"{host.exit} {len(task.failed_proxies) - task.walled_exits}"


def blame_proxy_for_server_error(reply: Reply, health: Health, now: float) -> None:
    """Over plain HTTP a proxy can write a 5xx itself. Until it has reached some site, assume that it did."""
    is_unmarked_error = reply.status in _GATEWAY_ERRORS and reply.trouble not in _WALLS
    if is_unmarked_error and "retry-after" not in reply.headers and not health.is_proven(now):
        reply.trouble, reply.evidence = Trouble.PROXY_MISS, f"The proxy did not reach the host (status {reply.status})"
        reply.status = 0


def needs_another(task: Task, host: HostState, reply: Reply, label: str, pool: Pool, now: float) -> bool:
    """Updates the task, the host and the proxy's health, and says whether to try another proxy or exit."""
    health = pool.health[label]
    if reply.trouble is Trouble.PROXY_FAULT:
        health.failed(reply.evidence, now)
        return True
    if reply.trouble in _RE_SIGNED and not health.keeps_certificates:
        reply.trouble, reply.evidence = Trouble.PROXY_DENIAL, "The certificate is not trusted, and may be the proxy's"
    if reply.trouble is Trouble.PROXY_DENIAL:
        task.denied_by.append(label)
        return True
    if reply.status:
        _note_success(task, label, pool, now)
        return _retries_after_wall(task, host, reply, label, now)
    if reply.trouble not in (*_NOT_REACHED, Trouble.RESET, Trouble.SILENCE):
        return False
    task.failed_proxies.append(label)
    if route(host, now) is Route.TRIAL:
        # The misses are counted for the whole host, or a dead host would cost proxy traffic for each of its URLs.
        host.proxy_misses += 1 if health.is_proven(now) else 0.5
        return host.proxy_misses < _ENOUGH_MISSES
    if not health.is_proven(now):
        return True  # a miss says something about the host only when the proxy reaches others
    if reply.trouble in _NOT_REACHED:
        reply.trouble = Trouble.PROXY_MISS
    task.proxy_misses += 1
    # Without a direct verdict to fall back on, the retry table takes over, and its next try takes another exit.
    return task.direct is not None and task.proxy_misses < _ENOUGH_MISSES


def _retries_after_wall(task: Task, host: HostState, reply: Reply, label: str, now: float) -> bool:
    is_shut_out = reply.trouble is Trouble.FORBIDDEN and not host.pace.is_answering(now)
    if reply.trouble not in _WALLS and not is_shut_out:
        return False
    task.failed_proxies.append(label)
    task.proxy_misses += 1
    task.walled_exits += 1
    if task.walled_exits >= _MOST_EXITS or (task.walled_exits > 1 and route(host, now) is Route.NO_USE):
        if not task.direct:
            host.route, host.routed_at = Route.NO_USE, now
        return False
    return True


def _note_success(task: Task, label: str, pool: Pool, now: float) -> None:
    """This proxy reached the host, so the proxies that missed it were at fault."""
    pool.health[label].worked(now)
    for other in set(task.failed_proxies):
        if now - pool.health[other].worked_at > _LATELY and not task.walled_exits:
            pool.health[other].failed("It did not reach a host that another proxy reached", now)


def falls_back(done: Done, task: Task, host: HostState, trouble: Trouble, now: float, retries: int) -> bool:
    """Whether to try the proxies after a direct request has failed. If so, it prepares the task and the host."""
    if not RULES[trouble].proxy_may_help or route(host, now) is Route.NO_USE:
        return False
    # If the host serves us its other pages, a proxy won't help with this one.
    if not (trouble in _WALLS or route(host, now) is Route.PROXY or not host.pace.is_answering(now)):
        return False
    task.direct = done.finding
    task.failures = 0 if done.finding.verdict is Verdict.BLOCKED else retries
    if done.host_finding:
        host.route, host.routed_at, host.proxy_misses = Route.TRIAL, now, 0
        host.trial_reason = done.host_finding.reason
    return True


def after_fallback(
    outcome: Outcome | None, task: Task, host: HostState, through_proxy: Reply | None, now: float
) -> Outcome | None:
    """Remembers in the host whether the proxies helped. If they did not, the direct finding stands."""
    assert task.direct is not None
    trouble = through_proxy.trouble if through_proxy else None
    if through_proxy and through_proxy.status and not (trouble and RULES[trouble].proxy_may_help):
        if route(host, now) is not Route.PROXY and len(task.hops) == len(task.direct.redirects):
            host.route, host.routed_at = Route.PROXY, now
        return outcome
    if not isinstance(outcome, Done):
        return outcome
    was = route(host, now)
    if was is Route.TRIAL or (was is Route.DIRECT and (task.proxy_misses or task.denied_by)):
        host.route, host.routed_at = Route.NO_USE, now
    if was is Route.TRIAL and task.direct.verdict is Verdict.UNREACHABLE:
        detail = "The host kept failing, through proxies too, so its other URLs were given up."
        return Done(task.direct, Finding("host_down", detail, checked_at=int(now)))
    return Done(task.direct)
