"""Matches the links that a crawl has stored with its results, in whatever order the pages came."""

from collections.abc import Iterator
from functools import lru_cache, partial

import msgspec

from linkcheck.core.documents import link_index
from linkcheck.core.documents.join import Join
from linkcheck.core.documents.link_index import Referrers
from linkcheck.core.model.findings import Finding, Referrer
from linkcheck.store import results
from linkcheck.store.jobs import Job
from linkcheck.store.messages import decode_finding

_PAGES_OF_ANCHORS = 20_000
# With these warnings the user has to change the link, so all its referrers are kept and not just a sample.
_FIXED_AT_THE_LINK = ("permanent_redirect", "redirected_to_home", "https_downgrade", "redirect_chain")


class CrawlIndex:
    """The referrers of each row. Other views of pages count only for the links that no content page has."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.kept_back = {url: decode_finding(finding) for url, finding in job.read("doubted") if finding}
        self.join = self._join()
        standings = dict(job.read("views"))
        self._views = {page for page, standing in standings.items() if standing == b"view"}
        self.copies = standings.keys() - self._views
        self.referrers = self._invert(of_views=False)
        for found in self.referrers.values() if self.copies else ():
            found.places.sort(key=lambda place: place.url in self.copies)  # the first one is shown the most
        for url, place in job.read("attached"):
            self.referrers[url].count += 1
            self.referrers[url].places.append(msgspec.json.decode(place, type=Referrer))
        of_views = self._invert(of_views=True) if self._views else {}
        self.only_on_views = of_views.keys() - self.referrers.keys() - {url for url, _ in job.read("sitemap")}
        for row, found in of_views.items():
            self.referrers.setdefault(row, found).from_elsewhere |= found.from_elsewhere

    def _invert(self, of_views: bool) -> dict[str, Referrers]:
        job = self._job

        def pages() -> Iterator[tuple[str, bytes]]:
            return (entry for entry in job.read("pages") if (entry[0] in self._views) == of_views)

        return link_index.invert(pages(), job.read("runs"), partial(job.look_up, "runs"), self.join.rows_of)

    def _join(self) -> Join:
        job, spec = self._job, self._job.spec()

        @lru_cache(_PAGES_OF_ANCHORS)
        def anchors_of(target: str) -> frozenset[str] | None:
            (stored,) = job.look_up("anchors", [target])
            return frozenset(msgspec.json.decode(stored)) if stored else None

        def finding_of(row: str) -> Finding:
            finding = self.kept_back.get(row) or results.findings(job, [row])[0]
            assert finding is not None
            return finding

        warned = {
            url
            for batch in results.url_batches(job)
            for url, finding in zip(batch, results.findings(job, batch), strict=True)
            if finding and any(notice.code in _FIXED_AT_THE_LINK for notice in finding.warnings)
        }
        spellings = {target: msgspec.json.decode(b"[%s]" % listed[:-1]) for target, listed in job.read("spellings")}
        verdicts = {url: finding.verdict.value for url, finding in self.kept_back.items()} | dict(results.verdicts(job))
        return Join(verdicts, warned, finding_of, spec.ignore, anchors_of, spellings, spec.options.renders)
