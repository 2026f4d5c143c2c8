"""Whether a run has seen its site or list. If not, its lack of findings means nothing."""

from collections.abc import Sequence

from linkcheck.core.model.schedules import RunSummary
from linkcheck.core.text import counted
from linkcheck.jobs.assessment.assessment import Assessment
from linkcheck.store.jobs import Job

_SHRUNK_BY = 10
_RUNS_COMPARED = 3  # after this many small runs, the site is taken to be small


def why_blind(job: Job, run: Assessment, earlier: Sequence[RunSummary]) -> str:
    """Empty if it has seen enough. `earlier` has the runs before it, newest first."""
    status, spec = run.status, run.source.spec
    notices = {subject: notice.decode() for subject, notice in sorted(job.read("notices"))}
    causes = [text for subject, text in notices.items() if subject.startswith(("start ", "signed out ", "unread"))]
    usual = next((each.total for each in earlier[:_RUNS_COMPARED] if not each.saw_little), 0)
    is_signed_out = any(subject.startswith("signed out ") for subject in notices)
    if status.saw_little or is_signed_out or (spec.audit and status.total <= len(spec.starts)):
        cause = " ".join(causes or notices.values()) or f"Its links were {status.tally}."
    elif spec.audit and status.total * _SHRUNK_BY <= usual:
        cause = f"It found {counted(status.total, 'link')}, where there were {usual:,} before."
    else:
        return ""
    return f"The check could not see {'the site' if spec.audit else 'most of the list'}. {cause}"
