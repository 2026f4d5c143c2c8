"""Validating a request's job. It may not name files on the server, or reach private addresses unless the server may."""

import dataclasses
import json
from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import Depends, Request

from linkcheck.core import urls
from linkcheck.core.model.errors import UsageError
from linkcheck.core.options.declarations import DECLARATIONS, JOB_OPTIONS, LOCAL_OPTIONS, Options
from linkcheck.core.options.declaring import FILES
from linkcheck.core.urls import addresses
from linkcheck.inputs.reading import Reading
from linkcheck.jobs.intake import job_inputs
from linkcheck.jobs.intake.job_inputs import JobInput
from linkcheck.server.models import Listed, Uploaded
from linkcheck.service.local_backend import LocalBackend

_FILE_OPTIONS = {name for name, each in DECLARATIONS.items() if each.group == FILES} - {"base_url"}
_SERVER_ONLY = (
    (DECLARATIONS.keys() - JOB_OPTIONS) | {"allow_private", "remap", "proxies", *LOCAL_OPTIONS} | _FILE_OPTIONS
)


def _backend(request: Request) -> LocalBackend:
    backend: LocalBackend = request.app.state.backend
    return backend


Backend = Annotated[LocalBackend, Depends(_backend)]


def checked_options(server: Options, given: Mapping[str, Any], base: Options | None = None) -> Options:
    """Applies the request's options to `base`, or else to the server's, and refuses those that a caller may not set."""
    if refused := _SERVER_ONLY & {name.replace("-", "_") for name in given}:
        raise UsageError(f"options: {', '.join(sorted(refused))} can be set only where the server is started")
    given = {name.replace("-", "_"): value for name, value in given.items()}
    # These credentials are sent to whichever site a job checks, so a caller's job must not inherit the server's.
    base = base or dataclasses.replace(server, header=(), cookie=(), basic_auth=None)
    options = base.updated(given, "options")
    if given.get("webhook") and options.webhook and not server.allow_private and _is_obviously_private(options.webhook):
        raise UsageError("webhook in options: its address is private")
    # Never use an inherited secret to sign for a different webhook.
    if options.webhook != base.webhook and not given.get("webhook_secret"):
        return dataclasses.replace(options, webhook_secret=None)
    return options


def _is_obviously_private(url: str) -> bool:
    """A check without DNS, to give the caller an early error. The resolved addresses are checked on delivery."""
    host = urls.Location(url).host
    try:
        return not addresses.is_public(host.strip("[]"))
    except ValueError:
        return urls.is_under_domain(host, "localhost")


def read(server: Options, body: Listed | Uploaded) -> tuple[JobInput, Options]:
    options = checked_options(server, body.options if isinstance(body, Listed) else _json_object(body.options))
    if isinstance(body, Uploaded):
        reading = Reading.of(body.column, body.expect_column, body.expect_status_column, body.keep_workbook)
        uploads = [(each.file, each.filename or "file") for each in body.file]
        job_input = job_inputs.for_uploads(uploads, dataclasses.replace(reading, base_url=options.base_url))
    elif options.base_url != server.base_url:
        raise UsageError("options: base_url is for uploaded tables of bare paths")
    elif (body.urls is None) == (body.sites is None):
        raise UsageError("give either urls or sites")
    else:
        job_input = job_inputs.for_urls(body.urls) if body.urls is not None else job_inputs.for_sites(body.sites or ())
    job_input.public_only, job_input.may_read_files = not server.allow_private, options.baseline == server.baseline
    return job_input, options


def _json_object(text: str) -> dict[str, Any]:
    try:
        parsed = json.loads(text or "{}")
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise UsageError("options: must be a JSON object")
    return parsed
