"""Recurring jobs. Any worker may start a due run: the job is named after its due time, so it can't be created twice."""

import logging
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from linkcheck.core import cron, urls
from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.errors import JobExistsError, JobNotFoundError, RunError, UsageError
from linkcheck.core.model.jobs import JobState, JobStatus, Schedule, checked_name, name_as_text
from linkcheck.core.model.results import iso_time
from linkcheck.core.model.seeds import Seeds
from linkcheck.core.options.declarations import Options
from linkcheck.jobs.assessment import stored_source
from linkcheck.jobs.intake import submitting
from linkcheck.jobs.intake.job_inputs import JobInput
from linkcheck.store import jobs, schedules
from linkcheck.store.connection import OUTAGES, Store
from linkcheck.store.jobs import Job
from linkcheck.store.schedules import StoredSchedule

logger = logging.getLogger(__name__)

LONGEST_NAME = 70  # leaves room for the timestamp in a run's name
_LOCK_WAIT = 35.0
_RETRY_WAIT = 300


def add(store: Store, name: str, job_input: JobInput, options: Options, expression: str, timezone: str) -> Schedule:
    if len(name := checked_name(name)) > LONGEST_NAME:
        raise UsageError(f"name: a schedule's may have up to {LONGEST_NAME} characters")
    if job_input.paths:
        raise UsageError("a schedule can't audit files, since the workers don't see them; give a URL")
    due = cron.next_due(expression, timezone, store.now())
    kept = submitting.spec_of(job_input, options).stored_options
    kept.pop("baseline", None)
    starts = [*map(urls.without_userinfo, job_input.starts)]
    stored = StoredSchedule(
        name, expression, timezone, job_input.sources, starts, kept, job_input.public_only, job_input.accepted
    )
    with store.lock(f"schedule:{name}", _LOCK_WAIT):
        schedules.add(store, stored, job_input.seeds.packed, due)
    return describe(store, stored)


def describe(store: Store, stored: StoredSchedule) -> Schedule:
    runs: list[JobStatus] = []
    for name in schedules.runs(store, stored.name):
        with suppress(JobNotFoundError):
            runs.append(stored_source.status_of(jobs.find(store, name)))
    due = iso_time(schedules.due_time(store, stored.name) or 0)
    kind = "audit" if stored.starts else "list"
    return Schedule(stored.name, stored.cron, stored.timezone, kind, stored.sources, due, runs)


def run_now(store: Store, name: str) -> Job:
    stored = schedules.find(store, name := name_as_text(name))
    with store.lock(f"schedule:{name}", _LOCK_WAIT) as is_held:
        if not is_held:
            raise RunError(f"the schedule {name!r} is being started by another node")
        if running := _run_in_progress(store, name):
            raise JobExistsError(f"the schedule's last run, {running}, has not finished; resume or cancel it")
        return _start(store, stored, f"{name}-{datetime.fromtimestamp(store.now(), UTC):%Y%m%d-%H%M%S-%f}"[:-3])


def fire_due(store: Store) -> None:
    for name in schedules.due_names(store):
        with store.lock(f"schedule:{name}") as is_held, suppress(JobNotFoundError):
            due = schedules.due_time(store, name)
            if is_held and due is not None and due <= store.now():
                _fire_or_postpone(store, name, due)


def _fire_or_postpone(store: Store, name: str, due: float) -> None:
    """Postpones a schedule that fails to start, so that it can't block the others. Redis outages go to the caller."""
    try:
        _fire(store, schedules.find(store, name), due)
    except (*OUTAGES, JobNotFoundError):
        raise
    except Exception as error:
        logger.error("Schedule %s could not start, and is tried again in %d s: %s", name, _RETRY_WAIT, error)
        schedules.set_due_time(store, name, store.now() + _RETRY_WAIT)


def change_accepted(store: Store, name: str, added: Sequence[AcceptedLink], removed: Collection[str] = ()) -> Schedule:
    with store.lock(f"schedule:{name_as_text(name)}", _LOCK_WAIT) as is_held:
        if not is_held:
            raise RunError(f"the schedule {name!r} is being changed by another node")
        stored = schedules.find(store, name)
        entries = {entry.url: entry for entry in (*stored.accepted, *added)}
        dropped = {urls.without_userinfo(url) for url in removed}
        stored.accepted = [entries[url] for url in sorted(entries.keys() - dropped)]
        schedules.update(store, stored)
    return describe(store, stored)


def _fire(store: Store, stored: StoredSchedule, due: float) -> None:
    if running := _run_in_progress(store, stored.name):
        logger.warning("Schedule %s skips %s, since %s is still running", stored.name, iso_time(due), running)
    else:
        with suppress(JobExistsError):
            job = _start(store, stored, f"{stored.name}-{datetime.fromtimestamp(due, UTC):%Y%m%d-%H%M%S}")
            logger.info("Schedule %s started %s", stored.name, job.name)
    # Count from now, so that all the runs missed during downtime become a single run.
    schedules.set_due_time(store, stored.name, cron.next_due(stored.cron, stored.timezone, store.now()))


def _run_in_progress(store: Store, name: str) -> str | None:
    for run in schedules.runs(store, name)[:1]:
        with suppress(JobNotFoundError):
            return run if jobs.find(store, run).state() is JobState.RUNNING else None
    return None


def _start(store: Store, stored: StoredSchedule, job_name: str) -> Job:
    seeds = Seeds(schedules.packed_input(store, stored.name))
    job_input = JobInput(stored.sources, seeds, stored.starts, public_only=stored.public_only, schedule=stored.name)
    job_input.accepted = stored.accepted
    job = submitting.submit(store, job_input, Options().updated(schedules.options_of(store, stored)), job_name)
    schedules.add_run(store, stored.name, job.name)
    return job
