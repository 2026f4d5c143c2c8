"""`--cache` in an audit: the links to other sites that worked lately, with the anchors that were seen there."""

from collections.abc import Iterator, Sequence

from linkcheck.core import urls
from linkcheck.core.model.findings import Finding, Verdict
from linkcheck.core.model.jobs import JobSpec
from linkcheck.store import results
from linkcheck.store.jobs import Job


def take(job: Job, spec: JobSpec, recent: Sequence[Job]) -> dict[str, Finding]:
    """Copies the anchors into the job. The newest word on a URL counts, so an `ok` is not reused after a failure."""
    usable: dict[str, Finding] = {}
    seen: set[str] = set()
    oldest = job.store.now() - spec.options.cache
    # Only an audit with the same start has anchors, and can tell which pages are the site's own.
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
    pages = [url for url, _ in old.read("pages") if urls.is_web(url)]
    starts = zip(spec.starts, results.findings(old, spec.starts), strict=True)
    return {
        domain for url, finding in (*starts, *((page, None) for page in pages)) for domain in _domains(url, finding)
    }


def _domains(url: str, finding: Finding | None) -> Iterator[str]:
    for each in (url, finding.final_url if finding else None):
        if each and urls.is_web(each):
            yield urls.registrable_domain(urls.Location(each).host)
