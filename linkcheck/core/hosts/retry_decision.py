"""After a request has failed: another try, or the URL's verdict. The tries are counted in the task."""

from dataclasses import dataclass

from msgspec.structs import replace

from linkcheck.core.hosts import retry_rules
from linkcheck.core.hosts.feedback import Advice
from linkcheck.core.hosts.retry_rules import Sign
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.outcome import Done, Retry
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.options.declarations import Options

# In backoff units:
_WAIT_WHEN_IN_DOUBT = 2.0
_OFFLINE_POLL, _OFFLINE_PATIENCE, _NEVER_ONLINE_PATIENCE = 2.0, 600.0, 3.0

# How often a URL may be throttled: by a 429; by a 403 or 503, which may be its own fault.
_MOST_THROTTLES, _MOST_OTHER_THROTTLES = 8, 4
_SAME_FOR_ALL_ITS_URLS = (Trouble.NO_SUCH_DOMAIN, Trouble.NAME_FILTERED, Trouble.NO_IPV6)


@dataclass(frozen=True, slots=True)
class Situation:
    """What the decision needs to know besides the task, the reply and the advice."""

    options: Options
    now: float
    jitter: float = 0.5  # random, from 0 to 1
    host_answered_at: float = 0.0  # 0 where the host has not answered lately
    was_online: bool = True  # this worker's network has been seen to work
    used_head: bool = False


def timeout_for(task: Task, options: Options) -> float:
    """A check of a host that was given up is brief, since the job can't end while it is open."""
    return options.timeout / (3 if task.kind is Kind.HOST_CHECK else 1)


def decide(task: Task, reply: Reply, advice: Advice, at: Situation) -> Retry | Done:
    assert reply.trouble is not None
    rule, unit = retry_rules.RULES[reply.trouble], at.options.retry_backoff
    if reply.trouble is Trouble.OFFLINE:
        task.offline_since = task.offline_since or at.now
        patience = _OFFLINE_PATIENCE if at.was_online else _NEVER_ONLINE_PATIENCE
        if at.now - task.offline_since <= patience * unit:
            return Retry(_OFFLINE_POLL * unit)
    elif advice.is_throttled:
        return _after_throttling(task, reply, advice, at)
    elif at.used_head:
        task.start_again_by_get()
        return Retry()
    elif advice.gives_up or _asks_too_long_a_wait(advice, at):
        pass  # no other try
    elif (rule.backoff or reply.trouble is Trouble.TOO_MANY_REQUESTS) and task.failures < at.options.retries:
        task.failures += 1
        if rule.may_be_throttling or not rule.backoff:
            task.refused_at = at.now
        return Retry(max(retry_rules.backoff(rule, task.failures, unit, at.jitter), advice.asked_wait or 0.0))
    elif advice.is_doubtful and reply.is_forbidden and not task.direct and task.throttles < _MOST_OTHER_THROTTLES:
        task.throttles, task.refused_at = task.throttles + 1, at.now
        return Retry(_WAIT_WHEN_IN_DOUBT * unit)
    return _verdict(task, reply, advice, at)


def _verdict(task: Task, reply: Reply, advice: Advice, at: Situation) -> Done:
    assert reply.trouble is not None
    rule = retry_rules.RULES[reply.trouble]
    tries = (
        f", on the last of {task.attempts} tries"
        if task.attempts > 1 and rule.backoff and rule.sign is not Sign.NOTHING
        else ""
    )
    finding = task.finding(rule.reason, f"{reply.evidence}{tries}.", reply.status, at.now)
    if advice.gives_up:
        for_host = Finding("host_down", f"The host kept failing ({_clause(reply)}), so its other URLs were given up.")
        return Done(finding, replace(for_host, checked_at=int(at.now)))
    is_out_of_reach = (rule.sign is Sign.DEAD or reply.trouble is Trouble.OFFLINE) and not at.host_answered_at
    if reply.trouble in _SAME_FOR_ALL_ITS_URLS or is_out_of_reach:
        return Done(finding, Finding(finding.reason, finding.detail))
    return Done(finding)


def _after_throttling(task: Task, reply: Reply, advice: Advice, at: Situation) -> Retry | Done:
    assert reply.trouble is not None
    is_repeat, rule = task.refused_at > 0, retry_rules.RULES[reply.trouble]
    is_429 = reply.trouble is Trouble.TOO_MANY_REQUESTS
    # A repeated refusal counts against this URL only if the host has served another since, and we waited long enough.
    if not is_repeat or (at.host_answered_at > task.refused_at and not advice.came_too_soon):
        task.throttles += 1
    task.refused_at = at.now
    if _asks_too_long_a_wait(advice, at):
        detail = f"{reply.evidence}, with a Retry-After of {advice.asked_wait:,.0f} s, which is too long to wait."
        return Done(task.finding("rate_limited", detail, reply.status, at.now))
    if not advice.gives_up and task.throttles <= (_MOST_THROTTLES if is_429 else _MOST_OTHER_THROTTLES):
        # The host is paused, so the task needs no wait of its own. A URL that is refused again goes to the back of the
        # queue. Otherwise two pages that always fail would take turns, and the host would seem to serve nothing.
        return Retry(goes_last=is_repeat)
    tries = f" and {task.attempts} tries" if task.attempts > 1 else ""
    detail = f"{reply.evidence}, even after slowing down{tries}."
    finding = task.finding(rule.reason, detail, reply.status, at.now)
    if not advice.gives_up:
        return Done(finding)
    reason = rule.reason if rule.sign is Sign.NOTHING else "host_down"
    for_host = Finding(reason, f"The host refused every request ({_clause(reply)}), however slowly it came.")
    return Done(finding, replace(for_host, checked_at=int(at.now)))


def _asks_too_long_a_wait(advice: Advice, at: Situation) -> bool:
    return (advice.asked_wait or 0.0) > at.options.max_retry_after


def _clause(reply: Reply) -> str:
    return reply.evidence[:1].lower() + reply.evidence[1:]
