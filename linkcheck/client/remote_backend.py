"""The backend that calls a linkcheck server's REST API."""

import json
import os
import secrets
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import IO, Any
from urllib.parse import quote

import httpx
import msgspec

from linkcheck.core import urls
from linkcheck.core.model.changes import Diff, diff_from_dict
from linkcheck.core.model.errors import JobExistsError, JobNotFoundError, RunError, UsageError
from linkcheck.core.model.jobs import JobStatus, Node, name_as_text
from linkcheck.core.model.results import Result, Spell, result_from_row
from linkcheck.core.model.schedules import Schedule
from linkcheck.core.options import values as option_values
from linkcheck.core.options.declarations import JOB_OPTIONS, Options
from linkcheck.inputs.reading import Reading
from linkcheck.service.backend import FilePath, Submission

_ERRORS = {404: JobNotFoundError, 409: JobExistsError}
_RETRY_SECONDS = 120.0  # long enough for a server to restart
_WITH_PASSWORDS: dict[str, Any] = {"hide_passwords": False}  # callers match results to their input by exact URL


class _ServerUnavailableError(RunError):
    pass


class RemoteBackend:
    def __init__(self, base_url: str, api_key: str | None, options: Mapping[str, object]) -> None:
        try:
            self._base = option_values.web_url(base_url).rstrip("/")
        except ValueError as error:
            raise UsageError(f"base_url: {error}") from None
        self._defaults = options
        self._job_options({})  # raises UsageError for a bad option
        headers = {b"Authorization": b"Bearer " + api_key.strip().encode()} if api_key else {}
        self._http = httpx.Client(
            base_url=f"{self._base}/api/v1", headers=headers, timeout=httpx.Timeout(300, connect=5)
        )

    def close(self) -> None:
        self._http.close()

    @contextmanager
    def _open(self, method: str, *path: str, **details: Any) -> Iterator[httpx.Response]:
        name = urls.without_userinfo(self._base)
        route = "/".join(quote(name_as_text(part), safe="") for part in path)
        try:
            with self._http.stream(method, route, **details) as response:
                if not response.is_success:
                    raise _error(response, name)
                yield response
        except httpx.TransportError as error:
            raise _ServerUnavailableError(f"can't reach the server at {name}: {type(error).__name__}") from None

    def _call(self, method: str, *path: str, **details: Any) -> Any:
        with self._open(method, *path, **details) as response:
            return json.loads(response.read() or "null")

    def _call_with_retries(self, method: str, *path: str, **details: Any) -> Any:
        deadline = time.monotonic() + _RETRY_SECONDS
        while True:
            try:
                return self._call(method, *path, **details)
            except _ServerUnavailableError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.5)

    def _job_options(self, given: Mapping[str, object], with_defaults: bool = True) -> dict[str, Any]:
        """Validates the options, and returns the job's as plain data. The server decides the rest, like `workers`."""
        merged = {**(self._defaults if with_defaults else {}), **given}
        parsed = Options().updated(merged).for_job()
        return {name: parsed[name] for name in merged if name in JOB_OPTIONS and name not in ("logo", "append")}

    def _send(self, method: str, path: Sequence[str], fields: dict[str, Any], files: Sequence[FilePath] | None) -> Any:
        """Sends the fields that are not None: as JSON, or with `files` as a form."""
        fields = {name: value for name, value in fields.items() if value is not None}
        headers = {"Idempotency-Key": secrets.token_hex(16)}
        if files is None:
            body = json.dumps(fields, default=repr)
            return self._call(method, *path, content=body, headers=headers | {"Content-Type": "application/json"})
        with ExitStack() as stack:
            try:
                streams = [stack.enter_context(open(each, "rb")) for each in files]
            except OSError as error:
                raise UsageError(f"can't read {error.filename}: {error.strerror}") from None
            parts = [("file", (os.path.basename(stream.name), stream)) for stream in streams]
            form = fields | {"options": json.dumps(fields["options"])}
            return self._call(method, *path, "upload", data=form, files=parts, headers=headers)

    def submit(self, submission: Submission) -> str:
        options = self._job_options(submission.options)
        fields: dict[str, Any] = {"name": submission.name, "trace": submission.trace, "options": options}
        if submission.files is not None:
            fields |= _reading_fields(submission.reading)
        elif submission.sites:
            fields["sites"] = [os.fspath(site) for site in submission.sites]
        else:
            fields["urls"] = list(submission.urls or ())
        return str(self._send("POST", ["jobs"], fields, submission.files)["id"])

    def recheck(self, job: str, name: str | None, options: Mapping[str, object]) -> str:
        body = {"name": name, "options": self._job_options(options)}
        return str(self._call("POST", "jobs", job, "recheck", json=body)["id"])

    def work_in_background(self, job: str, options: Mapping[str, object]) -> None:
        """Does nothing, since the server has its own workers."""

    def working_on(self, job: str, options: Mapping[str, object]) -> AbstractContextManager[None]:
        return nullcontext()

    def poll(self, job: str, with_hosts: bool) -> JobStatus:
        return msgspec.convert(self._call_with_retries("GET", "jobs", job), JobStatus)

    def status(self, job: str) -> JobStatus:
        return msgspec.convert(self._call("GET", "jobs", job), JobStatus)

    def jobs(self) -> list[JobStatus]:
        return msgspec.convert(self._call("GET", "jobs"), list[JobStatus])

    def nodes(self) -> list[Node]:
        return msgspec.convert(self._call("GET", "fleet")["nodes"], list[Node])

    def cancel(self, job: str) -> None:
        self._call("POST", "jobs", job, "cancel")

    def resume(self, job: str) -> None:
        self._call("POST", "jobs", job, "resume")

    def delete(self, job: str) -> None:
        self._call("DELETE", "jobs", job)

    def page(self, job: str, cursor: int, limit: int) -> tuple[list[Result], int]:
        query = {"cursor": cursor, "limit": limit} | _WITH_PASSWORDS
        page = self._call_with_retries("GET", "jobs", job, "results", params=query)
        return [*map(result_from_row, page["results"])], page["cursor"]

    def results(self, job: str, all_referrers: bool) -> Iterator[Result]:
        query = {"format": "jsonl", "all_referrers": all_referrers}
        with self._open("GET", "jobs", job, "report", params=query) as response:
            yield from (result_from_row(json.loads(line)) for line in response.iter_lines())

    def listed(self, job: str) -> list[str]:
        return [url or "" for url in self._call("GET", "jobs", job, "input", params=_WITH_PASSWORDS)]

    def write_report(
        self,
        job: str,
        out: IO[bytes],
        format_name: str,
        only: Collection[str],
        all_referrers: bool,
        options: Mapping[str, object],
    ) -> None:
        chosen = Options().updated({**self._defaults, **options})
        if chosen.logo or chosen.accepted:
            raise UsageError("logo and accepted name files, so they can be set only where the server is started")
        query = {"format": format_name, "only": list(only), "all_referrers": all_referrers}
        query |= {"title": chosen.title or "", "append": list(chosen.append)}
        with self._open("GET", "jobs", job, "report", params=query) as response:
            out.writelines(response.iter_bytes())

    def redirects(self, job: str, format_name: str, unsure: bool) -> tuple[str, dict[str, int]]:
        with self._open("GET", "jobs", job, "redirects", params={"format": format_name, "unsure": unsure}) as response:
            return response.read().decode(), json.loads(response.headers["X-Gone-Pages"])

    def diff(self, old: str | None, new: str) -> Diff:
        params = _WITH_PASSWORDS | ({} if old is None else {"old": old})
        return diff_from_dict(self._call("GET", "jobs", new, "diff", params=params))

    def history(self, url: str, schedule: str | None) -> list[Spell]:
        query = {"url": url} | ({"schedule": schedule} if schedule else {})
        return msgspec.convert(self._call("GET", "history", params=query), list[Spell])

    def add_schedule(self, name: str, table: Mapping[str, Any]) -> Schedule:
        return self._send_schedule("POST", ["schedules"], {"name": name}, table)

    def edit_schedule(self, name: str, table: Mapping[str, Any], unset: Collection[str]) -> Schedule:
        return self._send_schedule("PATCH", ["schedules", name], {"unset": list(unset)}, table)

    def _send_schedule(
        self, method: str, path: list[str], fields: dict[str, Any], table: Mapping[str, Any]
    ) -> Schedule:
        own = dict(table)
        fields |= {name: own.pop(name, None) for name in ("cron", "timezone", "paused", "urls")}
        fields["sites"], files, is_reread = own.pop("site"), own.pop("files"), own.pop("reread")
        how = [own.pop(name) for name in ("column", "expect_column", "expect_status_column", "keep_workbook")]
        fields |= _reading_fields(Reading.of(*how)) | {"options": self._job_options(own, method == "POST")}
        if files and (is_reread or any("://" in each for each in files)):
            fields["lists"], files = files, None
        return msgspec.convert(self._send(method, path, fields, files), Schedule)

    def schedule_settings(self, name: str) -> dict[str, Any]:
        return dict(self._call("GET", "schedules", name, "settings"))

    def schedules(self) -> list[Schedule]:
        return msgspec.convert(self._call("GET", "schedules"), list[Schedule])

    def remove_schedule(self, name: str) -> None:
        self._call("DELETE", "schedules", name)

    def run_schedule(self, name: str) -> str:
        return str(self._call("POST", "schedules", name, "run")["id"])


def _reading_fields(reading: Reading) -> dict[str, Any]:
    return {
        "column": list(reading.columns) or None,
        "expect_column": reading.expect_column,
        "expect_status_column": reading.expect_status_column,
        "keep_workbook": reading.keep_workbook or None,
    }


def _error(response: httpx.Response, server: str) -> Exception:
    status = response.status_code
    try:
        detail = str(json.loads(response.read())["detail"])
    except (ValueError, LookupError, TypeError):
        detail = f"the server at {server} answers with status {status}"
        if status == 404:
            return RunError(f"{detail}; is it a linkcheck server?")
    if status in (502, 503, 504):
        return _ServerUnavailableError(detail)
    return _ERRORS.get(status, UsageError if 400 <= status < 500 else RunError)(detail)
