"""Starting schedules' runs. Each due time starts one job, however many workers there are."""

import logging
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from linkcheck.core import cron
from linkcheck.core.model.errors import JobExistsError, JobNotFoundError, LinkCheckError, UsageError
from linkcheck.core.model.history import DAY
from linkcheck.core.model.jobs import JobState
from linkcheck.core.model.results import iso_time
from linkcheck.jobs.intake import submitting
from linkcheck.monitoring import troubles
from linkcheck.monitoring.schedules import lists, managing
from linkcheck.monitoring.schedules import settings as schedule_settings
from linkcheck.monitoring.schedules.settings import Settings
from linkcheck.store import jobs, schedules
from linkcheck.store.connection import OUTAGES, Store, StoreError
from linkcheck.store.jobs import Job

logger = logging.getLogger(__name__)

_RETRY_WAIT = 300


def run_now(store: Store, name: str, job_name: str | None = None) -> Job:
    with managing.locked(store, name := schedules.find(store, name).name):
        if running := _run_in_progress(store, name):
            raise JobExistsError(f"the schedule's last run, {running.name}, has not finished; resume or cancel it")
        moment = datetime.fromtimestamp(store.now(), UTC)
        return _start(store, name, job_name or f"{name}-{moment:%Y%m%d-%H%M%S-%f}"[:-3])


def fire_due(store: Store) -> None:
    for name in schedules.due_names(store):
        with store.lock(f"schedule:{name}") as is_held, suppress(JobNotFoundError):
            due = schedules.due_time(store, name)
            if is_held and due is not None and due <= store.now():
                _fire_or_postpone(store, name, due)


def _fire_or_postpone(store: Store, name: str, due: float) -> None:
    """Postpones a schedule that fails to start, so that it can't block the others. Redis outages go to the caller."""
    try:
        _fire(store, name, due)
    except (*OUTAGES, JobNotFoundError):
        raise
    except Exception as error:
        logger.error("Schedule %s could not start, and is tried again in %d s: %s", name, _RETRY_WAIT, error)
        schedules.set_due_time(store, name, store.now() + _RETRY_WAIT)


def _fire(store: Store, name: str, due: float) -> None:
    if running := _run_in_progress(store, name):
        logger.warning("Schedule %s skips %s, since %s is still running", name, iso_time(due), running.name)
        if (status := running.status()).elapsed_s > DAY:
            text = f"A check was skipped, since the one from {status.created_at[:10]} has not finished."
            troubles.report(store, name, "start", text)
    else:
        with suppress(JobExistsError):
            job = _start(store, name, f"{name}-{datetime.fromtimestamp(due, UTC):%Y%m%d-%H%M%S}")
            logger.info("Schedule %s started %s", name, job.name)
    # Count from now, so that all the runs missed during downtime become a single run.
    stored = schedules.find(store, name)
    schedules.set_due_time(store, name, cron.next_due(stored.cron, stored.timezone, store.now()))


def _run_in_progress(store: Store, name: str) -> Job | None:
    for run in schedules.runs(store, name)[:1]:
        with suppress(JobNotFoundError):
            return job if (job := jobs.find(store, run)).state() is JobState.RUNNING else None
    return None


def _start(store: Store, name: str, job_name: str) -> Job:
    try:
        job = _submit(store, schedule_settings.load(store, name), job_name)
    except (*OUTAGES, JobNotFoundError, JobExistsError):
        raise
    except Exception as error:
        cause = error if isinstance(error, LinkCheckError | StoreError) else "a fault in linkcheck"
        troubles.report(store, name, "start", f"The check could not start: {cause}.")
        raise
    schedules.add_run(store, name, job.name)
    troubles.clear(store, name, "start")
    return job


def _submit(store: Store, settings: Settings, job_name: str) -> Job:
    # After a crash, a job of this name may be half loaded, and needs the same list again.
    fault = "" if jobs.exists(store, job_name) or not settings.job_input.is_reread else _reread(store, settings)
    job_input = replace(
        settings.job_input,
        schedule=settings.name,
        accepted=settings.accepted,
        logo=settings.logo,
        public_targets=settings.public_targets,
        may_bind_credentials=not settings.job_input.is_reread,
    )
    job = submitting.submit(store, job_input, settings.options, job_name)
    if fault:
        job.note("list", fault)
        troubles.report(store, settings.name, "list", fault)
    else:
        troubles.clear(store, settings.name, "list")
    return job


def _reread(store: Store, settings: Settings) -> str:
    """Brings the schedule's copy of its list up to date. If that fails, the old copy stays, and this returns why."""
    before, old, options = replace(settings), settings.job_input, settings.options
    try:
        settings.job_input = lists.read(old.places, old.reading, options, old.public_only)
    except UsageError as error:
        cause = str(error)
        for place in old.places:  # clients read this, and need not know the machine's folders
            cause = cause.replace(place, lists.shown(place))
        return f"The list could not be read, so its last copy was checked: {cause}."
    schedule_settings.save(store, settings, before)
    return ""
