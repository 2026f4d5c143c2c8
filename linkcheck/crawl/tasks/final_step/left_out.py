"""Decides what a crawl leaves out of its findings, and says so: what was cut, and what only views link to."""

from collections import Counter
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from linkcheck.core.crawling import views
from linkcheck.core.documents.join import CUT
from linkcheck.core.documents.link_index import Referrers
from linkcheck.core.model.findings import Finding, Verdict
from linkcheck.core.model.groups import twin_key
from linkcheck.core.text import counted
from linkcheck.jobs.assessment.referrers import CrawlIndex
from linkcheck.store import results
from linkcheck.store.jobs import Job

_PATTERNS_NAMED = 5
_ON_VIEWS = "Only other views of pages link to it, such as old revisions, forms and filters."
_A_VIEW = Finding(
    "crawl_trap", "It looks like another view of a page, and others like it had nothing new. --include-view fetches it."
)


def of_added(job: Job, index: CrawlIndex) -> dict[str, Finding]:
    """The findings of the links that have no row yet: they were not fetched, or lack their anchor."""
    suspects = {url for url, _ in job.read("cut")}

    def finding_of(url: str, found: Finding) -> Finding:
        if url in index.only_on_views:
            return Finding("only_on_views", _ON_VIEWS) if found is CUT else _left_out(found)
        return _A_VIEW if found is CUT and url in suspects else found

    return {url: finding_of(url, found) for url, found in sorted(index.join.added.items())}


def of_kept_back(job: Job, index: CrawlIndex) -> dict[str, Finding]:
    """Such a fault counts if content links to it too. On a copy of a page, it counts unless the original has it."""
    if not index.kept_back:
        return {}
    faults = [result.url for result in results.with_verdicts(job, [Verdict.BROKEN])] + sorted(index.kept_back)
    on_copies = {url for url in faults if _is_only_on(index.copies, index.referrers[url])}
    of_originals = {
        twin_key(url, place.text)
        for url in faults
        if url not in on_copies and url not in index.only_on_views
        for place in index.referrers[url].places
    }

    def counts(url: str) -> bool:
        twins = (twin_key(url, place.text) for place in index.referrers[url].places)
        return url not in index.only_on_views and (url not in on_copies or of_originals.isdisjoint(twins))

    return {url: found if counts(url) else _left_out(found) for url, found in index.kept_back.items()}


def _is_only_on(pages: Collection[str], referrers: Referrers) -> bool:
    return bool(referrers.places) and all(place.url in pages for place in referrers.places)


def _left_out(finding: Finding) -> Finding:
    if finding.verdict is Verdict.SKIPPED:
        return finding
    return replace(finding, reason="only_on_views", detail=f"{_ON_VIEWS} It is {finding.verdict} ({finding.reason}).")


def notices(job: Job, added: dict[str, Finding]) -> dict[str, str]:
    traps = [url for url, finding in added.items() if finding is CUT]
    traps += [each.url for each in results.with_verdicts(job, [Verdict.SKIPPED]) if each.reason == "crawl_trap"]
    found = {}
    if traps:
        found["traps"] = (
            f"The crawl left out {counted(len(traps), 'URL')} as likely traps, and all behind them: {_named(traps)}. "
            "--pattern-budget raises the limit."
        )
    if cut := [url for url, finding in added.items() if finding is _A_VIEW]:
        found["views"] = (
            f"The crawl left out {counted(len(cut), 'URL')} as further views of pages, since others like them had "
            f"nothing new: {_named(cut)}. --include-view REGEX fetches those that match."
        )
    return found


def _named(urls: Iterable[str]) -> str:
    patterns = Counter(map(views.pattern, sorted(urls)))
    named = ", ".join(f"{pattern[:100]} ({count:,})" for pattern, count in patterns.most_common(_PATTERNS_NAMED))
    more = len(patterns) - _PATTERNS_NAMED
    return named + (f", and {counted(more, 'more pattern')}" if more > 0 else "")
