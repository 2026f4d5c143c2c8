"""Matching links to result rows once the crawl is done. Missing fragments and mixed content get their rows here."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from linkcheck.core import urls
from linkcheck.core.documents import embedding, fragments
from linkcheck.core.documents.link_index import LinkedRow
from linkcheck.core.model.findings import Finding, Verdict
from linkcheck.core.options.ignore import IgnorePolicy
from linkcheck.core.urls import routes

CUT = Finding(
    "crawl_trap", "Too many URLs of its pattern are linked only from each other; --pattern-budget raises the limit."
)

_MIXED = Finding("mixed_content", "An HTTPS page loads it by plain HTTP, so browsers refuse it.")


@dataclass
class Join:
    """A job's existing rows, and the rows that matching adds in `added`. It does not touch the store."""

    verdicts: Mapping[str, str]
    warned: Collection[str]  # rows with warnings, which keep all their referrers although they work
    finding_of: Callable[[str], Finding]
    ignore: IgnorePolicy
    anchors_of: Callable[[str], fragments.AnchorSet | None] = lambda _: None
    spellings: Mapping[str, list[str]] = field(
        default_factory=dict
    )  # for a target without a row: the rows that spell it otherwise
    routes_are_pages: bool = False
    added: dict[str, Finding] = field(default_factory=dict)

    _on_pages: dict[str, list[LinkedRow]] = field(default_factory=dict)

    def rows_of(self, url: str) -> list[LinkedRow]:
        target, mark, fragment = url.partition("#")
        # Fast path: most links lead to a page that has a row, and to an anchor that exists.
        if linked := self._on_pages.get(target):
            is_found = mark and fragment in (self.anchors_of(target) or ())
            if not mark or (is_found and url not in self.verdicts and not self.routes_are_pages):
                return linked
        elif target in self.verdicts:
            self._on_pages[target] = [self._linked_row(target)]
        return self._work_out(url)

    def _work_out(self, url: str) -> list[LinkedRow]:
        if url.endswith(embedding.MIXED):
            return [self._mixed_row(url)]
        target, fragment = routes.split(url, self.routes_are_pages)
        has_own_row = url != target and url in self.verdicts
        if has_own_row and not _is_valid(url):
            return [self._linked_row(url)]  # an invalid URL's row has it as written, including any #
        rows = [target] if target in self.verdicts else self.spellings.get(target, [url] if has_own_row else [])
        if not rows:
            self.added[target], rows = CUT, [target]
        linked = [self._linked_row(row) for row in rows]
        if fragment and url not in rows and (has_own_row or url in self.added or self._adds_row(url, rows[0])):
            linked.append(LinkedRow(url, in_full=True, is_for_fragment=True))
        return linked

    def _mixed_row(self, marked: str) -> LinkedRow:
        """The row keeps the mark only if the plain URL has a row already, for a link that browsers do follow."""
        target = marked.removesuffix(embedding.MIXED)
        excluded = self.ignore.url_reason(target)
        finding = Finding("excluded", excluded) if excluded else _MIXED
        is_taken = target in self.verdicts and self.finding_of(target).reason != finding.reason
        row = marked if is_taken else target
        self.added[row] = finding
        return LinkedRow(row, in_full=True, is_for_fragment=True)

    def _linked_row(self, row: str) -> LinkedRow:
        is_wanted_in_full = row in self.warned or self.verdicts.get(row) not in (Verdict.OK, Verdict.SKIPPED, None)
        return LinkedRow(row, is_wanted_in_full)

    def _adds_row(self, url: str, row: str) -> bool:
        target, fragment = routes.split(url, self.routes_are_pages)
        name = fragments.anchor_name(fragment)
        anchors = self.anchors_of(target) if name and self.verdicts.get(row) == Verdict.OK else None
        if anchors is None or fragments.is_found(name, anchors):
            return False
        if excluded := self.ignore.url_reason(url):
            self.added[url] = Finding("excluded", excluded)
        else:
            self.added[url] = fragments.missing(self.finding_of(row), target, name, anchors.nearest(name))
        return True


def _is_valid(url: str) -> bool:
    try:
        urls.resolve("about:blank", url)
    except urls.InvalidUrlError:
        return False
    return True
