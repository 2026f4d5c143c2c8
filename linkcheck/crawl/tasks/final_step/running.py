"""A crawl's last task, which runs when nothing else is outstanding."""

import asyncio

from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.outcome import Established
from linkcheck.core.model.task import Kind, Task
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.final_step import joining
from linkcheck.crawl.tasks.links import coverage
from linkcheck.crawl.worker.node import WorkerNode
from linkcheck.store.connection import OUTAGES
from linkcheck.store.jobs import Job, JobDeletedError, LeaseLostError
from linkcheck.store.messages import RENDER_LANE, Helper, NewUrl, decode_finding, to_json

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
    effects.links, effects.notices = joining.close(job, visit.job.spec)
    if visit.options.renders and not visit.task.attempts and (helpers := _for_missing_anchors(job, effects.links)):
        effects.links, effects.notices, effects.helpers = [], {}, helpers
        effects.closing_task = to_json(Task(Kind.CLOSING, attempts=1))
    elif unread := {url: why.decode() for url, why in job.read("unread")}:
        effects.notices["unread"], effects.incomplete = coverage.of_the_whole(unread, sum(1 for _ in job.read("pages")))


def _for_missing_anchors(job: Job, added: list[NewUrl]) -> list[Helper]:
    """A script may add them, so those pages are rendered before the job is closed again."""
    lacking = sorted({row.url.rpartition("#")[0] for row in added if row.verdict == Verdict.BROKEN})
    tasks = zip(lacking, job.look_up("scripted", lacking), strict=True)
    return [Helper(f"anchors:{url}", url, RENDER_LANE, task.decode()) for url, task in tasks if task]


def failed(visit: Visit) -> Established:
    visit.effects.notices["closing"] = "Referrers and fragments are missing: the step that joins them failed."
    visit.effects.incomplete = True
    return _CLOSED
