"""Finds the tasks that need no request of their own. The scheduler runs those here, and not through the downloader."""

from collections.abc import Awaitable, Callable
from inspect import isawaitable

from linkcheck.core.model.outcome import Done, Outcome
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks import ending, helpers
from linkcheck.crawl.tasks.final_step.running import run_final_step
from linkcheck.crawl.tasks.helpers import host_check
from linkcheck.crawl.tasks.moves.searching import search_next_site
from linkcheck.crawl.tasks.rendering.running import render
from linkcheck.crawl.worker.node import WorkerNode
from linkcheck.store.frontier import FATAL_CRASHES
from linkcheck.store.messages import RENDER_QUEUE

Handler = Callable[[Visit, WorkerNode], Outcome | Awaitable[Outcome]]


def handler_for(visit: Visit, node: WorkerNode) -> Handler | None:
    """None for a task that is to be fetched."""
    if visit.lease.crashes >= FATAL_CRASHES:
        return _crashes_workers
    if node.store.vault.has_locked_login(visit.url):
        return _has_locked_password
    if visit.task.kind is Kind.FINAL_STEP:
        return run_final_step
    if visit.task.kind is Kind.SEARCH:
        return search_next_site
    if visit.lease.queue == RENDER_QUEUE:
        return render
    if awaited := visit.awaited:
        return lambda visit, _: helpers.RESUME[awaited](visit)
    if visit.task.kind is Kind.HOST_CHECK:
        outcome = host_check.instead_of_request(visit)
        return (lambda *_: outcome) if outcome else None
    return _takes_host_finding if visit.host_finding else None


async def run(handler: Handler, visit: Visit, node: WorkerNode) -> Outcome:
    outcome = handler(visit, node)
    visit.end(await outcome if isawaitable(outcome) else outcome)
    return await ending.outcome_of(visit, Reply())


def _crashes_workers(visit: Visit, _: WorkerNode) -> Done:
    return visit.done("worker_crashed", f"{visit.lease.crashes} workers died while they were checking it.")


def _has_locked_password(visit: Visit, _: WorkerNode) -> Done:
    return visit.done("internal_error", "Its password was stored with another key, so it can't be sent.")


def _takes_host_finding(visit: Visit, _: WorkerNode) -> Outcome:
    """The whole host is dead or given up. If it may still come back, the task waits for the check of that."""
    finding = visit.host_finding
    assert finding is not None
    done = Done(visit.task.direct) if visit.task.direct else visit.done(finding.reason, finding.detail)
    return host_check.ask(visit, done, finding, Reply()) or done
