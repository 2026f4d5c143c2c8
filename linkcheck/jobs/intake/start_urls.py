"""Turning URLs pushed to scrapy-redis's start-URL key into jobs: one job per batch, with the worker's options."""

import dataclasses
import json
import logging
import secrets
from datetime import UTC, datetime

from linkcheck.core.options.declarations import Options
from linkcheck.core.text import counted
from linkcheck.jobs.intake import job_inputs, submitting
from linkcheck.store import mailboxes
from linkcheck.store.connection import Store

logger = logging.getLogger(__name__)


def take(store: Store, options: Options, key: str) -> None:
    # Drop the worker's credentials, or anyone who pushes a URL could have them sent there.
    options = dataclasses.replace(options, header=(), cookie=(), basic_auth=None)
    while mailboxes.has_start_urls(store, key):
        with store.lock("start_urls") as is_held:
            entries = mailboxes.take_start_urls(store, key) if is_held else []
            if not entries:
                return
            job_input = job_inputs.for_urls(map(_url, entries))
            job_input.sources = [key]
            name = f"start-urls-{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(4)}"
            submitting.submit(store, job_input, options, name)
            mailboxes.forget_start_urls(store, key)
            logger.info("Job %s holds %s from %s", name, counted(len(entries), "URL"), key)


def _url(entry: bytes) -> str:
    """As in scrapy-redis, an entry is a bare URL or a JSON object with a `url` key."""
    text = entry.decode(errors="replace")
    try:
        return str(json.loads(text)["url"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return text
