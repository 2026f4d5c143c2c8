"""The Wayback Machine's copy of a broken link."""

from linkcheck.core.model.findings import Finding, Notice
from linkcheck.core.model.outcome import AwaitFact, Done, FactFound, Retry
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.verdicts import archive
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.helpers.naming import fact_name
from linkcheck.crawl.tasks.links import admission

# The fact is the copy's URL, or one of these.
_NO_COPY = "-"
_NO_ANSWER = "?"  # followed by what went wrong


def ask(visit: Visit, done: Done) -> AwaitFact | None:
    task, api, reason = visit.task, visit.options.archive_api, done.finding.reason
    if not visit.options.suggest_archive or reason not in archive.WORTH_ASKING or visit.awaited is Kind.ARCHIVE:
        return None
    if task.is_former:
        return None
    is_signed_in = task.was_signed_in or admission.is_signed_in(visit, visit.target)
    if why := archive.why_withheld(api, visit.target, task.was_on_intranet, is_signed_in):
        _say_not_looked_up(visit, done.finding, why)
        return None
    task.draft, last_worked = done.finding, visit.memory.last_ok
    # The user chose the archive's address, so it may be private even where the link may not be.
    helper = Task(Kind.ARCHIVE, fact_name(Kind.ARCHIVE, visit.target))
    first, *helper.next_questions = archive.questions(api, visit.target, reason, last_worked)
    helper.copy_deadline = archive.deadline(reason, last_worked)
    return AwaitFact(first, helper, done.host_finding)


def read(visit: Visit, reply: Reply) -> FactFound | Retry:
    task, copy = visit.task, archive.closest_copy(reply.body)
    if copy and copy.shows_the_page(task.copy_deadline):
        return FactFound(copy.url)
    if copy and task.next_questions:
        task.url, *task.next_questions = task.next_questions
        task.failures, task.hops, task.visited = 0, [], []
        return Retry()
    return FactFound(_NO_COPY)


def without_reply(_: Visit, finding: Finding) -> str:
    return _NO_ANSWER + finding.detail


def resume(visit: Visit) -> Done:
    finding = visit.task.draft
    assert finding is not None
    finding.suggestion = None
    if visit.fact.startswith(_NO_ANSWER):
        _say_not_looked_up(visit, finding, "the archive refused or failed", visit.fact.removeprefix(_NO_ANSWER))
    elif visit.fact != _NO_COPY:
        finding.suggestion = visit.fact
    return Done(finding)


def _say_not_looked_up(visit: Visit, finding: Finding, why: str, evidence: str = "") -> None:
    detail = f"The archive may have a copy. It was not looked up there, since {why}. {evidence}".strip()
    finding.warnings = (*finding.warnings, Notice(archive.UNCHECKED, detail))
    visit.settlement.notices[f"archive {why}"] = (
        f"Some broken links were not looked up in the Wayback Machine, since {why}. They may have archived copies, "
        f"and carry the warning {archive.UNCHECKED}."
    )
