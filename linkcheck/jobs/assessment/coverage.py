"""What a job actually covered. An old fault counts as fixed only if the job would have found it again."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import unquote

from linkcheck.core import urls
from linkcheck.core.crawling import views
from linkcheck.core.model.findings import FAILING, MISSING, Verdict
from linkcheck.core.model.jobs import JobState
from linkcheck.core.model.results import Result
from linkcheck.core.options.declarations import DECLARATIONS, Options
from linkcheck.core.options.declaring import FILES
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.jobs.assessment.source import Baseline, Source

# Jobs that differ in these options find different faults, so neither is chosen as the other's baseline.
_SCOPE_OPTIONS = (
    *("depth", "max_pages", "include", "subdomains", "robots", "sitemaps", "internal_only", "offline", "render"),
    *("insecure", "soft_404", "fragments"),
)
_FILE_OPTIONS = [name for name, each in DECLARATIONS.items() if each.group == FILES]
# These options can keep a page out of a job without leaving a result for it.
_HIDING_OPTIONS = ("exclude", "exclude_domain", "sitemap", *_FILE_OPTIONS)
_GONE = (*MISSING, "former_page")
_PARTLY_READ = ("page_truncated", "script_only", "malformed_reply")


def scope(options: Options) -> str:
    """Describes the non-default options that affect which faults a job can find. Empty if there are none."""
    values = ((name, getattr(options, name)) for name in _SCOPE_OPTIONS)
    return ", ".join(f"{name}={value}" for name, value in values if value != getattr(Options, name))


def _differ_in_reach(ours: Options, theirs: Options) -> bool:
    return scope(ours) != scope(theirs) or any(getattr(ours, name) != getattr(theirs, name) for name in _HIDING_OPTIONS)


@dataclass
class _Pages:
    read: set[str] = field(default_factory=set)
    gone: set[str] = field(default_factory=set)
    listed: set[str] = field(default_factory=set)
    sites: set[str] = field(default_factory=set)  # sites with at least one page read
    partial_sites: set[str] = field(default_factory=set)  # sites where a page failed, which may hide further pages
    cut: set[str] = field(default_factory=set)  # the patterns of which the crawl left out some URLs


class Coverage:
    """Decides whether an old fault is really fixed, when the job finds its link `ok` or lacks it."""

    def __init__(self, source: Source, baseline: Baseline | None) -> None:
        self._source, self._baseline = source, baseline
        self._spec, self._status, self._is_blind = source.spec, source.status(), source.is_blind()
        run = baseline and baseline.run
        # A recheck reads only a few pages, so a full run is measured against the job that was rechecked.
        while run and run.spec.rechecks and not self._spec.rechecks and (before := run.baseline()) and before.run:
            run = before.run
        self._earlier: JobSpec | None = run.spec if run else None

    def is_fixed(self, fault: Result, now: Result | None) -> bool:
        if not self._looks_for(fault.reason):
            return False
        if now is not None and now.reason != "former_page":
            return now.verdict is Verdict.OK
        if not fault.referrers:  # the URL came from the input list, and has been removed from it
            return self._is_complete and not (self._spec.crawls and self._earlier is None)
        if not fault.pages <= self._pages.listed and self._may_have_been_hidden(fault):
            return False
        are_all_known = len(fault.pages) >= fault.referrer_count
        is_removed = self.is_link_removed(fault.url, fault.pages)
        return is_removed and (are_all_known or self._pages.partial_sites.isdisjoint(map(_site, fault.pages)))

    def _may_have_been_hidden(self, fault: Result) -> bool:
        """Whether the baseline missed it too, and our options may be what hides its page."""
        if not (self._baseline and self._baseline.run and _differ_in_reach(self._spec.options, Options())):
            return False
        (seen,) = self._baseline.look_up([fault.url])
        return seen is None

    def is_link_removed(self, url: str, pages: set[str]) -> bool:
        """Whether a link that has no result in this job was really removed from all the `pages` that had it."""
        target, _, fragment = url.partition("#")
        # A missing anchor is only reported if its target page was read, so its absence proves nothing otherwise.
        if fragment and target in self._pages.listed and target not in self._pages.read:
            return False
        return all(map(self.has_seen, pages))

    def has_seen(self, page: str) -> bool:
        """Whether the job extracted this page's links, or shows that the page no longer exists."""
        if self._status.state is not JobState.DONE or not self._spec.crawls or self._is_blind:
            return False
        pages = self._pages
        if page in pages.listed:
            return page in pages.gone or (page in pages.read and self._extracts_links)
        if page.startswith("file:"):
            return _site(page) in pages.sites and not os.path.exists(unquote(page.removeprefix("file://")))
        if urls.is_web(page) and views.pattern(page) in pages.cut:
            return False
        is_site_complete = _site(page) in pages.sites - pages.partial_sites
        return is_site_complete and self._is_complete and self._extracts_links and not self._may_hide_pages

    def _looks_for(self, reason: str) -> bool:
        was_by_head = self._earlier is not None and self._earlier.options.method == "head"
        misses_bodies = self._spec.options.method == "head" and not was_by_head
        return self._spec.looks_for(reason) and not (misses_bodies and reason in ("soft_404", "parked"))

    @property
    def _is_complete(self) -> bool:
        return self._status.state is JobState.DONE and not self._status.incomplete

    @cached_property
    def _extracts_links(self) -> bool:
        """Whether the job extracted the links of every page that it read, at least as deep as the baseline did."""
        options = self._spec.options
        is_unbounded = options.depth is None and not options.include
        is_as_before = self._earlier is not None and scope(self._earlier.options) == scope(options)
        return (is_unbounded or is_as_before or self._spec.rechecks) and not self._source.met_page_limit()

    @cached_property
    def _may_hide_pages(self) -> bool:
        return _differ_in_reach(self._spec.options, self._earlier.options if self._earlier else Options())

    @cached_property
    def _pages(self) -> _Pages:
        pages, blocked = _Pages(), []
        for result in self._source.results():
            names = {result.url, result.final_url or result.url}
            pages.listed |= names
            if result.verdict is Verdict.OK and self._was_read_whole(result):
                pages.read |= names
                pages.sites.add(_site(result.final_url or result.url))
            elif result.reason in _GONE:
                pages.gone |= names
            elif result.verdict in (Verdict.UNREACHABLE, Verdict.UNKNOWN):
                pages.partial_sites.add(_site(result.url))
            elif result.reason in ("crawl_trap", "only_on_views"):
                pages.cut.update(views.patterns([result.url]))
            elif result.verdict is Verdict.BLOCKED:
                blocked.append(result.url)
        # A page that was blocked in the baseline too, such as a sign-in page, hides no links that were known.
        before = self._baseline.look_up(blocked) if self._baseline else [None] * len(blocked)
        for url, was in zip(blocked, before, strict=True):
            if was is None or was.verdict is not Verdict.BLOCKED:
                pages.partial_sites.add(_site(url))
        return pages

    def _was_read_whole(self, result: Result) -> bool:
        is_copied = self._spec.rechecks and result.url not in self._reread
        return not is_copied and not any(notice.code in _PARTLY_READ for notice in result.warnings)

    @cached_property
    def _reread(self) -> set[str]:
        run = self._baseline.run if self._baseline else None
        return pages_to_reread(run.with_verdicts(FAILING)) if run else set()


def pages_to_reread(faults: Iterable[Result]) -> set[str]:
    """Returns the pages that link to the faults, and the pages in which an anchor was missing."""
    pages = set()
    for fault in faults:
        pages |= {place.url for place in fault.referrers if place.element != "loc"}
        if fault.reason == "missing_fragment":
            pages.add(fault.url.partition("#")[0])
    return pages


def _site(url: str) -> str:
    try:
        return urls.Location(url).authority
    except urls.InvalidUrlError:
        return url
