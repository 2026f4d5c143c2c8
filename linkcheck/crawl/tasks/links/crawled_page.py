"""What a crawled page tells Redis of itself and its links, so that views.lua can tell content from other views."""

from linkcheck.core import urls
from linkcheck.core.crawling import views
from linkcheck.core.documents import gist
from linkcheck.core.model.findings import Link
from linkcheck.core.model.task import CrawlPath, Traits
from linkcheck.core.options import patterns
from linkcheck.core.urls.words import FILE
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
        self._is_signed_in = visit.is_signed_in
        # A redirect to a plain address has left the suspicion behind.
        self._is_suspect = crawl_path.is_suspect and (not visit.task.hops or bool(visit.location.query))
        self._is_content = crawl_path.depth == 0 or self._is_wanted(self._url) or not (traits or self._is_suspect)
        robots = () if self._is_content else set(self._traits.robots).difference(crawl_path.robots)
        self._is_unlisted, self._is_nofollow = "noindex" in robots, "nofollow" in robots
        path = naming.address(self._url).rstrip("/") + "/"
        self._nofollow_path = (crawl_path.nofollow or path) if self._is_nofollow else ""
        self.is_view = not self._is_content and (
            views.is_revision_or_form(self._url)
            or self._traits.is_download
            or (self._is_unlisted and views.may_be_a_revision(self._url, self._traits.heading))
            # An imprint or a members' area says `nofollow` too, so the first such page and all below it are content.
            or (self._is_nofollow and (self._is_suspect or not path.startswith(self._nofollow_path)))
        )

    def describe(self, record: PageRecord) -> None:
        traits = self._traits
        record.is_view, record.is_content = self.is_view, self._is_content
        if self.is_view:
            return  # what it says must still be new when the page itself says it
        record.is_unlisted, record.steps = self._is_unlisted, views.steps(self._url)
        record.may_be_a_revision = views.may_be_a_revision(self._url) and not self._is_content
        record.heading = gist.digest(traits.heading) if traits.heading else None
        record.gist = [] if self._names_another_page() else traits.gist
        # Two products may differ in nothing but a number in their headings. Those of months and tools don't count.
        record.is_record = views.names_a_record(self._url, traits.heading) and not self._is_suspect

    def is_unwritten(self, target: str) -> bool:
        # Where the mark is in doubt, a visitor's request can tell. An editor's gets a form.
        is_certain = self._traits.unwritten.get(target)
        return is_certain is not None and (is_certain or self._is_signed_in) and not self._is_nofollow

    def mark(self, link: NewUrl, place: Link, is_crawled: bool) -> tuple[bool, str]:
        """Returns `is_suspect` and `nofollow` for the link's crawl path."""
        url, subject = link.url, self._subject
        if place.element not in ("link", "script", "style"):  # each kind of view has style sheets of its own
            link.parts = [gist.digest(part) for part in sorted(views.parts(url))[:_MOST_PARTS]] or None
        is_a_file = not self.is_view and "?" not in url and FILE.search(url) is not None
        if not is_crawled or place.expects or is_a_file or url == self._traits.canonical or self._is_wanted(url):
            return False, self._nofollow_path
        link.view, link.is_paging = views.pattern(url), subject.is_continued_by(url, place.text)
        if link.is_paging and not self.is_view:
            return False, ""
        is_about_it = link.is_paging or subject.is_in(url)
        is_past = views.is_revision_or_form(url) or views.may_be_a_revision(url)
        link.is_suspect = is_about_it or is_past or (self.is_view and self._is_nofollow)
        link.needs_new_part = url.count("=") > 1 or subject.is_above(url)
        # A page has only a few such links, and some are content, such as a translation or /paper/5/pdf.
        link.is_owed = "?" not in url and not is_past and (is_about_it or link.needs_new_part)
        return is_about_it and subject.has_a_name, self._nofollow_path

    def _names_another_page(self) -> bool:
        """As its canonical one. Faulty templates name the home page everywhere."""
        named, own = self._traits.canonical, self._url
        if named is None or named == own or not urls.is_web(named) or naming.is_bare_home(named):
            return False
        return naming.address(named) != naming.address(own) or urls.Location(named).query != urls.Location(own).query

    def _is_wanted(self, url: str) -> bool:
        """The user may also paste a pattern as our notes give it."""
        return any(each == views.pattern(url) or patterns.is_found(each, url) for each in self._wanted)
