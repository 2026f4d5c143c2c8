"""Choosing a new job's baseline: the earlier job or report that it is compared with."""

import hashlib
from contextlib import suppress

from linkcheck.core.model.errors import JobNotFoundError
from linkcheck.core.model.jobs import JobState
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.jobs.assessment import comparison, coverage, report_files, stored_source
from linkcheck.jobs.intake.job_inputs import JobInput
from linkcheck.store import jobs, results
from linkcheck.store.connection import Store
from linkcheck.store.jobs import Job

_JOBS_SEARCHED = 30
# What uploads without a name of their own are called: by the dashboard, by the server, and by `curl -F file=@-`.
_NAMELESS = {"pasted list", "file", "-"}


def named(store: Store, given: str | None, may_read_files: bool) -> Job | str | None:
    """Resolves the `baseline` option to a job, or to the path of a report."""
    if not given:
        return None
    try:
        return jobs.find(store, given)
    except JobNotFoundError:
        if may_read_files and report_files.names_a_file(given):
            return given
        raise


def series(job_input: JobInput, spec: JobSpec) -> str:
    """Returns the key of the job's series: the runs of one schedule, or the jobs with the same input and scope."""
    if job_input.schedule:
        return f"schedule:{job_input.schedule}"
    same_input, scope = job_input.series or spec.fingerprint, coverage.scope(spec.options)
    return f"{same_input}:{hashlib.sha256(scope.encode()).hexdigest()[:12]}" if scope else same_input


def candidates(store: Store, job_input: JobInput, spec: JobSpec, given: Job | str | None) -> list[str]:
    """The uids of the jobs that a new one may be compared with."""
    name = series(job_input, spec)
    found = [given, *(jobs.last_of_series(store, each) for each in (name, name.partition(":")[0]))]
    return [job.uid for job in found if isinstance(job, Job)]


def last_like(job: Job, series: str) -> Job | None:
    last = jobs.last_of_series(job.store, series)
    # A schedule keeps its baseline through any change of options.
    if last and (_has_same_scope(job, last) or (job.spec().schedule and job.spec().planned == last.spec().planned)):
        return last
    # Storage format 1 had one series for each input, regardless of options and column.
    last = None if job.spec().schedule else jobs.last_of_series(job.store, series.partition(":")[0])
    return last if last and _is_alike(job, last) else None


def last_upload_like(job: Job) -> Job | None:
    """Finds an upload's previous job. An upload has no path, so this goes by file name and shared URLs."""
    sources = job.spec().sources
    if _NAMELESS.issuperset(sources):
        return None
    for other in jobs.newest(job.store, _JOBS_SEARCHED):
        with suppress(JobNotFoundError):
            status = other.status()
            is_usable = status.state is JobState.DONE and not status.saw_little
            if is_usable and status.sources == sources and _is_alike(job, other):
                return other
    return None


def _has_same_scope(job: Job, other: Job) -> bool:
    ours, theirs = job.spec(), other.spec()
    return coverage.scope(ours.options) == coverage.scope(theirs.options) and ours.planned == theirs.planned


def _is_alike(job: Job, other: Job) -> bool:
    """Whether `other` had the same scope and mostly the same URLs."""
    sample = next(results.url_batches(job), [])
    shared = sum(result is not None for result in stored_source.of(other).look_up(sample))
    is_as_large = job.spec().crawls or other.status().total <= 2 * job.status().total
    return _has_same_scope(job, other) and 2 * shared >= len(sample) and is_as_large


def adopt(job: Job, chosen: Job | str | None) -> dict[str, str]:
    """Copies the chosen baseline's open faults into the job, and returns the job fields that name the baseline."""
    if chosen is None:
        return {}
    if isinstance(chosen, str):
        present = (url for batch in results.url_batches(job) for url in batch)
        baseline = report_files.baseline(chosen, present)
        stored_source.of(job).remember(baseline)
        return {"baseline_name": chosen, "baseline_at": baseline.ran_at or ""}
    stored_source.of(job).remember(comparison.as_baseline(stored_source.of(chosen)))
    return {"baseline": chosen.uid, "baseline_name": chosen.name, "baseline_at": chosen.status().created_at}
