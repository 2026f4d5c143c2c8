"""The one place where a visit's outcome becomes what Redis is told."""

from typing import assert_never

from msgspec.structs import replace

from linkcheck.core import urls
from linkcheck.core.documents import fragments
from linkcheck.core.model.findings import Finding, Verdict
from linkcheck.core.model.outcome import Await, Done, Established, Outcome, Redirect, Render, Retry
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.store.messages import RENDER_LANE, Closure, Helper, Onward, Row, Settlement, lane_of, to_json

_LANE_CLOSED_FOR = 300.0


def settlement(visit: Visit, outcome: Outcome) -> Settlement:
    settled, task = visit.effects, visit.task
    if visit.errand:
        return settled  # its page takes the outcome, and Redis only gets the host's turn back
    match outcome:
        case Done(finding):
            settled.rows = _rows(visit, finding)
        case Retry(wait):
            settled.onward = _onward(visit, task.url or visit.target, wait)
            settled.onward.goes_last = outcome.goes_last
        case Redirect(url):
            settled.onward = _onward(visit, url, 0.0)
        case Await(url, helper):
            task.awaiting = helper.kind
            settled.onward = Onward(visit.target, to_json(task), visit.claim.lane, awaits=Helper.of(url, helper))
        case Render():
            task.renders_signed_in = visit.is_signed_in
            settled.onward = Onward(visit.target, to_json(task), RENDER_LANE)
        case Established(fact, _, reopens_lane):
            if task.fact:
                settled.facts = {task.fact: fact}
            if reopens_lane:
                settled.closed = Closure(0.0, "")
        case _:
            assert_never(outcome)
    is_from_its_origins_lane = not visit.claim.lane.startswith("~")
    if not isinstance(outcome, Redirect | Render) and outcome.for_the_rest and is_from_its_origins_lane:
        settled.closed = settled.closed or Closure(visit.now() + _LANE_CLOSED_FOR, to_json(outcome.for_the_rest))
    return settled


def _onward(visit: Visit, url: str, wait: float) -> Onward:
    task = visit.task
    return Onward(visit.target, to_json(task), lane_of(url, task), wait or None, is_watch=task.kind is Kind.HOST)


def _rows(visit: Visit, finding: Finding) -> list[Row]:
    """One for the target, and one for each other way in which the list spells it."""
    if visit.task.trace:
        finding = replace(finding, trace=tuple(visit.task.trace))
    rows = [Row.of(visit.target, finding)]
    if not visit.spellings:
        return rows
    target, needed = urls.without_userinfo(visit.target), visit.listed_fragments
    if finding.status_code and not finding.final_url:
        finding = replace(finding, final_url=target)
    for url in visit.spellings:
        nearest = visit.task.missing_fragments.get(needed.get(url, ""))
        if nearest is not None and finding.verdict is Verdict.OK:
            rows.append(Row.of(url, fragments.missing(finding, target, needed[url], nearest)))
        else:
            rows.append(Row.of(url, finding))
    return rows
