"""Choosing what a new job is compared with."""

from __future__ import annotations

import hashlib
from contextlib import suppress

from linkcheck.core.model.errors import JobNotFoundError
from linkcheck.core.model.jobs import JobSpec, JobState
from linkcheck.jobs import comparison, coverage, report_files
from linkcheck.jobs.orders import Order
from linkcheck.jobs.stored_source import StoredSource
from linkcheck.store import jobs, results
from linkcheck.store.connection import Store
from linkcheck.store.jobs import Job

_JOBS_SEARCHED = 30


def named(store: Store, given: str | None, may_read_files: bool) -> Job | str | None:
    """A job, or the path of a report."""
    if not given:
        return None
    try:
        return jobs.find(store, given)
    except JobNotFoundError:
        if may_read_files and report_files.names_a_file(given):
            return given
        raise


def series(order: Order, spec: JobSpec) -> str:
    """What the runs that are compared with each other have in common."""
    if order.schedule:
        return f"schedule:{order.schedule}"
    same_input, reach = order.series or spec.fingerprint, coverage.reach(spec.options)
    return f"{same_input}:{hashlib.sha256(reach.encode()).hexdigest()[:12]}" if reach else same_input


def last_like(job: Job, series: str) -> Job | None:
    spec = job.spec()
    # The first release kept one series for an input, whatever the options.
    for key in (series, series if spec.schedule else series.partition(":")[0]):
        last = jobs.last_of_series(job.store, key)
        if last and coverage.reach(last.spec().options) == coverage.reach(spec.options):
            return last
    return None


def last_upload_like(job: Job) -> Job | None:
    """An upload has no path to be known by. One of the same name, with mostly the same URLs, is its last run."""
    spec, total = job.spec(), job.status().total
    sample = next(results.url_batches(job), [])
    for other in jobs.newest(job.store, _JOBS_SEARCHED):
        with suppress(JobNotFoundError):
            status = other.status()
            if status.sources != spec.sources or status.state is not JobState.DONE or status.saw_little:
                continue
            shared = sum(result is not None for result in StoredSource(other).look_up(sample))
            is_alike = 2 * shared >= len(sample) and status.total <= 2 * total
            if is_alike and coverage.reach(other.spec().options) == coverage.reach(spec.options):
                return other
    return None


def adopt(job: Job, chosen: Job | str | None) -> dict[str, str]:
    """Hands the open faults on to the job, and returns the fields that name its baseline."""
    if chosen is None:
        return {}
    if isinstance(chosen, str):
        present = (url for batch in results.url_batches(job) for url in batch)
        StoredSource(job).remember(report_files.baseline(chosen, present))
        return {"baseline_name": chosen}
    StoredSource(job).remember(comparison.as_baseline(StoredSource(chosen)))
    return {"baseline": chosen.uid, "baseline_name": chosen.name}
