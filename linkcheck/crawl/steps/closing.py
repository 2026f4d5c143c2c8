"""A crawl's last task, which runs when nothing else is outstanding."""

import asyncio

from linkcheck.core.model.outcome import Established
from linkcheck.crawl.node import WorkerNode
from linkcheck.crawl.steps import coverage
from linkcheck.crawl.visit import Visit
from linkcheck.jobs import closing
from linkcheck.store.connection import OUTAGES
from linkcheck.store.jobs import Job, JobDeletedError, LeaseLostError
from linkcheck.store.messages import NewUrl, decode_finding

_CLOSED = Established("closed")


async def close(visit: Visit, node: WorkerNode) -> Established:
    job = Job(node.store, visit.job.uid, "").under_lease(node.name, visit.claim.token)
    visit.seconds_left = float("inf")  # it takes as long as the site is large
    while True:
        try:
            await asyncio.to_thread(_close, visit, job)
        except (LeaseLostError, JobDeletedError):
            pass  # Redis drops this settlement too
        except OUTAGES:
            await asyncio.sleep(1)
            continue
        return _CLOSED


def _close(visit: Visit, job: Job) -> None:
    effects = visit.effects
    # Those that no page linked to plainly have no row yet.
    job.add([NewUrl.decided(url, decode_finding(finding)) for url, finding in sorted(job.read("held"))])
    effects.links, effects.notices = closing.close(job, visit.job.spec)
    if unread := {url: why.decode() for url, why in job.read("unread")}:
        effects.notices["unread"], effects.incomplete = coverage.of_the_whole(unread, sum(1 for _ in job.read("pages")))


def failed(visit: Visit) -> Established:
    visit.effects.notices["closing"] = "Referrers and fragments are missing: the step that joins them failed."
    visit.effects.incomplete = True
    return _CLOSED
