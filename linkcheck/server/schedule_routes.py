"""The routes under /api/v1/schedules. Their docstrings appear in the OpenAPI document."""

from typing import Annotated

from fastapi import APIRouter, Form, Query

from linkcheck.core.model.jobs import JobStatus, Schedule
from linkcheck.jobs.assessment import accepting
from linkcheck.server import models, submissions
from linkcheck.server.submissions import Backend
from linkcheck.service.local_backend import LocalBackend

router = APIRouter(prefix="/schedules", tags=["schedules"])


def _add(backend: LocalBackend, body: models.NewSchedule | models.UploadedSchedule) -> Schedule:
    job_input, options = submissions.read(backend.options, body)
    return backend.schedule_input(body.name, job_input, options, body.cron, body.timezone)


@router.post("", status_code=201)
def add_schedule(backend: Backend, body: models.NewSchedule) -> Schedule:
    return _add(backend, body)


@router.post("/upload", status_code=201)
def upload_schedule(
    backend: Backend, body: Annotated[models.UploadedSchedule, Form(media_type="multipart/form-data")]
) -> Schedule:
    return _add(backend, body)


@router.get("")
def list_schedules(backend: Backend) -> list[Schedule]:
    """Lists the schedules, each with its latest runs."""
    return backend.schedules()


@router.post("/{name}/run", status_code=202)
def run_schedule(backend: Backend, name: str) -> JobStatus:
    """Starts a run of the schedule now, and returns the new job's status."""
    return backend.status(backend.run_schedule(name))


@router.post("/{name}/accepted")
def accept_findings(backend: Backend, name: str, body: models.Acceptance) -> Schedule:
    """Accepts findings of a job for this schedule. They are still checked, but no longer fail its runs."""
    results, started = backend.results(body.job, all_referrers=True), backend.status(body.job).created_at[:10]
    entries = accepting.entries(results, body.urls, body.note, body.until, backend.accepted_by(name), started)
    return backend.change_accepted(name, entries)


@router.delete("/{name}/accepted")
def withdraw_acceptance(backend: Backend, name: str, url: Annotated[list[str], Query()]) -> Schedule:
    """Removes URLs from the schedule's accepted findings, so that they fail its runs again."""
    return backend.change_accepted(name, [], url)


@router.delete("/{name}", status_code=204)
def remove_schedule(backend: Backend, name: str) -> None:
    backend.remove_schedule(name)
