"""Gives one link in a file its verdict: first for the target, then for the fragment."""

from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from linkcheck.core.documents import fragments, local_paths
from linkcheck.core.model.findings import FAILING, Finding, Link
from linkcheck.core.text import excerpt
from linkcheck.repository.documents import Anchors, Documents, is_as_served
from linkcheck.repository.ignore_files import IgnoredUrls
from linkcheck.repository.link_locator import Locator
from linkcheck.repository.publishers import Publisher
from linkcheck.repository.targets import Elsewhere, OnDisk, Target
from linkcheck.repository.tree import uri


class Outcome(NamedTuple):
    target: Target
    url: str  # the URL that the result is reported under
    finding: Finding | None  # None if the link needs a web request
    fragment: str = ""
    of_fragment: Finding | None = None  # set when the file exists but the fragment was not found in it

    @property
    def fails(self) -> bool:
        return any(each is not None and each.verdict in FAILING for each in (self.finding, self.of_fragment))


@dataclass
class Checker:
    locator: Locator
    documents: Documents
    ignore: IgnoredUrls
    checks_fragments: bool
    follows_actions: bool

    def __post_init__(self) -> None:
        self._on_disk: dict[OnDisk, tuple[str, Finding]] = {}
        self._of_fragments: dict[tuple[OnDisk, str, Publisher], Finding | None] = {}

    def check(self, source: str, publisher: Publisher, link: Link, is_markup: bool = False) -> Outcome:
        if is_as_served(source):
            target, fragment = self.locator.in_page(source, publisher, link)
        else:
            target, fragment = self.locator.in_text(source, publisher, link, is_markup)
        if isinstance(target, Elsewhere):
            if fragment and (excluded := self.ignore.listed_reason(whole := f"{target.url}#{fragment}")):
                return Outcome(target, whole, Finding("excluded", excluded))  # workers never see .lycheeignore
            screened = target.finding and local_paths.judged(target.finding, target.url, link.element)
            return Outcome(target, target.url, screened or self._as_action(target.url, link), fragment)
        if target not in self._on_disk:
            url = uri(target.path)
            excluded = self.ignore.url_reason(url)
            self._on_disk[target] = (
                url,
                Finding("excluded", excluded) if excluded else Finding(target.reason, target.detail),
            )
        url, finding = self._on_disk[target]
        if finding.verdict in FAILING and (excluded := self.ignore.url_reason(link.written)):
            return Outcome(target, url, Finding("excluded", excluded))  # patterns may match the link as it is written
        if not (fragment and finding.reason == "ok" and self.checks_fragments):
            return Outcome(target, url, finding, fragment)
        key = (target, fragment, publisher)
        if key not in self._of_fragments:
            self._of_fragments[key] = self._of_fragment(target, url, fragment, publisher)
        return Outcome(target, url, finding, fragment, self._of_fragments[key])

    def _as_action(self, url: str, link: Link) -> Finding | None:
        from linkcheck.core.crawling import actions  # imported late, since an offline audit never needs it

        evidence = "" if self.follows_actions else actions.evidence(url, link.text)
        return Finding("action_link", evidence) if evidence else None

    def _of_fragment(self, target: OnDisk, url: str, fragment: str, publisher: Publisher) -> Finding | None:
        name, page = fragments.anchor_name(fragment), target.path if target.shows is None else target.shows
        dialects = publisher.dialects_for(target) if name and page else ()
        readings = [found for each in dialects if (found := self.documents.anchors(page, publisher.in_dialect(each)))]
        if name and page and publisher.tree.is_folder(page):
            readings = [Anchors(fragments.AnchorSet())]  # all that it shows is a list of files
        is_found = [fragments.is_found(name, each.names) for each in readings]
        if all(is_found):
            return None
        whole = f"{url}#{fragment}"
        if excluded := self.ignore.url_reason(whole) or self.ignore.url_reason(unquote(whole)):
            return Finding("excluded", excluded)
        plain, anchors = unquote(name), readings[0]
        may_be_added = any(is_found) or not anchors.are_all or publisher.adds_anchor(page, plain)
        may_be_added = may_be_added or publisher.plugin_may_add(page, plain, anchors.names)
        if may_be_added or publisher.may_respell(page, plain, anchors.names):
            return Finding("generated", f"The source has no anchor #{excerpt(plain)}, but the built page may.")
        return fragments.missing(Finding("ok"), url, name, anchors.names.nearest(name))
