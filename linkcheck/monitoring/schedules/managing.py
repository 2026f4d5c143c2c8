"""Adding, changing, describing and removing schedules."""

import copy
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache

from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.errors import JobExistsError, JobNotFoundError, RunError
from linkcheck.core.model.jobs import JobState, JobStatus
from linkcheck.core.model.results import iso_time
from linkcheck.core.model.schedules import RunSummary, Schedule
from linkcheck.core.options.declarations import Options
from linkcheck.jobs.assessment import stored_source
from linkcheck.monitoring.schedules import settings as schedule_settings
from linkcheck.monitoring.schedules import tables
from linkcheck.monitoring.schedules.settings import Settings
from linkcheck.monitoring.sending import delivery
from linkcheck.store import announcements, client_keys, job_list, jobs, recording, schedules
from linkcheck.store.connection import Store
from linkcheck.store.jobs import Job, UnreadableJobError
from linkcheck.store.schedules import StoredSchedule

_LOCK_WAIT = 35.0
_LATE_AFTER = 600


@contextmanager
def locked(store: Store, name: str) -> Iterator[None]:
    with store.lock(f"schedule:{name}", _LOCK_WAIT) as is_held:
        if not is_held:
            raise RunError(f"the schedule {name!r} is being started or changed by another node")
        yield


def add(store: Store, settings: Settings, node: Options) -> None:
    settings.check()
    delivery.check_targets(settings.options, node)
    with locked(store, settings.name):
        if schedules.exists(store, settings.name):
            raise JobExistsError(f"there is a schedule named {settings.name!r} already; edit it, or remove it first")
        schedule_settings.save(store, settings, None)


def edit(store: Store, name: str, change: Callable[[Settings], None], node: Options) -> list[str]:
    """Returns a line for each setting that `change` has changed. After an error, nothing is saved."""
    with locked(store, schedules.find(store, name).name):
        old = schedule_settings.load(store, name)
        change(new := copy.deepcopy(old))
        new.check()
        new.require_own_logins(old)
        delivery.check_targets(new.options, node, old.options)
        schedule_settings.save(store, new, old)
    return tables.differences(old, new)


def change_accepted(store: Store, name: str, added: Collection[AcceptedLink], removed: Collection[str] = ()) -> None:
    with locked(store, schedules.find(store, name).name):
        stored = schedules.find(store, name)
        stored.accepted = schedule_settings.with_entries(stored.accepted, added, removed)
        schedules.update(store, stored)


def remove(store: Store, name: str) -> None:
    with locked(store, name := schedules.find(store, name).name):
        remove_locked(store, name)


def remove_locked(store: Store, name: str) -> None:
    """Its jobs stay, with their acceptances. Its own history, its unsent messages and its clients' access end."""
    accepted = schedules.find(store, name).accepted
    client_keys.withdraw(store, name)
    recording.catch_up(store)
    for job in [each.job for each in job_list.newest_first(store) if each.spec.schedule == name]:
        with suppress(JobNotFoundError, UnreadableJobError):
            job.delete() if job.spec().is_second_look else schedules.detach(job, accepted)
    for message in announcements.waiting_messages(store, name):
        announcements.drop_message(store, message)
    schedules.remove(store, name)


def describe(store: Store, name: str, all_runs: bool = True) -> Schedule:
    """Without `all_runs`, it leaves out the runs before the last finished one. The trend has them all the same."""
    stored = schedules.find(store, name)
    name, due = stored.name, schedules.due_time(store, stored.name)
    trend = announcements.trend(store, name)
    runs = list(_runs(store, stored, {summary.job: summary for summary in trend}, all_runs))
    troubles = [trouble.text for trouble in announcements.troubles(store, name).values()]
    if due is not None and store.now() - due > _LATE_AFTER:
        troubles.append(f"The run that was due on {iso_time(due)[:10]} has not started, since no worker is running.")
    return Schedule(
        name,
        stored.cron,
        stored.timezone,
        "audit" if stored.starts else "list",
        stored.sources,
        None if due is None else iso_time(due),
        runs,
        stored.options.get("title"),
        stored.paused,
        _trend(trend, runs),
        troubles,
        delivery.why_unsent(store, name),
    )


def _runs(
    store: Store, stored: StoredSchedule, summaries: Mapping[str, RunSummary], all_runs: bool
) -> Iterator[JobStatus]:
    """Counting acceptances is slow, so only the last finished run follows them. Earlier ones keep their count."""
    is_earlier = False
    for name in schedules.runs(store, stored.name):
        if is_earlier and name in summaries and not all_runs:
            continue
        with suppress(JobNotFoundError, UnreadableJobError):
            job = jobs.find(store, name)
            status = stored_source.of(job).status()
            if status.schedule != stored.name:
                continue
            if is_earlier and name in summaries:
                yield replace(status, accepted=status.failing - summaries[name].failing)
            else:
                yield replace(
                    status, accepted=_accepted_in(job, (status.state, status.finished, hash(tuple(stored.accepted))))
                )
            is_earlier |= status.state is JobState.DONE


@lru_cache(maxsize=1024)
def _accepted_in(job: Job, _revision: object) -> int:
    """Cached, since the dashboard asks every second."""
    return stored_source.status_of(job).accepted


def _trend(kept: list[RunSummary], runs: list[JobStatus]) -> list[RunSummary]:
    by_job = {summary.job: summary for summary in kept}
    for run in runs:
        if run.state is JobState.DONE:
            known = by_job.get(run.id) or RunSummary(run.id, run.created_at, run.total, 0, run.saw_little)
            by_job[run.id] = replace(known, failing=run.failing)
    return sorted(by_job.values(), key=lambda summary: (summary.started_at, summary.job), reverse=True)
