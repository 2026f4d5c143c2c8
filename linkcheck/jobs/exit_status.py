"""The exit status that a job's results call for."""

from collections.abc import Collection

from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.jobs import JobState
from linkcheck.jobs import comparison
from linkcheck.store import results
from linkcheck.store.jobs import Job

CLEAN, FAILED, UNFINISHED, INTERRUPTED = 0, 1, 3, 130
_SKIPPED_ON_REQUEST = ("excluded", "ignored_status", "external")


def of(job: Job, fail_on: Collection[str]) -> int:
    status = job.status()
    if status.state is not JobState.DONE:
        return UNFINISHED
    if any(status.counts.get(rule) for rule in fail_on) or _meets_finer_rule(job, set(fail_on) - {*Verdict, "none"}):
        return FAILED
    checked_nothing = status.counts[Verdict.SKIPPED] == status.total and not any(
        result.reason in _SKIPPED_ON_REQUEST for result in results.in_order(job)
    )
    return UNFINISHED if status.incomplete or status.counts[Verdict.UNKNOWN] or checked_nothing else CLEAN


def _meets_finer_rule(job: Job, rules: set[str]) -> bool:
    if "new" in rules and comparison.diff(job.baseline(), job).newly_broken:
        return True
    return bool(rules - {"new"}) and any(result.matches(rules) for result in results.in_order(job))
