"""Matches the links that a crawl has stored with its results, in whatever order the pages came."""

from functools import cache, lru_cache, partial
from itertools import chain

import msgspec

from linkcheck.core.crawling import views
from linkcheck.core.documents import link_index
from linkcheck.core.documents.fragments import AnchorSet
from linkcheck.core.documents.join import Join
from linkcheck.core.documents.link_index import Referrers
from linkcheck.core.model.findings import Finding, Referrer
from linkcheck.store import results
from linkcheck.store.jobs import Job
from linkcheck.store.messages import decode_finding

_PAGES_OF_ANCHORS = 20_000
# With these warnings the user has to change the link, so all its referrers are kept and not just a sample.
_FIXED_AT_THE_LINK = (
    "permanent_redirect",
    "redirected_to_home",
    "https_downgrade",
    "redirect_chain",
    "content_changed",
)


class CrawlIndex:
    """The referrers of each row. Other views of pages count only for the links that no content page has."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.kept_back = {url: decode_finding(finding) for url, finding in job.read("doubted") if finding}
        self.findings = dict(results.all_findings(job))
        self.join = self._join()
        self._standings = {page: standing.decode() for page, standing in job.read("views")}
        self.repeats = {page for page, standing in self._standings.items() if standing == "repeat"}
        self.views = {page for page, standing in self._standings.items() if standing == "view"}
        self.referrers = self._invert(None, "copy")
        for found in self.referrers.values() if self._standings else ():
            found.places.sort(key=lambda place: place.url in self._standings)  # the first one is shown the most
        for url, place in job.read("attached"):
            self.referrers[url].count += 1
            self.referrers[url].places.append(msgspec.json.decode(place, type=Referrer))
        self._add_rows_of("repeat")
        self.only_on_views = self._add_rows_of("view").difference(url for url, _ in job.read("sitemap"))

    def _add_rows_of(self, standing: str) -> set[str]:
        """Lets such pages be the referrers of the rows that have none so far, and returns those rows."""
        of_these = self._invert(standing) if standing in self._standings.values() else {}
        added = of_these.keys() - self.referrers.keys()
        for row, found in of_these.items():
            known = self.referrers.setdefault(row, found)
            known.from_elsewhere |= found.from_elsewhere
            if standing == "repeat" and known is not found:
                _add_simpler(known, found)
        return added

    def _invert(self, *standings: str | None) -> dict[str, Referrers]:
        job = self._job
        pages = (entry for entry in job.read("pages") if self._standings.get(entry[0]) in standings)
        return link_index.invert(pages, job.read("runs"), partial(job.look_up, "runs"), self.join.rows_of)

    def _join(self) -> Join:
        job, spec = self._job, self._job.spec()

        stored_anchors = cache(lambda: dict(job.read("anchors")))  # read once a link has a fragment

        @lru_cache(_PAGES_OF_ANCHORS)
        def anchors_of(target: str) -> AnchorSet | None:
            stored = stored_anchors().get(target)
            return AnchorSet(msgspec.json.decode(stored)) if stored else None

        def finding_of(row: str) -> Finding:
            return self.kept_back.get(row) or self.findings[row]

        found = self.findings.items()
        warned = {url for url, each in found if any(notice.code in _FIXED_AT_THE_LINK for notice in each.warnings)}
        spellings = {target: msgspec.json.decode(b"[%s]" % listed[:-1]) for target, listed in job.read("spellings")}
        verdicts = {url: finding.verdict.value for url, finding in chain(self.kept_back.items(), found)}
        return Join(verdicts, warned, finding_of, spec.ignore, anchors_of, spellings, spec.options.renders)


def _add_simpler(known: Referrers, repeats: Referrers) -> None:
    """A page with a simpler address than all the others is rather their original."""
    fewest = min((views.steps(place.url) for place in known.places), default=0)
    simpler = [place for place in repeats.places if views.steps(place.url) < fewest]
    known.places[:0] = simpler
    known.count += len({place.url for place in simpler})
