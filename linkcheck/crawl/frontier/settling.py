"""Turns a visit's outcome into the settlement that is sent to Redis."""

from typing import assert_never

from msgspec.structs import replace

from linkcheck.core import urls
from linkcheck.core.documents import fragments
from linkcheck.core.model.findings import FAILING, Finding, Verdict
from linkcheck.core.model.outcome import AwaitFact, Done, FactFound, Outcome, Redirect, Render, Retry
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.store.messages import RENDER_QUEUE, Helper, HostFinding, Requeue, Row, Settlement, queue_name, to_json

_HOST_FINDING_LASTS = 300.0


def settlement(visit: Visit, outcome: Outcome) -> Settlement:
    settled, task = visit.settlement, visit.task
    if visit.side_request:
        return settled  # the outcome goes to whoever asked, and Redis only has to release the lease
    match outcome:
        case Done(finding) if task.is_former:
            settled.former[visit.target] = to_json(finding)
        case Done(finding):
            settled.rows = _rows(visit, finding)
            if task.fingerprint and finding.verdict is Verdict.OK:
                settled.fingerprints[visit.target] = to_json(task.fingerprint)
            if task.was_on_intranet and visit.options.suggest_moved and finding.verdict is Verdict.BROKEN:
                settled.intranet[urls.Location(visit.target).origin] = ""
        case Retry(wait):
            settled.requeue = _requeue(visit, task.url or visit.target, wait)
            settled.requeue.goes_last = outcome.goes_last
        case Redirect(url):
            settled.requeue = _requeue(visit, url, 0.0)
        case AwaitFact(url, helper):
            task.awaiting = helper.kind
            settled.requeue = Requeue(visit.target, to_json(task), visit.lease.queue, awaits=Helper.of(url, helper))
        case Render():
            task.renders_signed_in = visit.is_signed_in
            settled.requeue = Requeue(visit.target, to_json(task), RENDER_QUEUE)
        case FactFound(fact, _, clears_host_finding):
            if task.fact:
                settled.facts[task.fact] = fact
            if clears_host_finding:
                settled.host_finding = HostFinding(0.0, "")
        case _:
            assert_never(outcome)
    is_from_a_host_queue = not visit.lease.queue.startswith("~")
    if not isinstance(outcome, Render) and outcome.host_finding and is_from_a_host_queue:
        settled.host_finding = settled.host_finding or HostFinding(
            visit.now() + _HOST_FINDING_LASTS, to_json(outcome.host_finding)
        )
    return settled


def _requeue(visit: Visit, url: str, wait: float) -> Requeue:
    task = visit.task
    return Requeue(
        visit.target, to_json(task), queue_name(url, task), wait or None, is_host_check=task.kind is Kind.HOST_CHECK
    )


def _rows(visit: Visit, finding: Finding) -> list[Row]:
    """One row for the target, and one for each other way in which the input spells it."""
    if visit.task.trace:
        finding = replace(finding, trace=tuple(visit.task.trace))
    rows = [_row(visit, visit.target, _finding_for(visit, visit.target, finding))]
    if not visit.spellings:
        return rows
    target, needed = urls.without_userinfo(visit.target), visit.listed_fragments
    if finding.status_code and not finding.final_url:
        finding = replace(finding, final_url=target)
    for url in visit.spellings:
        nearest = visit.task.missing_fragments.get(needed.get(url, ""))
        own = _finding_for(visit, url, finding)
        if nearest is not None and own.verdict is Verdict.OK:
            own = fragments.missing(own, target, needed[url], nearest)
        rows.append(_row(visit, url, own))
    return rows


def _row(visit: Visit, url: str, finding: Finding) -> Row:
    if (guess := visit.task.guessed_encoding) and finding.verdict in FAILING and not url.isascii():
        detail = f"{finding.detail} But the URL is right only if its file is {guess}; name the --encoding."
        finding = replace(finding, reason="unsure_encoding", detail=detail)
    return Row.of(url, finding)


def _finding_for(visit: Visit, spelling: str, finding: Finding) -> Finding:
    """The input may have one URL both with and without `https://`, and plain HTTP counts only for the second."""
    return visit.task.by_https if visit.task.by_https and not visit.by_http(spelling) else finding
