"""Decides for each link that a crawl finds whether it is fetched, or gets a finding without a request."""

from collections.abc import Callable, Iterator, Sequence, Set

from msgspec.structs import replace

from linkcheck.core import urls
from linkcheck.core.crawling import actions, scope, screening, shapes, sign_out, traps
from linkcheck.core.crawling.shapes import Doubt
from linkcheck.core.documents import local_paths
from linkcheck.core.model.findings import Finding, Link
from linkcheck.core.model.task import CrawlPath, Task
from linkcheck.core.options import patterns
from linkcheck.core.options.host_rules import login_for
from linkcheck.core.urls import Location, routes
from linkcheck.core.urls.words import words_of
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.links.crawled_page import CrawledPage
from linkcheck.store.messages import NewUrl, to_json

_UNREADABLE = "A browser can't read it."
_NEVER_WRITTEN = Finding("never_written", "The site marks it as a page that does not exist.")


def is_signed_in(visit: Visit, url: str) -> bool:
    """Whether credentials would be sent with it."""
    location = urls.Location(url)
    if login_for(visit.options.hosts, location).has_secrets or urls.has_userinfo(url):
        return True
    return location.origin == visit.location.origin and visit.is_signed_in


def action(visit: Visit, url: str, link: Link | None = None) -> Finding | None:
    """The finding for a link whose URL, text or markup says that it changes something; else None."""
    if may_act(visit, url):
        return None
    text, is_marked = (link.text, link.acts) if link else ("", False)
    evidence = actions.evidence(routes.as_path(url), text, is_marked, is_signed_in(visit, url))
    return Finding("action_link", evidence) if evidence else None


def doubt(
    visit: Visit,
    url: str,
    find: Callable[[Location], Iterator[Doubt]] = shapes.of_any_kind,
    switches: Set[str] = frozenset(),
) -> Finding | None:
    """With credentials: the finding for a URL that only looks as if it might change something; else None.

    `switches` are the page's `shapes.present_switches`.
    """
    if not is_signed_in(visit, url) or may_act(visit, url):
        return None
    # `--include /app/` only narrows the crawl, but `--include /settings/` asks for the very word that is in doubt.
    included = " ".join(pattern for pattern in visit.options.include if patterns.is_found(pattern, url))
    asked_for = set(words_of(included))
    for present in shapes.switches_in(url) & (switches | shapes.switches_in(visit.url)):
        url = url.replace(present, "")
    for word, clause in find(Location(routes.as_path(url))):
        if not (words_of(word) and asked_for.issuperset(words_of(word))):
            return Finding("action_link", f"With credentials, fetching it might change something: {clause}.")
    return None


def is_harmless(visit: Visit, url: str) -> bool:
    """Whether a URL may be fetched that neither the user nor a crawled page has named."""
    signs_out = sign_out.is_own_sites_link(url) and not may_act(visit, url)
    return not (screening.screen(url, visit.job.spec.ignore) or signs_out or action(visit, url) or doubt(visit, url))


def may_act(visit: Visit, url: str) -> bool:
    """Whether the user wants it fetched, whatever it looks like."""
    options = visit.options
    return options.follow_actions or any(patterns.is_found(pattern, url) for pattern in options.include_action)


class Admission:
    """Turns the targets found on one page, or in one sitemap, into URLs for the job."""

    def __init__(
        self, visit: Visit, crawl_path: CrawlPath, parent_pattern: str, switches: Set[str] = frozenset()
    ) -> None:
        self._visit, self._crawl_path, self._parent_pattern = visit, crawl_path, parent_pattern
        self._scopes, self._switches = visit.job.scopes(crawl_path), switches
        self._states: dict[tuple[object, ...], str] = {}  # a new task as JSON, for each way in which those differ
        depth = visit.options.depth
        self._is_last_step = depth is not None and crawl_path.depth >= depth
        # With a limit, the crawl goes level by level, so that each page is found by its shortest way.
        self._waits_for_its_level = depth is not None and not self._is_last_step

    def add(self, target: str, places: Sequence[Link], page: CrawledPage | None = None) -> None:
        """`places` are all the links to that target on the page, or else in a sitemap."""
        visit = self._visit
        if not places[0].valid:
            self._collect(NewUrl.decided(target, screening.screen_invalid(target, _UNREADABLE, visit.job.spec.ignore)))
        elif page and page.is_unwritten(target) and not visit.job.spec.ignore.url_reason(target):
            self._collect(NewUrl.decided(target, _NEVER_WRITTEN))
        elif finding := self._screen(target):
            self._collect(NewUrl.decided(target, local_paths.judged(finding, target, places[0].element)))
        elif finding := self._by_text_or_markup(target, places) or self._by_shape(target, places):
            # It gets this finding only in the final step, unless a harmless link has it fetched first: a site often has
            # both "Show" and "Delete" for one URL.
            visit.settlement.held[target] = to_json(finding)
        else:
            self._add_to_fetch(target, places, page, self._is_crawled(target))

    def add_from_view(self, target: str, places: Sequence[Link], page: CrawledPage) -> None:
        """A view's links can be no findings, so only those are taken that may lead to more pages."""
        if not (places[0].valid and places[0].element == "a" and self._is_crawled(target)):
            return
        if not (self._screen(target) or self._by_text_or_markup(target, places) or self._by_shape(target, places)):
            self._add_to_fetch(target, places, page, is_crawled=True)

    def _add_to_fetch(self, target: str, places: Sequence[Link], page: CrawledPage | None, is_crawled: bool) -> None:
        expects = places[0].expects if all(place.expects for place in places) else ""
        link = self._to_fetch(target)
        is_suspect, nofollow = page.mark(link, places[0], is_crawled) if page else (False, "")
        link.state = self._state(target, expects, is_suspect, nofollow)
        self._collect(self._with_trap_budget(link) if is_crawled else link)

    def add_from_sitemap(self, target: str, sitemap: str) -> None:
        finding = self._screen(target)
        # A site lists its own pages for anyone to fetch, so only another origin's are in doubt.
        if not finding and Location(target).origin != Location(sitemap).origin:
            finding = doubt(self._visit, target)
        link = NewUrl.decided(target, finding) if finding else self._to_fetch(target, self._state(target, ""))
        link.sitemap = sitemap
        self._collect(link)

    def _collect(self, link: NewUrl) -> None:
        # A URL that may be refused or put off is not remembered, since another page may add it outright.
        if not (link.pattern or link.is_suspect or link.needs_new_part):
            self._visit.offered.add(link.url)
        self._visit.settlement.links.append(link)

    def _to_fetch(self, target: str, state: str | None = None) -> NewUrl:
        link = NewUrl.to_fetch(target, target, state)
        link.next_level = self._waits_for_its_level
        return link

    def _state(self, target: str, expects: str, is_suspect: bool = False, nofollow: str = "") -> str:
        parent, origin = self._visit.task, self._visit.location.origin
        referrer = origin if expects and (not parent.hides_referrer or target.startswith(f"{origin}/")) else ""
        if (key := (expects, referrer, is_suspect, nofollow)) not in self._states:
            crawl_path = replace(self._crawl_path, is_suspect=is_suspect, nofollow=nofollow)
            task = Task(crawl_path=crawl_path, expects=expects, referrer=referrer, private=parent.private)
            self._states[key] = to_json(task)
        return self._states[key]

    def _is_crawled(self, url: str) -> bool:
        """Whether its links will be followed in turn. If not, it can be no trap."""
        job = self._visit.job
        is_in_scope = urls.is_web(url) and scope.contains(self._scopes, url, job.options.subdomains)
        return is_in_scope and not self._is_last_step and job.includes(url)

    def _screen(self, url: str) -> Finding | None:
        visit, options = self._visit, self._visit.options
        if finding := screening.screen(url, visit.job.spec.ignore):
            return finding
        if not scope.is_same_site(self._scopes, url, options.subdomains):
            return Finding("external", "It is on another site.") if options.internal_only else action(visit, url)
        if sign_out.is_own_sites_link(url) and not may_act(visit, url):
            return Finding("sign_out", "It looks like a sign-out link, which would end the session.")
        if traps.grows_for_ever(url):
            return Finding("crawl_trap", "Its path repeats itself, as paths that grow for ever do.")
        return action(visit, url)

    def _by_text_or_markup(self, url: str, places: Sequence[Link]) -> Finding | None:
        """One link whose text is harmless is enough to fetch the URL. A link without text, such as an icon, does not
        count."""
        telling = [place for place in places if place.element == "a" and (place.text or place.acts)]
        finding = None
        for place in telling:
            if (finding := action(self._visit, url, place)) is None:
                break
        return finding

    def _by_shape(self, url: str, places: Sequence[Link]) -> Finding | None:
        """What a page loads by itself, such as an image, is fetched by everybody who looks at that page."""
        return None if any(place.expects for place in places) else doubt(self._visit, url, switches=self._switches)

    def _with_trap_budget(self, link: NewUrl) -> NewUrl:
        options = self._visit.options
        if common := traps.without_session(link.url):
            link.pattern, link.budget = common, 1
        elif traps.is_charged(pattern := traps.pattern(link.url), self._parent_pattern, self._crawl_path):
            link.pattern, link.budget = pattern, options.pattern_budget
        return link
