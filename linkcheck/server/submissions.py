"""Validating a request's job. It may not name files on the server, or reach private addresses unless the server may."""

import dataclasses
import json
from collections.abc import Iterable, Mapping
from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import Depends, Request

from linkcheck.core import urls
from linkcheck.core.model.errors import UsageError
from linkcheck.core.options.declarations import DECLARATIONS, JOB_OPTIONS, LOCAL_OPTIONS, Options
from linkcheck.core.options.declaring import FILES
from linkcheck.core.urls import addresses
from linkcheck.inputs.reading import PLAINLY, Reading
from linkcheck.jobs.intake import job_inputs
from linkcheck.jobs.intake.job_inputs import JobInput
from linkcheck.monitoring.schedules import lists, tables
from linkcheck.monitoring.schedules.settings import LOGINS, Settings, usual_options
from linkcheck.monitoring.sending import delivery
from linkcheck.server import models
from linkcheck.server.models import ChangeFields, Columns, Linked, Listed, Uploaded
from linkcheck.service.local_backend import LocalBackend

_FILE_OPTIONS = {name for name, each in DECLARATIONS.items() if each.group == FILES} - {"base_url"}
_SERVER_ONLY = (
    (DECLARATIONS.keys() - JOB_OPTIONS) | {"allow_private", "remap", "proxies", *LOCAL_OPTIONS} | _FILE_OPTIONS
)
ScheduleBody = models.NewSchedule | models.UploadedSchedule | models.ScheduleChange | models.UploadedChange


def _backend(request: Request) -> LocalBackend:
    backend: LocalBackend = request.app.state.backend
    return backend


Backend = Annotated[LocalBackend, Depends(_backend)]


def _refuse_server_only(names: Iterable[str]) -> None:
    if refused := _SERVER_ONLY & {name.replace("-", "_") for name in names}:
        raise UsageError(f"options: {', '.join(sorted(refused))} can be set only where the server is started")


def checked_options(server: Options, given: Mapping[str, Any], base: Options | None = None) -> Options:
    """Applies the request's options to `base`, or else to the server's, and refuses those that a caller may not set."""
    _refuse_server_only(given)
    given = {name.replace("-", "_"): value for name, value in given.items()}
    base = base or usual_options(server)
    options = base.updated(given, "options")
    if not server.allow_private and any(map(_is_obviously_private, _targets(options) - _targets(base))):
        raise UsageError("webhook, notify or owner in options: its address is private")
    # Never use an inherited secret to sign for a different webhook.
    if set(options.webhook) - set(base.webhook) and not given.get("webhook_secret"):
        return dataclasses.replace(options, webhook_secret=None)
    return options


def _targets(options: Options) -> set[str]:
    """The URLs that messages are posted to."""
    return {*options.webhook, *delivery.all_targets(options, "chat")}


def _is_obviously_private(url: str) -> bool:
    """A check without DNS, to give the caller an early error. The resolved addresses are checked on delivery."""
    host = ""
    try:
        host = urlsplit(url).hostname or ""
        return not addresses.is_public(host)
    except ValueError:
        return urls.is_under_domain(host, "localhost")


def read(server: Options, body: Listed | Uploaded) -> tuple[JobInput, Options]:
    options = checked_options(server, _given_options(body))
    if (job_input := _input(server, options, server, body)) is None:
        raise UsageError("give either urls or sites")
    job_input.may_read_files = options.baseline == server.baseline
    return job_input, options


def change_schedule(server: Options, settings: Settings, body: ScheduleBody) -> None:
    """Where a request changes what a schedule connects to, the server's rule on private addresses applies to that."""
    before, given = settings.options, tables.revealed(settings, _given_options(body))
    if isinstance(body, ChangeFields):
        _refuse_server_only(body.unset)
        settings.unset(body.unset, usual_options(server))
        settings.paused = settings.paused if body.paused is None else body.paused
    settings.unset(LOGINS.keys() & given.keys(), Options())
    options = settings.options = checked_options(server, given, settings.options)
    settings.job_input = _input(server, options, before, body) or settings.job_input
    settings.cron = settings.cron if body.cron is None else body.cron
    settings.timezone = settings.timezone if body.timezone is None else body.timezone
    if not server.allow_private:
        settings.public_targets |= bool(_targets(options) - _targets(before))
        settings.job_input.public_only |= (options.sitemap, options.archive_api) != (before.sitemap, before.archive_api)


def _given_options(body: Listed | Uploaded) -> dict[str, Any]:
    return body.options if isinstance(body, Listed) else _json_object(body.options)


def _input(server: Options, options: Options, base: Options, body: Listed | Uploaded) -> JobInput | None:
    public_only, linked = not server.allow_private, body.lists if isinstance(body, Linked) else None
    reading = PLAINLY
    if isinstance(body, Columns):
        reading = Reading.of(body.column, body.expect_column, body.expect_status_column, body.keep_workbook)
    with_base = reading.with_options(options)
    if isinstance(body, Uploaded):
        job_input = job_inputs.for_uploads([(each.file, each.filename or "file") for each in body.file], with_base)
    elif sum(each is not None for each in (body.urls, body.sites, linked)) > 1:
        raise UsageError("give either urls or sites" + (", or lists" if linked is not None else ""))
    elif linked is not None:
        if not (linked and all(map(lists.is_url, linked))):
            raise UsageError("lists: each must be an http or https URL")
        job_input = lists.read(linked, with_base, options, public_only)
    elif options.base_url != base.base_url:
        raise UsageError("options: base_url is for uploaded tables of bare paths")
    elif reading != PLAINLY:
        raise UsageError("column, expect_column, expect_status_column and keep_workbook are for files and lists")
    elif body.urls is None and body.sites is None:
        return None
    else:
        job_input = job_inputs.for_urls(body.urls) if body.urls is not None else job_inputs.for_sites(body.sites or ())
    job_input.public_only = public_only
    return job_input


def _json_object(text: str) -> dict[str, Any]:
    try:
        parsed = json.loads(text or "{}")
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise UsageError("options: must be a JSON object")
    return parsed
