"""`--cache`: reusing the `ok` results of recent jobs in place of a request."""

from collections.abc import Iterator, Sequence

from linkcheck.core import urls
from linkcheck.core.model.findings import Finding, Verdict
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store import jobs, results
from linkcheck.store.jobs import Job

_JOBS_SEARCHED = 30


def recent_jobs(job: Job, options: Options) -> list[Job]:
    """Returns the recent jobs whose options were at least as strict as these."""
    if not options.cache:
        return []

    def is_as_strict(theirs: Options) -> bool:
        return (
            theirs.insecure <= options.insecure
            and theirs.soft_404 >= options.soft_404
            and theirs.fragments >= options.fragments
            and theirs.render in ("always", options.render if options.renders else theirs.render)
            and theirs.method in ("auto", options.method)
            and theirs.certificate_days >= options.certificate_days
            and set(theirs.not_found_phrase) >= set(options.not_found_phrase)
            and set(theirs.ignore_status) >= set(options.ignore_status)
            and theirs.hosts == options.hosts
        )

    def is_usable(spec: JobSpec) -> bool:
        # A schedule's client must not learn of other checks, so it reuses only its own.
        return schedule in (None, spec.schedule) and "hosts" not in spec.locked and is_as_strict(spec.options)

    schedule = job.spec().schedule
    return [each for each in jobs.newest(job.store, _JOBS_SEARCHED) if each.uid != job.uid and is_usable(each.spec())]


def for_list(recent: list[Job], listed: list[str], max_age: float) -> Iterator[tuple[str, Finding]]:
    """Yields the reusable findings. Only a URL's newest finding counts, so a later failure cancels an `ok`."""
    for job in recent:
        oldest = job.store.now() - max_age
        found = list(zip(listed, results.findings(job, listed), strict=True))
        for url, finding in found:
            if finding and finding.verdict is Verdict.OK and finding.checked_at >= oldest:
                yield url, finding
        listed = [url for url, each in found if each is None]


def for_audit(job: Job, spec: JobSpec, recent: Sequence[Job]) -> dict[str, Finding]:
    """Returns reusable findings for other sites' URLs, and copies their anchors into the job. The newest one counts."""
    usable: dict[str, Finding] = {}
    seen: set[str] = set()
    oldest = job.store.now() - spec.options.cache
    # Only an audit with the same start URLs has stored anchors, and shows which pages belong to the site.
    for old in (each for each in recent if each.spec().audit and each.spec().starts == spec.starts):
        own = _own_domains(old, spec)
        for batch in results.url_batches(old):
            found = [(url, each) for url, each in zip(batch, results.findings(old, batch), strict=True) if each]
            fresh = {
                url: finding
                for url, finding in found
                if url not in seen and urls.is_web(url) and finding.verdict is Verdict.OK
                if finding.checked_at >= oldest and own.isdisjoint(_domains(url, finding))
            }
            seen.update(url for url, finding in found if finding.verdict is not Verdict.SKIPPED)
            anchors = zip(fresh, old.look_up("anchors", list(fresh)), strict=True)
            job.write("anchors", ((url, stored.decode()) for url, stored in anchors if stored))
            usable |= fresh
    return usable


def _own_domains(old: Job, spec: JobSpec) -> set[str]:
    pages = [(url, None) for url, _ in old.read("pages") if urls.is_web(url)]
    starts = zip(spec.starts, results.findings(old, spec.starts), strict=True)
    return {domain for url, finding in (*starts, *pages) for domain in _domains(url, finding)}


def _domains(url: str, finding: Finding | None) -> Iterator[str]:
    for each in (url, finding.final_url if finding else None):
        if each and urls.is_web(each):
            yield urls.registrable_domain(urls.Location(each).host)
