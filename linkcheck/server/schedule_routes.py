"""The routes under /api/v1/schedules. Their docstrings appear in the OpenAPI document."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Form, Query

from linkcheck.core.model.jobs import JobStatus
from linkcheck.core.model.schedules import ClientKey, Schedule
from linkcheck.jobs.assessment import accepting, stored_source
from linkcheck.monitoring.schedules import managing
from linkcheck.monitoring.schedules import settings as schedule_settings
from linkcheck.monitoring.schedules.settings import Settings
from linkcheck.server import clients, models, submissions
from linkcheck.server.clients import Client
from linkcheck.server.submissions import Backend
from linkcheck.service.local_backend import LocalBackend
from linkcheck.store import jobs, schedules

router = APIRouter(prefix="/schedules", tags=["schedules"])

Multipart = Form(media_type="multipart/form-data")


def _add(backend: LocalBackend, body: models.NewSchedule | models.UploadedSchedule) -> Schedule:
    settings = Settings.blank(body.name, schedule_settings.usual_options(backend.options))
    settings.public_targets = not backend.options.allow_private
    submissions.change_schedule(backend.options, settings, body)
    return backend.add_settings(settings)


def _edit(backend: LocalBackend, name: str, body: models.ScheduleChange | models.UploadedChange) -> Schedule:
    with backend.opened() as store:
        managing.edit(store, name, lambda old: submissions.change_schedule(backend.options, old, body), backend.options)
    return backend.schedule(name)


def _as_seen_by(client: ClientKey | None, schedule: Schedule) -> Schedule:
    """Why a message is not sent names the mail server and the recipients."""
    return replace(schedule, unsent=[], runs=[*map(clients.without_proxies, schedule.runs)]) if client else schedule


@router.post("", status_code=201)
def add_schedule(backend: Backend, body: models.NewSchedule) -> Schedule:
    return _add(backend, body)


@router.post("/upload", status_code=201)
def upload_schedule(backend: Backend, body: Annotated[models.UploadedSchedule, Multipart]) -> Schedule:
    return _add(backend, body)


@router.get("")
def list_schedules(
    backend: Backend,
    client: Client,
    all_runs: Annotated[bool, Query(description="If false, `runs` may end with the last finished one")] = True,
) -> list[Schedule]:
    """Lists the schedules, each with its latest runs, its trend and its troubles."""
    return [_as_seen_by(client, each) for each in backend.schedules(client.schedules if client else None, all_runs)]


@router.get("/{name}")
def get_schedule(backend: Backend, client: Client, name: str) -> Schedule:
    return _as_seen_by(client, backend.schedule(name))


@router.get("/{name}/settings")
def get_settings(backend: Backend, name: str) -> dict[str, Any]:
    """Returns the settings that differ from the defaults. A secret has a placeholder, which a change may repeat."""
    return backend.schedule_settings(name)


@router.patch("/{name}")
def edit_schedule(backend: Backend, name: str, body: models.ScheduleChange) -> Schedule:
    """Changes what is given. The schedule keeps its history and its accepted findings."""
    return _edit(backend, name, body)


@router.patch("/{name}/upload")
def replace_files(backend: Backend, name: str, body: Annotated[models.UploadedChange, Multipart]) -> Schedule:
    """Like a change, with files in place of the schedule's input."""
    return _edit(backend, name, body)


@router.post("/{name}/run", status_code=202)
def run_schedule(backend: Backend, name: str) -> JobStatus:
    """Starts a run of the schedule now, and returns the new job's status."""
    return backend.status(backend.run_schedule(name))


@router.post("/{name}/accepted")
def accept_findings(backend: Backend, client: Client, name: str, body: models.Acceptance) -> Schedule:
    """Accepts findings of a job for this schedule. They are still checked, but no longer fail its runs."""
    with backend.opened() as store:
        stored = schedules.find(store, name)
        if client:
            clients.require_run_of(backend, body.job, [stored.name])
        source = stored_source.so_far(jobs.find(store, body.job))
        results, started = accepting.candidates(source, body.urls), source.status().created_at[:10]
        entries = accepting.entries(results, body.urls, body.note, body.until, stored.accepted, started)
        managing.change_accepted(store, name, entries)
    return get_schedule(backend, client, name)


@router.delete("/{name}/accepted")
def withdraw_acceptance(backend: Backend, client: Client, name: str, url: Annotated[list[str], Query()]) -> Schedule:
    """Removes URLs from the schedule's accepted findings, so that they fail its runs again."""
    with backend.opened() as store:
        managing.change_accepted(store, name, [], url)
    return get_schedule(backend, client, name)


@router.delete("/{name}", status_code=204)
def remove_schedule(backend: Backend, name: str) -> None:
    backend.remove_schedule(name)
