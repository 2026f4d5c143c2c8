"""Delivering a finished job's webhook, at least once. A delivery stays queued in Redis until a process makes it."""

import hashlib
import hmac
import html
import json
import logging
import socket
import time
from dataclasses import asdict, replace
from typing import Any

from linkcheck.config import trust_roots
from linkcheck.core import urls
from linkcheck.core.model.changes import Diff
from linkcheck.core.model.jobs import JobStatus
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.core.text import printable
from linkcheck.core.urls import addresses
from linkcheck.core.urls.userinfo import without_passwords
from linkcheck.jobs.assessment import stored_source
from linkcheck.jobs.assessment.assessment import Assessment
from linkcheck.store import jobs, mailboxes
from linkcheck.store.connection import Store
from linkcheck.store.jobs import Job

logger = logging.getLogger(__name__)

_RETRY_DELAYS = (1, 4, 16, 64, 256, 1024, 4096)  # in units of the `retry_backoff` option
_LONGEST_WAIT_IN_COMMAND = 20.0
_TIMEOUT = 10
_LINKS_NAMED = 20


def signature(secret: str, timestamp: str, body: bytes) -> str:
    return "sha256=" + hmac.new(secret.encode(), timestamp.encode() + b"." + body, hashlib.sha256).hexdigest()


def deliver_due(store: Store) -> None:
    while uid := mailboxes.take_webhook(store):
        if job := jobs.by_uid(store, uid):
            _try_once(job)
        else:
            mailboxes.drop_webhook(store, uid)


def deliver_for(job: Job) -> None:
    """Delivers one job's webhook now, since no worker may be running. Retries that are far off are left to workers."""
    while (due_in := mailboxes.webhook_due_in(job)) is not None and due_in < _LONGEST_WAIT_IN_COMMAND:
        time.sleep(max(due_in, 0.01))
        if mailboxes.take_webhook(job.store, job.uid):
            _try_once(job)


def _try_once(job: Job) -> None:
    spec, tries = job.spec(), mailboxes.count_webhook_try(job)
    run = Assessment(stored_source.of(job))
    status = replace(run.status, notices=run.notices, accepted=run.accepted_failures)
    unaccepted = [change for change in run.diff.newly_broken if not (change.after and change.after.accepted)]
    changes = replace(run.diff, newly_broken=unaccepted)
    message = _slack(status, changes) if spec.options.webhook_format == "slack" else _event(status, changes)
    is_locked = "webhook" in spec.locked
    fault = "its URL needs another key" if is_locked else _post(spec, job.uid, json.dumps(message).encode())
    if fault and tries <= len(_RETRY_DELAYS):
        mailboxes.postpone_webhook(job, _RETRY_DELAYS[tries - 1] * spec.options.retry_backoff)
    else:
        mailboxes.drop_webhook(job.store, job.uid)
    # Never name the webhook's URL: it may be a secret, as Slack's are.
    if fault:
        job.note("webhook", f"The webhook failed on try {tries} of {len(_RETRY_DELAYS) + 1}: {fault}.")
        logger.info("The webhook of job %s failed: %s", job.name, fault)
    elif tries > 1:
        job.note("webhook", f"The webhook was delivered on try {tries}.")


def _event(status: JobStatus, changes: Diff) -> dict[str, Any]:
    newly_broken = [
        without_passwords(change.after.to_dict()) for change in changes.newly_broken[:_LINKS_NAMED] if change.after
    ]
    return {"event": "job.finished", "job": asdict(status), "changes": changes.counts, "newly_broken": newly_broken}


def _slack(status: JobStatus, changes: Diff) -> dict[str, Any]:
    lines = [f"linkcheck {status.id}: {status.tally}.", *status.notices]
    if changes.old:
        lines.append(f"Since {changes.old}: {len(changes.newly_broken):,} newly broken, {len(changes.fixed):,} fixed.")
    named = (change.after for change in changes.newly_broken[:_LINKS_NAMED] if change.after)
    lines += [f"• {urls.without_password(result.url)[:200]} ({result.reason})" for result in named]
    return {"text": html.escape("\n".join(map(printable, lines)), quote=False), "mrkdwn": False, "unfurl_links": False}


def _post(spec: JobSpec, delivery: str, body: bytes) -> str:
    """Sends the request. Returns why it failed, or an empty string on success."""
    import pycurl

    timestamp, refused = str(int(time.time())), []
    headers = [
        "Content-Type: application/json",
        "Expect:",
        f"X-Linkcheck-Delivery: {delivery}",
        f"X-Linkcheck-Timestamp: {timestamp}",
    ]
    if spec.options.webhook_secret:
        headers.append(f"X-Linkcheck-Signature: {signature(spec.options.webhook_secret, timestamp, body)}")

    def open_public_socket(_: int, address: Any) -> socket.socket | int:
        if addresses.is_public(address.addr[0]):
            return socket.socket(address.family, address.socktype, address.protocol)
        refused.append(address)
        return pycurl.SOCKET_BAD

    settings: dict[int, Any] = {
        pycurl.URL: spec.options.webhook,
        pycurl.POSTFIELDS: body,
        pycurl.HTTPHEADER: headers,
        pycurl.USERAGENT: spec.options.user_agent.encode(),
        pycurl.TIMEOUT: _TIMEOUT,
        pycurl.NOSIGNAL: 1,
        pycurl.CAINFO: trust_roots.bundle(),
        pycurl.WRITEFUNCTION: len,
    }
    if spec.public_only:
        settings |= {pycurl.PROXY: "", pycurl.OPENSOCKETFUNCTION: open_public_socket}
    curl = pycurl.Curl()
    try:
        for option, value in settings.items():
            curl.setopt(option, value)
        curl.perform()
        code = curl.getinfo(pycurl.RESPONSE_CODE)
        return "" if 200 <= code < 300 else f"status {code}"
    except pycurl.error as error:
        return "its address is private" if refused else f"no answer (libcurl error {error.args[0]})"
    finally:
        curl.close()
