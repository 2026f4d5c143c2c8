"""The retry decision: after trouble, another try or the verdict. It counts the try in the task."""

from dataclasses import dataclass

from msgspec.structs import replace

from linkcheck.core.hosts import retry_rules
from linkcheck.core.hosts.feedback import Lesson
from linkcheck.core.hosts.retry_rules import Sign
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.outcome import Done, Retry
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.options.declarations import Options

# In units of the `retry_backoff` option:
_SECOND_LOOK = 2.0
_OFFLINE_POLL, _OFFLINE_PATIENCE, _NEVER_ONLINE_PATIENCE = 2.0, 600.0, 3.0

_MOST_THROTTLES, _MOST_UNNAMED_THROTTLES = 8, 4  # by a 429; by a refusal that may as well be the page's own
_TRUE_OF_THE_HOST = (Trouble.NO_SUCH_DOMAIN, Trouble.NAME_FILTERED, Trouble.NO_IPV6, Trouble.OFFLINE)


@dataclass(frozen=True, slots=True)
class Situation:
    """What the decision needs to know besides the task, the reply and its lesson."""

    options: Options
    now: float
    jitter: float = 0.5  # random, from 0 to 1
    host_answered_at: float = 0.0  # 0 where it has not lately
    was_online: bool = True  # this worker's network has been seen to work
    used_head: bool = False


def timeout_for(task: Task, options: Options) -> float:
    """A look at a host that was given up is brief, since the job can't end while one is open."""
    return options.timeout / (3 if task.kind is Kind.HOST else 1)


def decide(task: Task, reply: Reply, lesson: Lesson, at: Situation) -> Retry | Done:
    assert reply.trouble is not None
    rule, unit = retry_rules.RULES[reply.trouble], at.options.retry_backoff
    if reply.trouble is Trouble.OFFLINE:
        task.offline_since = task.offline_since or at.now
        patience = _OFFLINE_PATIENCE if at.was_online else _NEVER_ONLINE_PATIENCE
        if at.now - task.offline_since <= patience * unit:
            return Retry(_OFFLINE_POLL * unit)
    elif lesson.pushed_back:
        return _after_push_back(task, reply, lesson, at)
    elif at.used_head:
        task.start_again_by_get()
        return Retry()
    elif lesson.gives_up or _asks_too_much(lesson, at):
        pass
    elif (rule.backoff or reply.trouble is Trouble.TOO_MANY_REQUESTS) and task.failures < at.options.retries:
        task.failures += 1
        if rule.may_be_push_back or not rule.backoff:
            task.refused_at = at.now
        return Retry(max(retry_rules.backoff(rule, task.failures, unit, at.jitter), lesson.asked_wait or 0.0))
    elif lesson.is_doubtful and reply.is_forbidden and not task.direct and task.throttles < _MOST_UNNAMED_THROTTLES:
        task.throttles, task.refused_at = task.throttles + 1, at.now
        return Retry(_SECOND_LOOK * unit)
    return _verdict(task, reply, lesson, at)


def _verdict(task: Task, reply: Reply, lesson: Lesson, at: Situation) -> Done:
    assert reply.trouble is not None
    rule = retry_rules.RULES[reply.trouble]
    tries = (
        f", on the last of {task.attempts} tries"
        if task.attempts > 1 and rule.backoff and rule.sign is not Sign.NOTHING
        else ""
    )
    finding = task.finding(rule.reason, f"{reply.evidence}{tries}.", reply.status, at.now)
    if lesson.gives_up:
        rest = Finding("host_down", f"The host kept failing ({_clause(reply)}), so its other URLs were given up.")
        return Done(finding, replace(rest, checked_at=int(at.now)))
    if reply.trouble in _TRUE_OF_THE_HOST or (rule.sign is Sign.DEAD and not at.host_answered_at):
        return Done(finding, Finding(finding.reason, finding.detail))
    return Done(finding)


def _after_push_back(task: Task, reply: Reply, lesson: Lesson, at: Situation) -> Retry | Done:
    assert reply.trouble is not None
    is_repeat, rule = task.refused_at > 0, retry_rules.RULES[reply.trouble]
    is_named = reply.trouble is Trouble.TOO_MANY_REQUESTS
    # While the host serves nobody, or is not ready yet, a refusal says nothing about this URL.
    if not is_repeat or (at.host_answered_at > task.refused_at and not lesson.came_too_soon):
        task.throttles += 1
    task.refused_at = at.now
    if _asks_too_much(lesson, at):
        detail = f"{reply.evidence}, with a Retry-After of {lesson.asked_wait:,.0f} s, which is too long to wait."
        return Done(task.finding("rate_limited", detail, reply.status, at.now))
    if not lesson.gives_up and task.throttles <= (_MOST_THROTTLES if is_named else _MOST_UNNAMED_THROTTLES):
        # The host's pause does the waiting. A URL that is refused again lets the others go first, or two pages that
        # always fail would take turns, and the host would seem to serve nothing.
        return Retry(goes_last=is_repeat)
    detail = f"{reply.evidence}, even after slowing down and {task.attempts} tries."
    finding = task.finding(rule.reason, detail, reply.status, at.now)
    if not lesson.gives_up:
        return Done(finding)
    reason = rule.reason if rule.sign is Sign.NOTHING else "host_down"
    rest = Finding(reason, f"The host refused every request ({_clause(reply)}), however slowly it came.")
    return Done(finding, replace(rest, checked_at=int(at.now)))


def _asks_too_much(lesson: Lesson, at: Situation) -> bool:
    return (lesson.asked_wait or 0.0) > at.options.max_retry_after


def _clause(reply: Reply) -> str:
    return reply.evidence[:1].lower() + reply.evidence[1:]
