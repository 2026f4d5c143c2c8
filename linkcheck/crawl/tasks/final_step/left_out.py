"""Decides what a crawl leaves out of its findings, and says so: what was cut, and what only views link to."""

from collections.abc import Iterable

from msgspec.structs import replace

from linkcheck.core.crawling import groups, views
from linkcheck.core.documents.join import CUT
from linkcheck.core.model.findings import FAILING, Finding, Verdict
from linkcheck.core.text import counted
from linkcheck.jobs.assessment.referrers import CrawlIndex
from linkcheck.store.jobs import Job

_PATTERNS_NAMED = 5
_ON_VIEWS = "Only other views of pages link to it, such as old revisions, forms and filters."
_A_VIEW = Finding(
    "crawl_trap", "It looks like another view of a page, and others like it had nothing new. --include-view fetches it."
)


def decide(job: Job, index: CrawlIndex) -> tuple[dict[str, Finding], dict[str, Finding]]:
    """The findings that were kept back, and those of the links without a row: not fetched, or lacking their anchor."""
    suspects, added = {url for url, _ in job.read("cut")}, index.join.added
    faults = {url for url, finding in (index.kept_back | added).items() if finding.verdict is not Verdict.SKIPPED}
    no_findings = index.only_on_views | _repeated(index, faults)

    def final(url: str, found: Finding) -> Finding:
        if found is CUT and url in suspects:
            return _A_VIEW
        return _left_out(found) if url in no_findings else found

    kept_back, added = ({url: final(url, each[url]) for url in sorted(each)} for each in (index.kept_back, added))
    return kept_back, added


def _repeated(index: CrawlIndex, undecided: set[str]) -> set[str]:
    """The faults that only repeats of pages have, as a file has at each tag, where the original has them too."""

    def links(url: str) -> set[tuple[str, str]]:
        return {(place.text, groups.last_name(url)) for place in index.referrers[url].places}

    def is_on_repeats(url: str) -> bool:
        return all(place.url in index.repeats for place in index.referrers[url].places)

    if not (on_repeats := set(filter(is_on_repeats, undecided))):
        return set()
    faults = undecided | {url for url, each in index.findings.items() if each.verdict in (*FAILING, Verdict.BLOCKED)}
    known = {link for url in faults - index.only_on_views if not is_on_repeats(url) for link in links(url)}
    return {url for url in on_repeats if not known.isdisjoint(links(url))}


def _left_out(finding: Finding) -> Finding:
    if finding is CUT:
        return Finding("only_on_views", _ON_VIEWS)
    if finding.verdict is Verdict.SKIPPED:
        return finding
    return replace(finding, reason="only_on_views", detail=f"{_ON_VIEWS} It is {finding.verdict} ({finding.reason}).")


def notices(index: CrawlIndex, decided: dict[str, Finding]) -> dict[str, str]:
    traps = [url for url, finding in decided.items() if finding is CUT]
    traps += [url for url, each in index.findings.items() if each.reason == "crawl_trap"]
    found = {}
    if traps:
        found["traps"] = (
            f"The crawl left out {counted(len(traps), 'URL')} as likely traps, and all behind them: {_named(traps)}. "
            "--pattern-budget raises the limit."
        )
    if cut := [url for url, finding in decided.items() if finding is _A_VIEW]:
        found["views"] = (
            f"The crawl left out {counted(len(cut), 'URL')} as further views of pages, since others like them had "
            f"nothing new: {_named(cut)}. --include-view fetches those of a pattern or regular expression."
        )
    if on_views := sum(finding.reason == "only_on_views" for finding in decided.values()):
        found["views' links"] = (
            f"The findings leave out {counted(on_views, 'link')} that only other views of pages have"
            f"{f': {_named(index.views)}' if index.views else ''}. --include-view makes such pages count as content."
        )
    return found


def _named(urls: Iterable[str]) -> str:
    patterns = views.patterns(sorted(urls))
    named = ", ".join(f"{pattern[:100]} ({count:,})" for pattern, count in patterns.most_common(_PATTERNS_NAMED))
    more = len(patterns) - _PATTERNS_NAMED
    return named + (f", and {counted(more, 'more pattern')}" if more > 0 else "")
