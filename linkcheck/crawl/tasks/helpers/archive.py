"""The Wayback Machine's copy of a broken link."""

from linkcheck.core.model.outcome import AwaitFact, Done, FactFound
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.verdicts import archive
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.helpers.naming import fact_name

NO_SNAPSHOT = "-"


def ask(visit: Visit, done: Done) -> AwaitFact | None:
    if (
        not visit.options.suggest_archive
        or done.finding.reason not in archive.WORTH_ASKING
        or visit.awaited is Kind.ARCHIVE
    ):
        return None
    visit.task.draft = done.finding
    # The user chose the archive's address, so it may be private even where the link may not be.
    helper = Task(Kind.ARCHIVE, fact_name(Kind.ARCHIVE, visit.target))
    return AwaitFact(
        archive.question(visit.options.archive_api, visit.target, done.finding.reason), helper, done.host_finding
    )


def read(visit: Visit, reply: Reply) -> FactFound:
    return FactFound(archive.snapshot(reply.body) or NO_SNAPSHOT)


def resume(visit: Visit) -> Done:
    finding = visit.task.draft
    assert finding is not None
    finding.suggestion = None if visit.fact == NO_SNAPSHOT else visit.fact
    return Done(finding)
