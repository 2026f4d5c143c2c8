"""Delivering a finished job's webhooks, at least once. A delivery stays queued in Redis until a process makes it."""

import hashlib
import hmac
import html
import json
import logging
import time
from dataclasses import asdict, replace
from typing import Any

from linkcheck.core import urls
from linkcheck.core.model.changes import Diff
from linkcheck.core.model.jobs import JobStatus
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.core.text import printable
from linkcheck.core.urls.userinfo import without_passwords
from linkcheck.jobs.assessment import stored_source
from linkcheck.jobs.assessment.assessment import Assessment
from linkcheck.monitoring import curl
from linkcheck.store import jobs, keys
from linkcheck.store.connection import Store
from linkcheck.store.due_queue import DueQueue
from linkcheck.store.jobs import Job

logger = logging.getLogger(__name__)

_RETRY_DELAYS = (1, 4, 16, 64, 256, 1024, 4096)  # in units of the `retry_backoff` option
LONGEST_WAIT_IN_COMMAND = 20.0
_TIMEOUT = 10
_LINKS_NAMED = 20


def signature(secret: str, timestamp: str, body: bytes) -> str:
    return "sha256=" + hmac.new(secret.encode(), timestamp.encode() + b"." + body, hashlib.sha256).hexdigest()


def deliver_due(store: Store) -> None:
    for uid in DueQueue(store, keys.WEBHOOKS).due():
        _deliver(store, uid)


def deliver_for(job: Job) -> None:
    """Delivers one job's webhooks now, since no worker may be running. Retries that are far off are left to workers."""
    queue = DueQueue(job.store, keys.WEBHOOKS)
    while (due_in := queue.due_in(job.uid)) is not None and due_in < LONGEST_WAIT_IN_COMMAND:
        time.sleep(max(due_in, 0.01))
        _deliver(job.store, job.uid)


def _deliver(store: Store, uid: str) -> None:
    queue = DueQueue(store, keys.WEBHOOKS)
    with queue.turn(uid) as is_ours:
        if is_ours and (job := jobs.by_uid(store, uid)):
            _try_once(job, queue)
        elif is_ours:
            queue.drop(uid)


def _try_once(job: Job, queue: DueQueue) -> None:
    spec, tries = job.spec(), int(job.field("webhook_tries") or 0) + 1
    job.set_fields(webhook_tries=tries)
    run = Assessment(stored_source.of(job))
    status = replace(run.status, notices=run.notices, accepted=run.accepted_failures)
    unaccepted = [change for change in run.diff.newly_broken if not (change.after and change.after.accepted)]
    changes = replace(run.diff, newly_broken=unaccepted)
    message = _slack(status, changes) if spec.options.webhook_format == "slack" else _event(status, changes)
    fault = "its URL needs another key" if "webhook" in spec.locked else ""
    for number, url in enumerate(spec.options.webhook):
        if not job.field(f"webhook_{number}_sent"):
            if failure := _post(spec, url, job.uid, json.dumps(message).encode()):
                fault = failure if len(spec.options.webhook) == 1 else f"{failure}, at URL number {number + 1}"
            else:
                job.set_fields(**{f"webhook_{number}_sent": 1})
    if fault and tries <= len(_RETRY_DELAYS):
        queue.postpone(job.uid, _RETRY_DELAYS[tries - 1] * spec.options.retry_backoff)
    else:
        queue.drop(job.uid)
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


def _post(spec: JobSpec, url: str, delivery: str, body: bytes) -> str:
    """Sends the request. Returns why it failed, or an empty string on success."""
    timestamp = str(int(time.time()))
    headers = [
        "Content-Type: application/json",
        "Expect:",
        f"X-Linkcheck-Delivery: {delivery}",
        f"X-Linkcheck-Timestamp: {timestamp}",
    ]
    if spec.options.webhook_secret:
        headers.append(f"X-Linkcheck-Signature: {signature(spec.options.webhook_secret, timestamp, body)}")
    settings = {"POSTFIELDS": body, "HTTPHEADER": headers, "TIMEOUT": _TIMEOUT}
    return curl.request(url, spec.options.user_agent, spec.has_public_targets, settings).fault
