"""The routes for jobs."""

import hashlib
import tempfile
from collections.abc import Iterator
from typing import IO, Annotated

from fastapi import APIRouter, Form, Header, Query, Response
from fastapi.responses import StreamingResponse

from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.jobs import JobStatus
from linkcheck.core.urls.userinfo import without_passwords
from linkcheck.inputs import headings
from linkcheck.jobs.intake import rechecks
from linkcheck.reports.formats import FORMATS, format_of
from linkcheck.reports.json_lines import encode
from linkcheck.server import models, submissions
from linkcheck.server.submissions import Backend
from linkcheck.service.local_backend import LocalBackend

router = APIRouter(prefix="/jobs", tags=["jobs"])

IdempotencyKey = Annotated[str | None, Header(max_length=255, description="Sent again, it returns the same job")]


def _submit(backend: LocalBackend, body: models.NewJob | models.UploadedJob, key: str | None) -> JobStatus:
    job_input, options = submissions.read(backend.options, body)
    job_input.trace = body.trace
    name = body.name or (key and f"api-{hashlib.sha256(key.encode()).hexdigest()[:16]}")
    return backend.status(backend.submit_input(job_input, options, name or None))


def _json(content: object) -> Response:
    """Past the framework's validation, which would cost more than the rest of the request."""
    return Response(encode(content), media_type="application/json")


@router.post("", status_code=202)
def submit_job(backend: Backend, body: models.NewJob, idempotency_key: IdempotencyKey = None) -> JobStatus:
    """Checks a list, or audits sites."""
    return _submit(backend, body, idempotency_key)


@router.post("/upload", status_code=202)
def upload_job(
    backend: Backend,
    body: Annotated[models.UploadedJob, Form(media_type="multipart/form-data")],
    idempotency_key: IdempotencyKey = None,
) -> JobStatus:
    """Checks the URLs in files."""
    return _submit(backend, body, idempotency_key)


@router.post("/columns")
def upload_columns(body: Annotated[models.Files, Form(media_type="multipart/form-data")]) -> list[models.Heading]:
    """The columns of the tables in files, to choose from. It stores nothing."""
    found = headings.of_files([(each.file, each.filename or "file") for each in body.file])
    return [models.Heading(name=name, has_urls=has_urls) for name, has_urls in found.items()]


@router.get("")
def list_jobs(
    backend: Backend,
    response: Response,
    limit: Annotated[int | None, Query(ge=1, le=100_000)] = None,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    search: Annotated[str, Query(max_length=2000, description="Text that the name or the input must hold")] = "",
) -> list[JobStatus]:
    """Newest first. The header X-Total-Count says how many there are in all."""
    found, total = backend.job_page(limit, offset, search)
    response.headers["X-Total-Count"] = str(total)
    return found


@router.get("/{job}")
def job_status(backend: Backend, job: str) -> JobStatus:
    return backend.status(job)


@router.get("/{job}/input", response_model=list[str | None])
def job_input(backend: Backend, job: str, hide_passwords: bool = True) -> Response:
    """The input's URLs in order, with repeats, and null for an empty cell."""
    listed = [url or None for url in backend.listed(job)]
    return _json(without_passwords(listed) if hide_passwords else listed)


@router.get("/{job}/results", response_model=models.ResultPage)
def job_results(
    backend: Backend,
    job: str,
    cursor: Annotated[int, Query(ge=0, le=10**12)] = 0,
    limit: Annotated[int, Query(ge=1, le=5000)] = 100,
    verdict: Annotated[list[Verdict], Query()] = [],  # noqa: B006
    search: Annotated[str, Query(max_length=2000, description="Text that the URL must hold")] = "",
    all_referrers: bool = False,
    hide_passwords: bool = True,
) -> Response:
    """Results in the order in which they came."""
    found, onward, is_last = backend.filtered_page(job, cursor, limit, verdict, search, all_referrers)
    rows = [result.to_dict() for result in found]
    return _json({"results": without_passwords(rows) if hide_passwords else rows, "cursor": onward, "done": is_last})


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
    """The whole report, finished or not."""
    chosen = FORMATS[format_of("", format)]
    # Written first, so that a failure is an error and not half a download.
    spool = tempfile.TemporaryFile()  # noqa: SIM115
    backend.write_report(job, spool, format, only, all_referrers, {"title": title or None, "append": append or None})
    name = job + (chosen.extensions or (".txt",))[0]
    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Content-Length": str(spool.tell())}
    return StreamingResponse(_chunks(spool), media_type=chosen.media_type, headers=headers)


def _chunks(spool: IO[bytes]) -> Iterator[bytes]:
    with spool:
        spool.seek(0)
        yield from iter(lambda: spool.read(1 << 18), b"")


@router.get("/{job}/diff", response_model=models.Diff)
def job_diff(backend: Backend, job: str, old: str | None = None, hide_passwords: bool = True) -> Response:
    """What changed since the job `old`; without it, since the last run."""
    changes = backend.diff(old, job).to_dict()
    return _json(without_passwords(changes) if hide_passwords else changes)


@router.post("/{job}/cancel")
def cancel_job(backend: Backend, job: str) -> JobStatus:
    backend.cancel(job)
    return backend.status(job)


@router.post("/{job}/resume")
def resume_job(backend: Backend, job: str) -> JobStatus:
    backend.resume(job)
    return backend.status(job)


@router.post("/{job}/recheck", status_code=202)
def recheck_job(backend: Backend, job: str, body: models.Recheck | None = None) -> JobStatus:
    """Makes a new job that tries again what was not `ok`."""
    body = body or models.Recheck(options={})
    with backend.job(job) as old:
        options = submissions.checked_options(backend.options, body.options, old.spec().options)
        return backend.status(rechecks.start(old, options, body.name, not backend.options.allow_private).name)


@router.post("/{job}/repeat", status_code=202)
def repeat_job(backend: Backend, job: str) -> JobStatus:
    """Audits the same sites again, with the same options."""
    with backend.job(job) as old:
        return backend.status(rechecks.audit_again(old, not backend.options.allow_private).name)


@router.delete("/{job}", status_code=204)
def delete_job(backend: Backend, job: str) -> None:
    backend.delete(job)
