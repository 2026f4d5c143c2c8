"""The routes under /api/v1/jobs. Their docstrings appear in the OpenAPI document."""

import hashlib
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import IO, Annotated
from urllib.parse import quote

from fastapi import APIRouter, Form, Header, Query, Response
from fastapi.responses import StreamingResponse

from linkcheck.core.model.errors import JobNotFoundError
from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.jobs import JobState, JobStatus
from linkcheck.core.urls.userinfo import without_passwords
from linkcheck.inputs import headings
from linkcheck.jobs.assessment import stored_source
from linkcheck.jobs.intake import rechecks
from linkcheck.reports.formats import FORMATS, format_of
from linkcheck.reports.json_lines import encode
from linkcheck.reports.redirects import FILE_ENDINGS
from linkcheck.server import models, submissions
from linkcheck.server.clients import Client, without_proxies
from linkcheck.server.submissions import Backend
from linkcheck.service.local_backend import LocalBackend
from linkcheck.store.jobs import UnreadableJobError

router = APIRouter(prefix="/jobs", tags=["jobs"])

IdempotencyKey = Annotated[str | None, Header(max_length=255, description="A repeated key returns the same job")]


def _submit(
    backend: LocalBackend, response: Response, body: models.NewJob | models.UploadedJob, key: str | None
) -> JobStatus:
    job_input, options = submissions.read(backend.options, body)
    job_input.trace = body.trace
    name = body.name or (key and f"api-{hashlib.sha256(key.encode()).hexdigest()[:16]}")
    return _started(backend, response, body.name, lambda: backend.submit_input(job_input, options, name or None))


def _started(backend: LocalBackend, response: Response, name: str | None, start: Callable[[], str]) -> JobStatus:
    """Calls `start`, and returns the status of its job. If the `name` led to an earlier job, the response says so."""
    earlier = None
    with suppress(JobNotFoundError):
        earlier = backend.status(name) if name else None
    status = backend.status(start())
    if earlier is None or earlier.state is JobState.LOADING:
        return status
    response.headers["X-Job-Existed"] = "true"
    outcome = "it was resumed" if earlier.state is JobState.CANCELLED else "no new job was started"
    notice = (
        f"The job {status.id} exists with this input, so {outcome}. It keeps its original options. "
        "To check anew, use another name."
    )
    return replace(status, notices=[notice, *status.notices])


def _json(content: object) -> Response:
    """Skips FastAPI's response validation, which would take longer than the rest of the request."""
    return Response(encode(content), media_type="application/json")


@router.post("", status_code=202)
def submit_job(
    backend: Backend, response: Response, body: models.NewJob, idempotency_key: IdempotencyKey = None
) -> JobStatus:
    """Starts a job that checks a list of `urls` or audits `sites`, and returns its status without waiting."""
    return _submit(backend, response, body, idempotency_key)


@router.post("/upload", status_code=202)
def upload_job(
    backend: Backend,
    response: Response,
    body: Annotated[models.UploadedJob, Form(media_type="multipart/form-data")],
    idempotency_key: IdempotencyKey = None,
) -> JobStatus:
    """Starts a job that checks the URLs in uploaded lists or spreadsheets, and returns its status without waiting."""
    return _submit(backend, response, body, idempotency_key)


@router.post("/columns")
def upload_columns(body: Annotated[models.Files, Form(media_type="multipart/form-data")]) -> list[models.Heading]:
    """Lists the columns of the uploaded tables, and whether each has URLs. Nothing is stored."""
    found = headings.of_files([(each.file, each.filename or "file") for each in body.file])
    return [models.Heading(name=name, has_urls=has_urls) for name, has_urls in found.items()]


@router.get("")
def list_jobs(
    backend: Backend,
    client: Client,
    response: Response,
    limit: Annotated[int | None, Query(ge=1, le=100_000)] = None,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    search: Annotated[str, Query(max_length=2000, description="Text that the name or input must contain")] = "",
) -> list[JobStatus]:
    """Lists jobs, newest first. The `X-Total-Count` header gives the number of matching jobs on all pages."""
    found, total = backend.job_page(limit, offset, search, client.schedules if client else None)
    response.headers["X-Total-Count"] = str(total)
    return [*map(without_proxies, found)] if client else found


@router.get("/{job}")
def job_status(backend: Backend, client: Client, response: Response, job: str) -> JobStatus:
    """Returns the job's state, progress and counts by verdict.

    When the `X-Results-Revision` header changes, results that were read earlier may have changed too.
    """
    status = backend.status(job)
    with backend.job(job) as found, suppress(UnreadableJobError):
        response.headers["X-Results-Revision"] = stored_source.of(found).revision(status)
    return without_proxies(status) if client else status


@router.get("/{job}/input", response_model=list[str | None])
def job_input(backend: Backend, job: str, hide_passwords: bool = True) -> Response:
    """Returns the job's input URLs in order, including repeats. An empty cell is null."""
    listed = [url or None for url in backend.listed(job)]
    return _json(without_passwords(listed) if hide_passwords else listed)


@router.get("/{job}/results", response_model=models.ResultPage)
def job_results(
    backend: Backend,
    job: str,
    cursor: Annotated[int, Query(ge=0, le=10**12)] = 0,
    limit: Annotated[int, Query(ge=1, le=5000)] = 100,
    verdict: Annotated[list[Verdict], Query()] = [],  # noqa: B006
    search: Annotated[str, Query(max_length=2000, description="Text that the URL must contain")] = "",
    all_referrers: bool = False,
    hide_passwords: bool = True,
    history: Annotated[bool, Query(description="Add the spells of each link whose verdict has changed")] = False,
) -> Response:
    """Returns a page of results, in the order in which they finished. Pass the returned `cursor` for the next page."""
    found, next_cursor, is_last = backend.filtered_page(job, cursor, limit, verdict, search, all_referrers)
    rows = [each.to_dict() | ({"history": each.history} if history and each.history else {}) for each in found]
    return _json(
        {"results": without_passwords(rows) if hide_passwords else rows, "cursor": next_cursor, "done": is_last}
    )


@router.get(
    "/{job}/report",
    response_class=StreamingResponse,
    responses={200: {"content": {each.media_type: {} for each in FORMATS.values()}}},
)
def job_report(
    backend: Backend,
    job: str,
    format: Annotated[str, Query(json_schema_extra={"enum": [*FORMATS]})] = "jsonl",
    only: Annotated[list[str], Query(description="Verdicts, reasons, warnings, changes or `accepted`")] = [],  # noqa: B006
    all_referrers: bool = False,
    title: Annotated[str, Query(max_length=200)] = "",
    append: Annotated[list[str], Query(description="The columns to append after the verdict")] = [],  # noqa: B006
) -> StreamingResponse:
    """Downloads the job's report. For an unfinished job, it has the results so far."""
    chosen = FORMATS[format_of("", format)]
    # Write the whole report before sending it, so that a failure gives an error and not a truncated download.
    spool = tempfile.TemporaryFile()  # noqa: SIM115
    backend.write_report(job, spool, format, only, all_referrers, {"title": title or None, "append": append or None})
    headers = _saved_as(job + (chosen.extensions or (".txt",))[0]) | {"Content-Length": str(spool.tell())}
    return StreamingResponse(_chunks(spool), media_type=chosen.media_type, headers=headers)


def _saved_as(file_name: str) -> dict[str, str]:
    name = quote(file_name)  # a header holds only ASCII
    return {"Content-Disposition": f"attachment; filename=\"{name}\"; filename*=UTF-8''{name}"}


def _chunks(spool: IO[bytes]) -> Iterator[bytes]:
    with spool:
        spool.seek(0)
        yield from iter(lambda: spool.read(1 << 18), b"")


@router.get(
    "/{job}/redirects", response_class=Response, responses={200: {"content": {"text/csv": {}, "text/plain": {}}}}
)
def job_redirects(
    backend: Backend,
    job: str,
    format: Annotated[str, Query(json_schema_extra={"enum": [*FILE_ENDINGS]})] = "csv",
    unsure: Annotated[bool, Query(description="Write the unsure ones in place of the sure ones")] = False,
) -> Response:
    """Downloads redirects for a finished audit's gone pages. The `X-Gone-Pages` header counts them by kind, as JSON."""
    text, counts = backend.redirects(job, format, unsure)
    headers = _saved_as(f"{job}-redirects{FILE_ENDINGS[format]}") | {"X-Gone-Pages": encode(counts)}
    return Response(text, media_type="text/csv" if format == "csv" else "text/plain", headers=headers)


@router.get("/{job}/diff", response_model=models.Diff)
def job_diff(backend: Backend, job: str, old: str | None = None, hide_passwords: bool = True) -> Response:
    """Compares the job with the job `old`. Without `old`, compares it with its baseline, normally the previous run."""
    changes = backend.diff(old, job).to_dict()
    return _json(without_passwords(changes) if hide_passwords else changes)


@router.post("/{job}/cancel")
def cancel_job(backend: Backend, job: str) -> JobStatus:
    """Stops the job. Its results are kept, and it can be resumed."""
    backend.cancel(job)
    return backend.status(job)


@router.post("/{job}/resume")
def resume_job(backend: Backend, job: str) -> JobStatus:
    """Continues a cancelled job."""
    backend.resume(job)
    return backend.status(job)


@router.post("/{job}/recheck", status_code=202)
def recheck_job(backend: Backend, response: Response, job: str, body: models.Recheck | None = None) -> JobStatus:
    """Starts a new job that keeps this job's `ok` results, and checks the other URLs again."""
    body = body or models.Recheck(options={})
    with backend.job(job) as old:
        options = submissions.checked_options(backend.options, body.options, old.spec().options)
        public_only = not backend.options.allow_private
        return _started(backend, response, body.name, lambda: rechecks.start(old, options, body.name, public_only).name)


@router.post("/{job}/repeat", status_code=202)
def repeat_job(backend: Backend, job: str) -> JobStatus:
    """Starts a new audit of this job's sites, with the same options."""
    with backend.job(job) as old:
        return backend.status(rechecks.audit_again(old, not backend.options.allow_private).name)


@router.delete("/{job}", status_code=204)
def delete_job(backend: Backend, job: str) -> None:
    backend.delete(job)
