"""Whether a run has seen its site or list. If not, its lack of findings means nothing."""

from linkcheck.core.text import counted
from linkcheck.jobs.assessment.assessment import Assessment
from linkcheck.store.jobs import Job

_SHRUNK_BY = 10


def why_blind(job: Job, run: Assessment, usual: int) -> str:
    """Empty if it has seen enough. `usual` is how many links the last run had that could see."""
    status, spec = run.status, run.source.spec
    notices = {subject: notice.decode() for subject, notice in sorted(job.read("notices"))}
    causes = [text for subject, text in notices.items() if subject.startswith(("start ", "signed out ", "unread"))]
    is_signed_out = any(subject.startswith("signed out ") for subject in notices)
    if status.saw_little or is_signed_out or (spec.audit and status.total <= len(spec.starts)):
        cause = " ".join(causes or notices.values()) or f"Its links were {status.tally}."
    elif spec.audit and status.total * _SHRUNK_BY <= usual:
        cause = f"It found {counted(status.total, 'link')}, where there were {usual:,} before."
        cause += " If the site is now this small, pause the schedule and resume it."
    else:
        return ""
    return f"The check could not see {'the site' if spec.audit else 'most of the list'}. {cause}"
