"""What follows the end of a job, done by the command that waited for it, since no standing worker may be running."""

import time

from linkcheck.core.options.declarations import Options
from linkcheck.monitoring.announcing import reviews
from linkcheck.monitoring.sending import delivery, webhooks
from linkcheck.store import keys, recording
from linkcheck.store.due_queue import DueQueue
from linkcheck.store.jobs import Job


def finish(job: Job, node: Options) -> None:
    """A second look, and the retries of messages, are left to the workers."""
    recording.catch_up(job.store)
    if job.field("needs_review"):
        _announce(job, node)
    webhooks.deliver_for(job)


def _announce(job: Job, node: Options) -> None:
    store, schedule = job.store, job.spec().schedule
    queue, deadline = DueQueue(store, keys.REVIEWS), time.monotonic() + webhooks.LONGEST_WAIT_IN_COMMAND
    while queue.due_in(job.uid) is not None and job.field("reviews") is None and time.monotonic() < deadline:
        reviews.take_step(store, job.uid)
        time.sleep(0.01)
    delivery.deliver_for(store, node, schedule)
    if not schedule and (unsent := delivery.why_unsent(store, None, job.uid)):
        job.note("messages", " ".join(unsent))
