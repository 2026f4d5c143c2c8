"""Runs the final step in a thread. Redis queues this task when the job has no other left."""

import asyncio

from msgspec.structs import replace

from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.outcome import FactFound
from linkcheck.core.model.task import FinalStage
from linkcheck.core.text import counted
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.final_step import former_pages, joining, moved_pages
from linkcheck.crawl.tasks.links import coverage
from linkcheck.crawl.worker.node import WorkerNode
from linkcheck.store import results
from linkcheck.store.connection import OUTAGES
from linkcheck.store.jobs import Job, JobDeletedError, LeaseLostError
from linkcheck.store.messages import RENDER_QUEUE, Helper, NewUrl, decode_finding, to_json

_FINISHED = FactFound("closed")


async def run_final_step(visit: Visit, node: WorkerNode) -> FactFound:
    job = Job(node.store, visit.job.uid, "").under_lease(node.name, visit.lease.token)
    visit.seconds_left = float("inf")  # it takes as long as the site is large
    while True:
        try:
            await asyncio.to_thread(_take_stage, visit, job)
        except (LeaseLostError, JobDeletedError):
            pass  # Redis drops this settlement too
        except OUTAGES:
            await asyncio.sleep(1)
            continue
        return _FINISHED


def _take_stage(visit: Visit, job: Job) -> None:
    settlement, spec, stage = visit.settlement, visit.job.spec, visit.task.stage
    knows_its_site = bool(spec.starts) and not spec.rechecks
    if stage is FinalStage.MOVES:
        findings = former_pages.conclude(visit, job).items() if knows_its_site else results.all_findings(job)
        settlement.helpers = moved_pages.plan(job, spec, findings)
    elif stage is FinalStage.FORMER_PAGES and knows_its_site and (helpers := former_pages.to_check(visit, job)):
        job.say_finishing(f"checking {counted(len(helpers), 'page')} that only earlier audits saw")
        settlement.helpers, settlement.final_task = helpers, to_json(replace(visit.task, stage=FinalStage.JOINING))
    else:
        _join(visit, job)


def _join(visit: Visit, job: Job) -> None:
    settlement = visit.settlement
    settlement.final_task = to_json(replace(visit.task, stage=FinalStage.MOVES))
    # URLs that were held back as actions get that finding now, unless a harmless link has had them fetched.
    job.add([NewUrl.decided(url, decode_finding(finding)) for url, finding in sorted(job.read("held"))])
    settlement.rows, settlement.links, settlement.notices = joining.join(job, visit.job.spec)
    if visit.options.renders and not visit.task.attempts and (helpers := _for_missing_anchors(job, settlement.links)):
        job.say_finishing(f"rendering {counted(len(helpers), 'page')} to look for anchors")
        settlement.rows, settlement.links, settlement.notices, settlement.helpers = [], [], {}, helpers
        settlement.final_task = to_json(replace(visit.task, stage=FinalStage.JOINING, attempts=1))
    elif unread := {url: why.decode() for url, why in job.read("unread")}:
        settlement.notices["unread"], settlement.incomplete = coverage.summary(
            unread, sum(1 for _ in job.read("pages"))
        )


def _for_missing_anchors(job: Job, added: list[NewUrl]) -> list[Helper]:
    """Helper tasks that render the pages which lack an anchor, since a script may add it. The final step then runs
    again."""
    lacking = sorted({row.url.rpartition("#")[0] for row in added if row.verdict == Verdict.BROKEN})
    tasks = zip(lacking, job.look_up("scripted", lacking), strict=True)
    return [Helper(f"anchors:{url}", url, RENDER_QUEUE, task.decode()) for url, task in tasks if task]


def failed(visit: Visit) -> FactFound:
    if visit.task.stage is FinalStage.MOVES:
        visit.settlement.notices["closing"] = "Moved and gone pages are missing: the step that finds them failed."
    else:
        visit.settlement.notices["closing"] = "Referrers and fragments are missing: the step that joins them failed."
        visit.settlement.incomplete = True
    return _FINISHED
