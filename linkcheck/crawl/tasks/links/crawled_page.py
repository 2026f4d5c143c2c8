"""What a crawled page tells Redis of itself and its links, so that views.lua can tell content from other views."""

from linkcheck.core import urls
from linkcheck.core.crawling import views
from linkcheck.core.documents import gist
from linkcheck.core.model.findings import Link
from linkcheck.core.model.task import CrawlPath, Traits
from linkcheck.core.options import patterns
from linkcheck.core.verdicts import naming
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.store.messages import NewUrl, PageRecord

_MOST_PARTS = 100


class CrawledPage:
    """`traits` is None for a document that is no HTML."""

    def __init__(self, visit: Visit, traits: Traits | None) -> None:
        crawl_path = visit.task.crawl_path or CrawlPath()
        self._url, self._wanted = urls.without_userinfo(visit.url), visit.options.include_view
        self._traits, self._subject = traits or Traits(), views.Subject(self._url)
        # A redirect to a plain address has left the suspicion behind.
        is_suspect = crawl_path.is_suspect and (not visit.task.hops or bool(visit.location.query))
        self._is_content = crawl_path.depth == 0 or self._is_wanted(self._url) or not (traits or is_suspect)
        self._is_suspect = is_suspect and not self._is_content
        robots = () if self._is_content else set(self._traits.robots).difference(crawl_path.robots)
        self._is_unlisted, self._is_nofollow = "noindex" in robots, "nofollow" in robots
        self._unwritten = frozenset(() if self._is_nofollow else self._traits.unwritten)
        path = naming.address(self._url).rstrip("/") + "/"
        self.nofollow_path = (crawl_path.nofollow or path) if self._is_nofollow else ""
        self.is_view = not self._is_content and (
            views.is_revision_or_form(self._url)
            or self._traits.is_download
            or (self._is_unlisted and (is_suspect or views.names_a_revision(self._traits.heading)))
            # An imprint or a members' area says `nofollow` too, so the first such page and all below it are content.
            or not path.startswith(self.nofollow_path)
        )

    def describe(self, record: PageRecord) -> None:
        traits = self._traits
        record.is_view, record.is_content = self.is_view, self._is_content
        if self.is_view:
            return  # what it says must still be new when the page itself says it
        record.is_suspect, record.is_unlisted, record.steps = (
            self._is_suspect,
            self._is_unlisted,
            views.steps(self._url),
        )
        record.heading = gist.digest(traits.heading) if traits.heading else None
        record.gist = traits.gist if self._is_canonical() else []
        # Two products may differ in nothing but a number in their headings. Those of months and tools don't count.
        record.is_record = views.names_a_record(self._url, traits.heading) and not self._is_suspect

    def is_unwritten(self, target: str) -> bool:
        return target in self._unwritten

    def mark(self, link: NewUrl, place: Link, is_crawled: bool) -> bool:
        """Returns whether the link names this page, and so is likely to lead to a view of it."""
        url, subject = link.url, self._subject
        if place.element not in ("link", "script", "style"):  # each kind of view has style sheets of its own
            link.parts = [gist.digest(part) for part in sorted(views.parts(url))[:_MOST_PARTS]] or None
        if not is_crawled or place.expects or url == self._traits.canonical or self._is_wanted(url):
            return False
        link.view, link.is_paging = views.pattern(url), subject.is_continued_by(url, place.text)
        is_about_it = (self.is_view or self._is_nofollow) if link.is_paging else subject.is_in(url)
        link.is_suspect = is_about_it or views.is_revision_or_form(url) or (self.is_view and self._is_nofollow)
        if not (link.is_suspect or link.is_paging):
            # Tool links add to a page's path, as /reviews/add does, or to a query, as in ?topic=5&goto=last.
            below = subject.pattern_below(url)
            link.view, link.needs_new_part = below or link.view, bool(below) or url.count("=") > 1
        return is_about_it and subject.has_a_name

    def _is_canonical(self) -> bool:
        named, own = self._traits.canonical, self._url
        if named is None or named == own or not urls.is_web(named):
            return True
        return naming.address(named) == naming.address(own) and urls.Location(named).query == urls.Location(own).query

    def _is_wanted(self, url: str) -> bool:
        return any(patterns.is_found(pattern, url) for pattern in self._wanted)
