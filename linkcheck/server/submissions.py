"""What a request may ask for. It names no file on the server, and reaches private addresses only if the server may."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Mapping
from typing import Annotated, Any

from fastapi import Depends, Request

from linkcheck.client.local_backend import LocalBackend
from linkcheck.core import urls
from linkcheck.core.model.errors import UsageError
from linkcheck.core.options.declarations import DECLARATIONS, JOB_OPTIONS, Options
from linkcheck.core.options.reporting import LOCAL_OPTIONS
from linkcheck.core.urls import addresses
from linkcheck.jobs import orders
from linkcheck.jobs.orders import Order
from linkcheck.server.models import Listed, Uploaded

_SERVERS_OWN = (DECLARATIONS.keys() - JOB_OPTIONS) | {"allow_private", "base_url", "remap", "proxies", *LOCAL_OPTIONS}


def _backend(request: Request) -> LocalBackend:
    backend: LocalBackend = request.app.state.backend
    return backend


Backend = Annotated[LocalBackend, Depends(_backend)]


def checked_options(server: Options, given: Mapping[str, Any]) -> Options:
    if refused := _SERVERS_OWN & {name.replace("-", "_") for name in given}:
        raise UsageError(f"options: {', '.join(sorted(refused))} can be set only where the server is started")
    given = {name.replace("-", "_"): value for name, value in given.items()}
    options = server.updated(given, "options")
    if given.get("webhook") and options.webhook and not server.allow_private and _is_plainly_private(options.webhook):
        raise UsageError("webhook in options: its address is private")
    # The server's secret signs only what goes to the server's own webhook.
    if options.webhook != server.webhook and not given.get("webhook_secret"):
        return dataclasses.replace(options, webhook_secret=None)
    return options


def _is_plainly_private(url: str) -> bool:
    """An early word for the caller. A name is judged by its addresses when the webhook is called."""
    host = urls.Location(url).host
    try:
        return not addresses.is_public(host.strip("[]"))
    except ValueError:
        return urls.is_under_domain(host, "localhost")


def read(server: Options, body: Listed | Uploaded) -> tuple[Order, Options]:
    options = checked_options(server, body.options if isinstance(body, Listed) else _json_object(body.options))
    if isinstance(body, Uploaded):
        order = orders.for_uploads([(each.file, each.filename or "file") for each in body.file], body.column or None)
    elif (body.urls is None) == (body.sites is None):
        raise UsageError("give either urls or sites")
    else:
        order = orders.for_urls(body.urls) if body.urls is not None else orders.for_sites(body.sites or ())
    order.public_only, order.may_read_files = not server.allow_private, options.baseline == server.baseline
    return order, options


def _json_object(text: str) -> dict[str, Any]:
    try:
        parsed = json.loads(text or "{}")
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise UsageError("options: must be a JSON object")
    return parsed
