"""Finds out whether a host that was given up has come back.

Its URLs wait with their findings drafted, while a helper task tries the host now and then. This never keeps the job
from ending: when nothing else can run, the drafts become the results. A last try comes first only if the previous
failure was quick, and some time ago.
"""

from linkcheck.core.hosts import feedback
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.outcome import AwaitFact, Done, FactFound, Outcome, Retry, is_provisional
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.helpers.naming import helper_for

UP, DOWN = "up", "down"
_MOST_REVIVALS = 2
# In backoff units:
_FIRST_WAIT, _LONGEST_WAIT = 30.0, 240.0
_WORTH_A_LAST_LOOK = 10.0
_QUICK_FAILURE_MS = 2000  # a last try at a host that hangs would only make the job late


def ask(visit: Visit, done: Done, host_finding: Finding | None, reply: Reply) -> AwaitFact | None:
    task = visit.task
    if (
        not (host_finding and is_provisional(host_finding))
        or task.kind is not Kind.LINK
        or task.revivals >= _MOST_REVIVALS
    ):
        return None
    task.draft = done.finding
    helper = helper_for(visit, Kind.HOST_CHECK, f"{visit.lease.queue}@{host_finding.checked_at}")
    # The helper's waits count from `refused_at`, and its `elapsed_ms` is how long the last failure took.
    helper.draft, helper.refused_at = host_finding, host_finding.checked_at + (visit.advice.asked_wait or 0.0)
    helper.elapsed_ms = round(reply.elapsed * 1000)
    return AwaitFact(visit.job.canary_urls.get(visit.lease.queue) or visit.url, helper, done.host_finding)


def instead_of_request(visit: Visit) -> Outcome | None:
    """The helper's outcome if it is too early for a try, or no longer worth one. None if it is time to try."""
    task, unit = visit.task, visit.options.retry_backoff
    since = visit.now() - task.refused_at
    if visit.host_finding and not is_provisional(visit.host_finding):
        return FactFound(DOWN)
    if visit.lease.job_is_ending:
        is_worth_it = since > max(_WORTH_A_LAST_LOOK * unit, 1.0) and task.elapsed_ms < _QUICK_FAILURE_MS
        if not is_worth_it:
            return FactFound(DOWN)
    elif (early := _wait(visit) - since) > 0:
        return Retry(early)
    task.elapsed_ms = 0
    return None


def _wait(visit: Visit) -> float:
    wait = min(_FIRST_WAIT * 2.0 ** min(visit.task.failures // 3, 10), _LONGEST_WAIT)  # doubles at every third failure
    return max(wait * visit.options.retry_backoff, 1.0)


def read(visit: Visit, reply: Reply) -> Outcome:
    task = visit.task
    if feedback.is_answer(reply):
        return FactFound(UP, clears_host_finding=True)
    if visit.lease.job_is_ending:
        return FactFound(DOWN)
    task.failures, task.refused_at = task.failures + 1, visit.now() + (visit.advice.asked_wait or 0.0)
    return Retry(_wait(visit), host_finding=task.draft)


def resume(visit: Visit) -> Outcome:
    task = visit.task
    assert task.draft is not None
    if visit.fact != UP:
        return Done(task.draft)
    # A URL that was throttled several times may be what made its host seem down, so this is its last chance.
    task.revivals = _MOST_REVIVALS if task.throttles > 1 else task.revivals + 1
    task.draft, task.direct, task.failures, task.throttles = None, None, 0, 0
    return Retry()
