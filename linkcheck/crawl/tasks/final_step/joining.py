"""Matches all the links of a crawl with their targets' anchors and results, in whatever order the pages came."""

from collections import Counter
from functools import lru_cache, partial

import msgspec

from linkcheck.core import urls
from linkcheck.core.crawling import traps
from linkcheck.core.documents import link_index
from linkcheck.core.documents.join import CUT, Join
from linkcheck.core.documents.link_index import Referrers
from linkcheck.core.model.findings import Finding, Notice, Referrer, Verdict
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.core.text import counted
from linkcheck.crawl.tasks.final_step import site_review
from linkcheck.store import results
from linkcheck.store.jobs import Job
from linkcheck.store.messages import NewUrl, to_json

_PATTERNS_NAMED = 5
_PAGES_OF_ANCHORS = 20_000
# With these warnings the user has to change the link, so all its referrers are kept and not just a sample.
_FIXED_AT_THE_LINK = ("permanent_redirect", "redirected_to_home", "https_downgrade", "redirect_chain")


def join(job: Job, spec: JobSpec) -> tuple[list[NewUrl], dict[str, str]]:
    """Stores the referrers, and returns the rows to add and the notices."""
    matcher = _join_of(job, spec)
    index = link_index.invert(job.read("pages"), job.read("runs"), partial(job.look_up, "runs"), matcher.rows_of)
    site_review.review(job, index)
    _mark_orphans(job, spec, index)
    job.write("referrers", ((url, to_json((found.count, found.places))) for url, found in index.items()))
    added = [NewUrl.decided(url, finding) for url, finding in sorted(matcher.added.items())]
    return added, _trap_notices(job, matcher)


def _join_of(job: Job, spec: JobSpec) -> Join:
    @lru_cache(_PAGES_OF_ANCHORS)
    def anchors_of(target: str) -> frozenset[str] | None:
        (stored,) = job.look_up("anchors", [target])
        return frozenset(msgspec.json.decode(stored)) if stored else None

    def finding_of(row: str) -> Finding:
        (finding,) = results.findings(job, [row])
        assert finding is not None
        return finding

    warned = {
        url
        for batch in results.url_batches(job)
        for url, finding in zip(batch, results.findings(job, batch), strict=True)
        if finding and any(notice.code in _FIXED_AT_THE_LINK for notice in finding.warnings)
    }
    spellings = {target: msgspec.json.decode(b"[%s]" % listed[:-1]) for target, listed in job.read("spellings")}
    verdicts = dict(results.verdicts(job))
    return Join(verdicts, warned, finding_of, spec.ignore, anchors_of, spellings, spec.options.renders)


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


def _trap_notices(job: Job, join: Join) -> dict[str, str]:
    skipped = results.with_verdicts(job, [Verdict.SKIPPED])
    cut = {result.url for result in skipped if result.reason == "crawl_trap"}
    cut |= {url for url, finding in join.added.items() if finding is CUT and urls.is_web(url)}
    if not cut:
        return {}
    patterns = Counter(map(traps.pattern, sorted(cut)))
    named = ", ".join(f"{pattern[:100]} ({count:,})" for pattern, count in patterns.most_common(_PATTERNS_NAMED))
    return {"traps": f"The crawl left out {counted(len(cut), 'URL')} as likely traps, and all behind them: {named}."}
