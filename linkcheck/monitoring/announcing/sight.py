"""Whether a run has seen its site or list. If not, its lack of findings means nothing."""

from linkcheck.core.model.jobs import JobStatus
from linkcheck.core.text import counted
from linkcheck.jobs.assessment.assessment import Assessment
from linkcheck.store.jobs import Job

_SHRUNK_BY = 10
_SIGNED_OUT = "signed out "  # how the subject of such a notice begins


def why_blind(job: Job, run: Assessment, usual: int) -> str:
    """Empty if it has seen enough. `usual` is how many links the last run had that could see."""
    status, spec = run.status, run.source.spec
    notices = {subject: notice.decode() for subject, notice in sorted(job.read("notices"))}
    causes = [text for subject, text in notices.items() if subject.startswith(("start ", _SIGNED_OUT, "unread"))]
    # Where the cookies are no login, every run looks signed out. So only a change counts.
    baseline = job.baseline()
    has_lost_its_login = baseline is not None and _looks_signed_out(job) and not _looks_signed_out(baseline)
    links = links_in(job, status)
    if status.saw_little or has_lost_its_login or (spec.audit and links <= len(spec.starts)):
        cause = " ".join(causes or notices.values()) or f"Its links were {status.tally}."
    elif links * _SHRUNK_BY <= usual:
        cause = f"It found {counted(links, 'link')}, where there were {usual:,} before."
        cause += " If that is right, pause the schedule and resume it."
    else:
        return ""
    return f"The check could not see {'the site' if spec.audit else 'most of the list'}. {cause}"


def links_in(job: Job, status: JobStatus) -> int:
    """The job's results, without those of former pages, which it did not find on the site."""
    return status.total - sum(bool(is_unlinked) for _, is_unlinked in job.read("gone"))


def _looks_signed_out(job: Job) -> bool:
    return any(subject.startswith(_SIGNED_OUT) for subject, _ in job.read("notices"))
