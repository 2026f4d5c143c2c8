"""The Wayback Machine's copy of a broken link."""

from linkcheck.core.model.outcome import Await, Done, Established
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.verdicts import archive
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.helpers.helper import fact_name

NO_SNAPSHOT = "-"


def ask(visit: Visit, done: Done) -> Await | None:
    if (
        not visit.options.suggest_archive
        or done.finding.reason not in archive.WORTH_ASKING
        or visit.awaited is Kind.ARCHIVE
    ):
        return None
    visit.task.draft = done.finding
    # The archive's address is the user's own word, like a listed URL, so the helper inherits no privacy rule.
    helper = Task(Kind.ARCHIVE, fact_name(Kind.ARCHIVE, visit.target))
    return Await(
        archive.question(visit.options.archive_api, visit.target, done.finding.reason), helper, done.for_the_rest
    )


def read(visit: Visit, reply: Reply) -> Established:
    return Established(archive.snapshot(reply.body) or NO_SNAPSHOT)


def resume(visit: Visit) -> Done:
    finding = visit.task.draft
    assert finding is not None
    finding.suggestion = None if visit.fact == NO_SNAPSHOT else visit.fact
    return Done(finding)
