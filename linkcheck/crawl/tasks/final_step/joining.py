"""Stores a crawl's referrers, and finds the rows that only the whole crawl can give."""

from linkcheck.core.options.job_spec import JobSpec
from linkcheck.crawl.tasks.final_step import left_out, site_review
from linkcheck.jobs.assessment.referrers import CrawlIndex
from linkcheck.store.jobs import Job
from linkcheck.store.messages import NewUrl, Row, to_json


def join(job: Job, spec: JobSpec) -> tuple[list[Row], list[NewUrl], dict[str, str]]:
    """Returns the findings that were kept back, the rows to add, and the notices."""
    job.say_finishing("matching links with their targets")
    index = CrawlIndex(job)
    kept_back, added = left_out.decide(job, index)
    job.say_finishing("looking for copies and orphans")
    site_review.review(job, spec, index)
    job.say_finishing("storing the referrers")
    job.write("referrers", ((url, to_json((found.count, found.places))) for url, found in index.referrers.items()))
    rows = [Row.of(url, finding) for url, finding in kept_back.items()]
    links = [NewUrl.decided(url, finding) for url, finding in added.items()]
    return rows, links, left_out.notices(index, kept_back | added)
