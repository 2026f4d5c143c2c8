"""Whether a host that was given up has come back.

Its URLs wait, with their verdicts drafted, while a helper tries it now and then. That never keeps the job from
ending: when nothing else is left, the helper has one last look, and the verdicts stand.
"""

from linkcheck.core.hosts import feedback
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.outcome import Await, Done, Established, Outcome, Retry, is_provisional
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.helpers.helper import helper_for

UP, DOWN = "up", "down"
_MOST_REVIVALS = 2
# In units of the `retry_backoff` option:
_FIRST_WAIT, _LONGEST_WAIT = 30.0, 240.0
_WORTH_A_LAST_LOOK = 10.0
_QUICK_FAILURE_MS = 2000  # a last look at a host that hangs would only make the job late


def ask(visit: Visit, done: Done, closure: Finding | None) -> Await | None:
    task = visit.task
    if not (closure and is_provisional(closure)) or task.kind is not Kind.LINK or task.revivals >= _MOST_REVIVALS:
        return None
    task.draft = done.finding
    helper = helper_for(visit, Kind.HOST, f"{visit.claim.lane}@{closure.checked_at}")
    helper.draft, helper.refused_at = closure, closure.checked_at + (visit.lesson.asked_wait or 0.0)
    helper.elapsed_ms = round(visit.reply.elapsed * 1000) if visit.reply else 0
    return Await(visit.job.witnesses.get(visit.claim.lane) or visit.url, helper, done.for_the_rest)


def before_try(visit: Visit, closure: Finding | None) -> Outcome | None:
    """None where it is time to try."""
    task, unit = visit.task, visit.options.retry_backoff
    since = visit.now() - task.refused_at
    if closure and not is_provisional(closure):
        return Established(DOWN)
    if visit.claim.job_is_ending:
        is_worth_it = since > max(_WORTH_A_LAST_LOOK * unit, 1.0) and task.elapsed_ms < _QUICK_FAILURE_MS
        if not is_worth_it:
            return Established(DOWN)
    elif (early := _wait(visit) - since) > 0:
        return Retry(early)
    task.elapsed_ms = 0
    return None


def _wait(visit: Visit) -> float:
    wait = min(_FIRST_WAIT * 2.0 ** min(visit.task.failures // 3, 10), _LONGEST_WAIT)
    return max(wait * visit.options.retry_backoff, 1.0)


def read(visit: Visit, reply: Reply) -> Outcome:
    task = visit.task
    if feedback.is_answer(reply):
        return Established(UP, reopens_lane=True)
    if visit.claim.job_is_ending:
        return Established(DOWN)
    task.failures, task.refused_at = task.failures + 1, visit.now() + (visit.lesson.asked_wait or 0.0)
    return Retry(_wait(visit), for_the_rest=task.draft)


def resume(visit: Visit) -> Outcome:
    task = visit.task
    assert task.draft is not None
    if visit.fact != UP:
        return Done(task.draft)
    # A URL that was refused in several spells may be what made its host seem down, so this chance is its last.
    task.revivals = _MOST_REVIVALS if task.throttles > 1 else task.revivals + 1
    task.draft, task.direct, task.failures, task.throttles = None, None, 0, 0
    return Retry()
