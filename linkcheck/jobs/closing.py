"""A crawl's last step. Once every page is in, links are joined with anchors and referrers, whatever their order was."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import msgspec

from linkcheck.core import urls
from linkcheck.core.documents import fragments, link_index
from linkcheck.core.documents.link_index import Referrers
from linkcheck.core.model.findings import Finding, Notice, Referrer, Verdict
from linkcheck.core.model.jobs import JobSpec
from linkcheck.core.recent import Recent
from linkcheck.core.text import counted
from linkcheck.core.urls import traps
from linkcheck.store import results
from linkcheck.store.jobs import Job
from linkcheck.store.messages import NewUrl, to_json

_PATTERNS_NAMED = 5
_CUT = Finding(
    "crawl_trap", "Too many URLs of its pattern are linked only from each other; --pattern-budget raises the limit."
)


def close(job: Job, spec: JobSpec) -> tuple[list[NewUrl], dict[str, str]]:
    """Stores the referrers, and returns the rows to add and the notices."""
    join = _Join(job)
    index = link_index.invert(job.read("pages"), job.read("runs"), join.rows_for)
    _mark_orphans(job, spec, index)
    job.write("referrers", ((url, to_json((found.count, found.places))) for url, found in index.items()))
    added = [NewUrl.decided(url, finding) for url, finding in sorted(join.added.items())]
    return added, _trap_notices(job, join)


class _Join:
    def __init__(self, job: Job) -> None:
        self._job = job
        self.verdicts = dict(results.verdicts(job))
        self.added: dict[str, Finding] = {}
        self._spellings = {
            target: msgspec.json.decode(b"[%s]" % listed[:-1]) for target, listed in job.read("spellings")
        }
        self._anchors: Recent[tuple[frozenset[str] | None]] = Recent(20_000)

    def rows_for(self, url: str, is_first: bool) -> Iterator[tuple[str, bool]]:
        target, _, fragment = url.partition("#")
        if fragment and target not in self.verdicts and url in self.verdicts:
            target, fragment = url, ""  # an invalid link, whose row has it as written
        rows = [target] if target in self.verdicts else self._spellings.get(target, [])
        if not rows:
            self.added[target], rows = _CUT, [target]
        verdict = self.verdicts.get(rows[0])
        if is_first:
            yield from ((row, verdict not in (Verdict.OK, Verdict.SKIPPED, None)) for row in rows)
        if fragment and verdict == Verdict.OK and (url in self.added or self._is_missing(url, rows[0])):
            yield url, True

    def _is_missing(self, url: str, row: str) -> bool:
        target, _, fragment = url.partition("#")
        name, anchors = fragments.anchor_name(fragment), self._anchors_of(target)
        if not name or anchors is None or fragments.is_found(name, anchors):
            return False
        (page,) = results.findings(self._job, [row])
        assert page is not None
        self.added[url] = fragments.missing(page, target, name, fragments.nearest(name, anchors))
        return True

    def _anchors_of(self, target: str) -> frozenset[str] | None:
        known = self._anchors.get(target)
        if known is None:
            (stored,) = self._job.look_up("anchors", [target])
            known = self._anchors.put(target, (frozenset(msgspec.json.decode(stored)) if stored else None,))
        return known[0]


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


def _trap_notices(job: Job, join: _Join) -> dict[str, str]:
    skipped = results.with_verdicts(job, [Verdict.SKIPPED])
    cut = {result.url for result in skipped if result.reason == "crawl_trap"}
    cut |= {url for url, finding in join.added.items() if finding is _CUT and urls.is_web(url)}
    if not cut:
        return {}
    patterns = Counter(map(traps.pattern, sorted(cut)))
    named = ", ".join(f"{pattern[:100]} ({count:,})" for pattern, count in patterns.most_common(_PATTERNS_NAMED))
    return {"traps": f"The crawl left out {counted(len(cut), 'URL')} as likely traps, and all behind them: {named}."}
