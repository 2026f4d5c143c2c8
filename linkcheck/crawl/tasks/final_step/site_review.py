"""Checks that need the whole site: which pages are copies, and which sitemap entries are wrong or orphans."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

import msgspec

from linkcheck.core.documents.link_index import Referrers
from linkcheck.core.model.findings import Finding, Notice, Referrer, Verdict
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.jobs.assessment.referrers import CrawlIndex
from linkcheck.store.jobs import Job
from linkcheck.store.messages import to_json

_ORPHAN = Notice("orphan", "Only the sitemap lists this page; no crawled page links to it.")


def review(job: Job, spec: JobSpec, crawl: CrawlIndex) -> None:
    """Changes the referrers in place, before they are stored."""
    index, findings = crawl.referrers, crawl.findings
    originals = _originals(findings)
    for url, referrers in index.items() if originals else ():
        _fold(url, referrers, originals)
    if spec.rechecks:
        _keep_old_referrers(job, index, findings)
    listed = {url: sitemap.decode() for url, sitemap in job.read("sitemap")}
    unlinked = {url for url in listed if not index[url].from_elsewhere}
    for url in unlinked:
        index[url].count += 1
        index[url].places.append(Referrer(listed[url], "", "loc"))
    job.write("rows", _sitemap_warnings(listed, _orphans(job, spec, unlinked, findings), findings))


def _originals(findings: dict[str, Finding]) -> dict[str, str]:
    """For each page that is a copy, the URL of its original: the one that it names as canonical, or its parent."""
    titles, named = {}, {}
    for url, finding in findings.items():
        if finding.page and finding.verdict is Verdict.OK:
            page = finding.final_url or url
            titles[page] = finding.page.title
            if finding.page.canonical and finding.page.canonical != page:
                named[page] = finding.page.canonical
    # A wiki shows its latest revision at /Page/12 too. A title that more pages share says nothing.
    uses = Counter(titles.values())
    named = {page: page.rpartition("/")[0] for page, title in titles.items() if uses[title] == 2} | named
    # Some templates give every page the same canonical URL, so a copy must also have the original's title.
    return {page: original for page, original in named.items() if titles.get(original) == titles[page]}


def _fold(url: str, referrers: Referrers, originals: dict[str, str]) -> None:
    """Lists a page and its copies as one referrer: the original, or one copy if only copies have the link."""
    by_original: dict[str, set[str]] = defaultdict(set)
    for place in referrers.places:
        by_original[originals.get(place.url, place.url)].add(place.url)
    pages = sum(map(len, by_original.values()))
    if pages < referrers.count:
        return  # only a sample of the referrers is kept, so the copies can't be counted
    kept = {original if original in pages_alike else min(pages_alike) for original, pages_alike in by_original.items()}
    referrers.places = [place for place in referrers.places if place.url in kept]
    referrers.count = len(kept)
    referrers.from_elsewhere = any(original != url for original in by_original)


def _orphans(job: Job, spec: JobSpec, unlinked: set[str], findings: dict[str, Finding]) -> set[str]:
    # After a crawl that was cut short, the link to a page may just not have been seen.
    if not unlinked or spec.options.depth is not None or spec.options.include or job.field("met_page_limit"):
        return set()
    ends = (each.final_url or url for url, each in findings.items() if each.redirects and url not in unlinked)
    return unlinked.difference(spec.starts, ends)


def _sitemap_warnings(
    listed: Iterable[str], orphans: set[str], findings: dict[str, Finding]
) -> Iterator[tuple[str, str]]:
    for url in listed:
        if (finding := findings.get(url)) and finding.verdict is Verdict.OK:
            notices = (_unsound_entry(url, finding), _ORPHAN if url in orphans else None)
            if new := [notice for notice in notices if notice and notice not in finding.warnings]:
                yield url, to_json(msgspec.structs.replace(finding, warnings=(*finding.warnings, *new)))


def _unsound_entry(url: str, finding: Finding) -> Notice | None:
    if finding.redirects and finding.final_url not in (None, url):
        return Notice("sitemap_redirect", f"The sitemap lists it, but it redirects to {finding.final_url}.")
    if finding.page and finding.page.noindex:
        return Notice("sitemap_noindex", "The sitemap lists it, but it asks not to be indexed.")
    if finding.page and finding.page.canonical not in (None, url):
        return Notice("sitemap_noindex", f"The sitemap lists it, but it names {finding.page.canonical} as canonical.")
    return None


def _keep_old_referrers(job: Job, index: dict[str, Referrers], findings: dict[str, Finding]) -> None:
    """A recheck reads only some pages, so of a working link's referrers the old job knew more."""
    working = [url for url in index if url in findings and findings[url].verdict in (Verdict.OK, Verdict.SKIPPED)]
    for url, stored in zip(working, job.look_up("referrers", working), strict=True):
        if stored:
            index[url].count, index[url].places = msgspec.json.decode(stored, type=tuple[int, list[Referrer]])
