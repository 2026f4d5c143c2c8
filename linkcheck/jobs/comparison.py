"""Comparing a job with an earlier one."""

from collections.abc import Iterator
from itertools import islice

from linkcheck.core.model.changes import Change, Diff
from linkcheck.core.model.findings import FAILING, Verdict
from linkcheck.core.model.jobs import JobState
from linkcheck.core.model.results import Result
from linkcheck.store import results
from linkcheck.store.jobs import Job


def _failing(job: Job) -> Iterator[list[Result]]:
    found = results.with_verdicts(job, FAILING)
    while batch := list(islice(found, 1000)):
        yield batch


def _ages(job: Job, failing: list[Result]) -> list[str | None]:
    known = job.look_up("since", [result.url for result in failing])
    created = job.status().created_at
    return [
        since.decode() if since else result.checked_at or created for result, since in zip(failing, known, strict=True)
    ]


def _counterparts(job: Job | None, failing: list[Result]) -> list[Result | None]:
    urls = [result.url for result in failing]
    if job is None:
        return [None] * len(urls)
    pairs = zip(results.for_urls(job, urls), job.look_up("rows", urls), strict=True)
    return [None if stored in (None, b"-") else result for result, stored in pairs]


def inherit_ages(job: Job, baseline: Job) -> None:
    """Hands on since when each link has failed, so that this outlives the old jobs."""
    for batch in _failing(baseline):
        job.write(
            "since", ((result.url, since or "") for result, since in zip(batch, _ages(baseline, batch), strict=True))
        )


def _reaches_as_far(new: Job, old: Job) -> bool:
    ours, theirs = new.spec().options, old.spec().options
    bounds = ("depth", "include", "subdomains", "robots", "sitemaps", "exclude")
    return not new.field("met_page_limit") and all(getattr(ours, name) == getattr(theirs, name) for name in bounds)


def diff(old: Job | None, new: Job) -> Diff:
    """Without an old job, all that fails is new."""
    changes, status = Diff(old.name if old else None, new.name), new.status()
    for batch in _failing(new):
        for after, before in zip(batch, _counterparts(old, batch), strict=True):
            if not (before and before.is_broken):
                changes.newly_broken.append(Change(after.url, after.checked_at or status.created_at, before, after))
    # A link that has been taken out is fixed too, but only a whole run shows that it is out.
    is_whole = status.state is JobState.DONE and not status.incomplete and (old is None or _reaches_as_far(new, old))
    for batch in _failing(old) if old else ():
        assert old is not None
        for was, now, since in zip(batch, _counterparts(new, batch), _ages(old, batch), strict=True):
            if now and now.is_broken:
                changes.still_broken.append(Change(was.url, since, was, now))
            elif now.verdict is Verdict.OK if now else is_whole:
                changes.fixed.append(Change(was.url, since, was, now))
    for found in (changes.newly_broken, changes.fixed, changes.still_broken):
        found.sort(key=lambda change: change.url)
    return changes
