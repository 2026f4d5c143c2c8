"""Stores a crawl's referrers, and finds the rows that only the whole crawl can give."""

import msgspec

from linkcheck.core.documents.link_index import Referrers
from linkcheck.core.model.findings import Notice, Referrer, Verdict
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.crawl.tasks.final_step import left_out, site_review
from linkcheck.jobs.assessment.referrers import CrawlIndex
from linkcheck.store import results
from linkcheck.store.jobs import Job
from linkcheck.store.messages import NewUrl, Row, to_json


def join(job: Job, spec: JobSpec) -> tuple[list[Row], list[NewUrl], dict[str, str]]:
    """Returns the findings that were kept back, the rows to add, and the notices."""
    index = CrawlIndex(job)
    kept_back, added = left_out.decide(job, index)
    site_review.review(job, index.referrers)
    _mark_orphans(job, spec, index.referrers)
    job.write("referrers", ((url, to_json((found.count, found.places))) for url, found in index.referrers.items()))
    rows = [Row.of(url, finding) for url, finding in kept_back.items()]
    links = [NewUrl.decided(url, finding) for url, finding in added.items()]
    return rows, links, left_out.notices(job, index, kept_back | added)


def _mark_orphans(job: Job, spec: JobSpec, index: dict[str, Referrers]) -> None:
    unlinked = {url: sitemap.decode() for url, sitemap in job.read("sitemap") if not index[url].from_elsewhere}
    for url, sitemap in unlinked.items():
        index[url].count += 1
        index[url].places.append(Referrer(sitemap, "", "loc"))
    options = spec.options
    # After a crawl that was cut short, the link to a page may just not have been seen.
    if not unlinked or options.depth is not None or options.include or job.field("met_page_limit"):
        return
    reached = {
        *spec.starts,
        *(result.final_url for result in results.in_order(job) if result.redirects and result.url not in unlinked),
    }
    orphans = sorted(unlinked.keys() - reached)
    notice = Notice("orphan", "Only the sitemap lists this page; no crawled page links to it.")
    job.write(
        "rows",
        (
            (url, to_json(msgspec.structs.replace(finding, warnings=(*finding.warnings, notice))))
            for url, finding in zip(orphans, results.findings(job, orphans), strict=True)
            if finding and finding.verdict is Verdict.OK and notice not in finding.warnings
        ),
    )
