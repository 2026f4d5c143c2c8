"""Choosing the exit status from a job's results."""

from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.jobs import JobState
from linkcheck.jobs.assessment.assessment import Assessment

CLEAN, FAILED, UNFINISHED, INTERRUPTED = 0, 1, 3, 130
_SKIPPED_ON_REQUEST = ("excluded", "ignored_status", "external")


def of(run: Assessment) -> int:
    status, source = run.status, run.source
    if status.state is not JobState.DONE:
        return UNFINISHED
    if any(True for _ in run.failures()):
        return FAILED
    checked_nothing = status.counts[Verdict.SKIPPED] == status.total and not any(
        result.reason in _SKIPPED_ON_REQUEST for result in source.results()
    )
    has_unknown = status.counts[Verdict.UNKNOWN] > 0 and not all(
        run.marked(result).accepted for result in source.with_verdicts([Verdict.UNKNOWN])
    )
    return UNFINISHED if status.incomplete or has_unknown or checked_nothing or run.unverified else CLEAN
