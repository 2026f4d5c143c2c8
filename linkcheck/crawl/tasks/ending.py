"""Bringing a visit to its one outcome. Whatever goes wrong on the way, that outcome is `unknown` and never `ok`."""

import logging

from linkcheck.core.model.errors import LinkCheckError
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.outcome import Done, Established, Outcome
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks import helpers, judging
from linkcheck.crawl.tasks.final_step import running
from linkcheck.crawl.tasks.helpers import archive, host
from linkcheck.crawl.tasks.links import coverage, following
from linkcheck.store.messages import Settlement

logger = logging.getLogger(__name__)


class NoOutcomeError(Exception):
    """A visit came through all middlewares with neither a reply nor an outcome."""


async def outcome_of(visit: Visit) -> Outcome:
    """What the middlewares have decided, or else what the reply says."""
    outcome, reply, kind = visit.outcome, visit.reply, visit.task.kind
    if outcome is None:
        # Only a watch on a host reads trouble itself. For any other, trouble that nobody has judged is no success.
        if reply is None or (reply.trouble and kind is not Kind.HOST):
            raise NoOutcomeError
        outcome = await judging.judge(visit, reply) if kind is Kind.LINK else helpers.READ[kind](visit, reply)
    if not isinstance(outcome, Done):
        return outcome
    if kind is not Kind.LINK:
        return _for_a_helper(visit, outcome)
    if waiting := host.ask(visit, outcome, outcome.for_the_rest):
        return waiting
    _say_what_was_not_seen(visit, outcome.finding)
    return archive.ask(visit, outcome) or outcome


def after_fault(visit: Visit, error: BaseException) -> Outcome:
    """It keeps nothing of what the visit had gathered."""
    if visit.seconds_left <= 0:
        detail = "It was given up after its deadline, by a fault in linkcheck or in a component added to it."
    elif isinstance(error, LinkCheckError):
        detail = f"It could not be checked: {error}."
    else:
        detail = f"A fault in linkcheck or in a component added to it ({type(error).__name__}); the log has more."
    logger.error("Could not finish the %s", repr(visit).strip("<>"), exc_info=error)
    visit.effects, visit.offered = Settlement(visit.claim.token), set()
    done = visit.done("internal_error", detail)
    if visit.task.kind is not Kind.LINK:
        return _for_a_helper(visit, done)
    if visit.task.crawl_path and visit.task.crawl_path.depth == 0 and visit.job.spec.audit:
        coverage.note_unread(visit, done.finding)
    return done


def _for_a_helper(visit: Visit, done: Done) -> Established:
    if visit.task.kind is Kind.CLOSING:
        return running.failed(visit)
    return Established(helpers.WITHOUT_REPLY[visit.task.kind](visit, done.finding), done.for_the_rest)


def _say_what_was_not_seen(visit: Visit, finding: Finding) -> None:
    if finding.reason == "network_down":
        visit.effects.notices["network"] = f"Some links could not be checked, and are unknown. {finding.detail}"
    if visit.job.spec.audit and visit.awaited is not Kind.ARCHIVE and following.takes_links(visit):
        coverage.note_unread(visit, finding)
