"""Checks that need the whole site: which pages are copies of another, and which sitemap entries are wrong."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import msgspec

from linkcheck.core.documents.link_index import Referrers
from linkcheck.core.model.findings import Finding, Notice, Referrer, Verdict
from linkcheck.store import results
from linkcheck.store.jobs import Job
from linkcheck.store.messages import to_json

_BATCH = 1000


def review(job: Job, index: dict[str, Referrers]) -> None:
    """Changes the index in place, before it is stored."""
    originals = _originals(job)
    for url, referrers in index.items() if originals else ():
        _fold(url, referrers, originals)
    job.write("rows", _sitemap_warnings(job))
    if job.spec().rechecks:
        _keep_old_referrers(job, index)


def _findings(job: Job, urls: list[str]) -> Iterator[tuple[str, Finding]]:
    for start in range(0, len(urls), _BATCH):
        batch = urls[start : start + _BATCH]
        yield from ((url, each) for url, each in zip(batch, results.findings(job, batch), strict=True) if each)


def _originals(job: Job) -> dict[str, str]:
    """For each page that is a copy, the URL of its original: the one that it names as canonical, or its parent."""
    titles, named = {}, {}
    for url, finding in results.all_findings(job):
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


def _sitemap_warnings(job: Job) -> Iterator[tuple[str, str]]:
    for url, finding in _findings(job, sorted({url for url, _ in job.read("sitemap")})):
        notice = _unsound_entry(url, finding) if finding.verdict is Verdict.OK else None
        if notice and notice not in finding.warnings:
            yield url, to_json(msgspec.structs.replace(finding, warnings=(*finding.warnings, notice)))


def _unsound_entry(url: str, finding: Finding) -> Notice | None:
    if finding.redirects and finding.final_url not in (None, url):
        return Notice("sitemap_redirect", f"The sitemap lists it, but it redirects to {finding.final_url}.")
    if finding.page and finding.page.noindex:
        return Notice("sitemap_noindex", "The sitemap lists it, but it asks not to be indexed.")
    if finding.page and finding.page.canonical not in (None, url):
        return Notice("sitemap_noindex", f"The sitemap lists it, but it names {finding.page.canonical} as canonical.")
    return None


def _keep_old_referrers(job: Job, index: dict[str, Referrers]) -> None:
    """A recheck reads only some pages, so of a working link's referrers the old job knew more."""
    working = [url for url, finding in _findings(job, list(index)) if finding.verdict in (Verdict.OK, Verdict.SKIPPED)]
    for url, stored in zip(working, job.look_up("referrers", working), strict=True):
        if stored:
            index[url].count, index[url].places = msgspec.json.decode(stored, type=tuple[int, list[Referrer]])
