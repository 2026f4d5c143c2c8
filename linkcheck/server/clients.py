"""What a client's key may reach. A route is closed to it unless it is named here."""

from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from linkcheck.core.model.errors import JobNotFoundError
from linkcheck.core.model.jobs import JobStatus, name_as_text
from linkcheck.core.model.schedules import ClientKey
from linkcheck.server.submissions import Backend
from linkcheck.service.local_backend import LocalBackend
from linkcheck.store.jobs import UnreadableJobError

# By the names of their functions. Those without a job or schedule in their request filter their answer themselves.
_READING = frozenset(
    {"rights", "history", "list_schedules", "get_schedule", "list_jobs"}
    | {"job_status", "job_input", "job_results", "job_report", "job_redirects", "job_diff"}
    | {"job_overview", "job_findings"}
)
_ACCEPTING = frozenset({"accept_findings", "withdraw_acceptance"})


def _client(request: Request) -> ClientKey | None:
    client: ClientKey | None = request.state.client
    return client


Client = Annotated[ClientKey | None, Depends(_client)]  # None for the server's own key


def authorise(request: Request, backend: Backend, client: Client) -> None:
    if client is None:
        return
    route, path, query = request.scope["endpoint"].__name__, request.path_params, request.query_params
    if not (route in _READING or (route in _ACCEPTING and client.may_accept)):
        raise HTTPException(403, f"Authorization: this key may only read{' and accept' * client.may_accept}")
    for name in filter(None, (path.get("name"), *query.getlist("schedule"))):
        if name_as_text(name) not in client.schedules:
            raise JobNotFoundError(f"there is no schedule named {name!r}")
    for name in filter(None, (path.get("job"), *query.getlist("old"))):
        require_run_of(backend, name, client.schedules)


def without_proxies(status: JobStatus) -> JobStatus:
    return replace(status, proxy_bytes={})


def require_run_of(backend: LocalBackend, name: str, schedules: list[str]) -> None:
    """Another's job is answered like one that does not exist, so that not even its name can be guessed."""
    with suppress(JobNotFoundError, UnreadableJobError), backend.job(name) as job:
        if (spec := job.spec()).is_a_run and spec.schedule in schedules:
            return
    raise JobNotFoundError(f"there is no job named {name!r}")
