"""Works out a visit's outcome. Whatever goes wrong on the way, the verdict is `unknown` and never `ok`."""

import logging

from linkcheck.core.model.errors import LinkCheckError
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.outcome import Done, FactFound, Outcome
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks import helpers, judging
from linkcheck.crawl.tasks.final_step import running
from linkcheck.crawl.tasks.helpers import archive, host_check
from linkcheck.crawl.tasks.links import coverage, following, http_fallback
from linkcheck.crawl.tasks.moves import searching
from linkcheck.store.messages import Settlement

logger = logging.getLogger(__name__)


class NoOutcomeError(Exception):
    """A visit came through all middlewares with neither a reply nor an outcome."""


async def outcome_of(visit: Visit, reply: Reply) -> Outcome:
    """The outcome that a middleware has set, or else the one that the reply gives."""
    outcome, kind = visit.outcome, visit.task.kind
    if outcome is None:
        # Trouble should have been judged by the retry middleware, and must not pass as success. Only a host check reads
        # it itself.
        if not reply.was_attempted or (reply.trouble and kind is not Kind.HOST_CHECK):
            raise NoOutcomeError
        outcome = await judging.judge(visit, reply) if kind is Kind.LINK else helpers.READ[kind](visit, reply)
    if not isinstance(outcome, Done):
        return outcome
    if kind is not Kind.LINK:
        return _for_a_helper(visit, outcome)
    if not isinstance(outcome := http_fallback.after(visit, outcome), Done):
        return outcome
    if waiting := host_check.ask(visit, outcome, outcome.host_finding, reply):
        return waiting
    _say_what_was_not_seen(visit, outcome.finding, reply)
    return archive.ask(visit, outcome) or outcome


def after_fault(visit: Visit, error: BaseException) -> Outcome:
    """The outcome of a visit that raised an error or timed out. All that it had collected is dropped."""
    if visit.seconds_left <= 0:
        detail = "It was given up after its deadline, by a fault in linkcheck or in a component added to it."
    elif isinstance(error, LinkCheckError):
        detail = f"It could not be checked: {error}."
    else:
        detail = f"A fault in linkcheck or in a component added to it ({type(error).__name__}); the log has more."
    logger.error("Could not finish the %s", repr(visit).strip("<>"), exc_info=error)
    visit.settlement, visit.offered = Settlement(visit.lease.token), set()
    done = visit.done("internal_error", detail)
    if visit.task.kind is not Kind.LINK:
        return _for_a_helper(visit, done)
    if visit.task.crawl_path and visit.task.crawl_path.depth == 0 and visit.job.spec.audit:
        coverage.note_unread(visit, done.finding, Reply())
    return done


def _for_a_helper(visit: Visit, done: Done) -> FactFound:
    """A helper task has no result of its own. Where it fails, it still gives a fact, so that no task waits for ever."""
    if visit.task.kind is Kind.FINAL_STEP:
        return running.failed(visit)
    if visit.task.kind is Kind.SEARCH:
        return FactFound(searching.failed(visit))
    return FactFound(helpers.WITHOUT_REPLY[visit.task.kind](visit, done.finding), done.host_finding)


def _say_what_was_not_seen(visit: Visit, finding: Finding, reply: Reply) -> None:
    if finding.reason == "network_down":
        visit.settlement.notices["network"] = f"Some links could not be checked, and are unknown. {finding.detail}"
    if visit.job.spec.audit and visit.awaited is not Kind.ARCHIVE and following.takes_links(visit):
        coverage.note_unread(visit, finding, reply)
