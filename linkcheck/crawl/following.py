"""Crawling: which pages' links are taken, and what each of them becomes in the job."""

from linkcheck.core import urls
from linkcheck.core.documents import link_index, registry
from linkcheck.core.model.findings import Finding, Link
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind, Task, Trail
from linkcheck.core.urls import scope, screening, traps
from linkcheck.core.verdicts import sign_in
from linkcheck.crawl.visit import Visit
from linkcheck.store.messages import Helper, NewUrl, PageRecord, to_json


def takes_links(visit: Visit, is_style_sheet: bool = False) -> bool:
    trail, options = visit.task.trail, visit.options
    if trail is None or (options.depth is not None and trail.depth >= options.depth):
        return False
    if trail.depth == 0:
        return True
    scopes = visit.job.scopes(trail)
    if is_style_sheet:
        return scope.is_same_site(scopes, visit.url, options.subdomains)
    return scope.contains(scopes, visit.url, options.subdomains) and visit.job.includes(visit.url)


def links_on(visit: Visit, reply: Reply) -> list[Link] | None:
    """For a document that is no HTML. None where its links are not taken."""
    reader = registry.for_reply(reply.media_type, visit.url)
    if reader and reader is not registry.HTML and takes_links(visit, is_style_sheet=reader is registry.CSS):
        return reader.read(visit.url, reply.body, reply.headers.get("content-type", "")).links
    return None


def follow_links(visit: Visit, found: list[Link], is_style_sheet: bool) -> None:
    trail, job, settlement = visit.task.trail or Trail(), visit.job, visit.settlement
    if visit.url != urls.without_userinfo(visit.url):  # relative links inherit a listed URL's password
        found = [link._replace(url=urls.without_userinfo(link.url)) for link in found]
    pattern = traps.pattern(visit.url)
    onward = traps.onward(trail, pattern, trail.scope or _scope_of_start(visit))
    runs = list(link_index.runs(found))
    fresh = {run.digest: run.encoded for run in runs if run.digest not in job.offered}
    settlement.page = PageRecord(urls.without_userinfo(visit.url), link_index.encode_page(runs), pattern, fresh)
    visit.offered.update(fresh)
    admission = Admission(visit, onward, "" if is_style_sheet else pattern)
    for link in found:
        target = link.url.partition("#")[0] if link.valid else link.url
        if target not in job.offered and target not in visit.offered:
            admission.offer(target, link.valid)
    if trail.depth == 0 and job.spec.audit:
        robots = job.robots.get(visit.location.origin)
        named = robots.sitemaps if robots and visit.options.sitemaps else []
        ask_for_sitemaps(visit, [*visit.options.sitemap, *named], onward)


def _scope_of_start(visit: Visit) -> str:
    return scope.of_start(visit.target, visit.url) if visit.job.spec.audit else scope.of_site(visit.url)


def ask_for_sitemaps(visit: Visit, references: list[str], trail: Trail | None) -> None:
    for reference in references:
        try:
            url = urls.split_fragment(urls.resolve(visit.url, reference))[0]
        except urls.InvalidUrlError:
            continue
        if screening.screen(url, visit.job.spec.ignore) is None:
            task = Task(
                Kind.SITEMAP, f"sitemap:{trail.scope if trail else ''}:{url}", trail=trail, private=visit.task.private
            )
            visit.settlement.helpers.append(Helper.of(url, task))


class Admission:
    """Turns the targets found on one page, or in one sitemap, into URLs for the job."""

    def __init__(self, visit: Visit, trail: Trail, parent_pattern: str) -> None:
        self._visit, self._trail, self._parent_pattern = visit, trail, parent_pattern
        self._scopes = visit.job.scopes(trail)
        self._state = to_json(Task(trail=trail, private=visit.task.private))
        self._offered_on_budget: set[str] = set()

    def offer(self, target: str, is_valid: bool = True, sitemap: str | None = None) -> None:
        if target in self._offered_on_budget:
            return
        ignore = self._visit.job.spec.ignore
        finding = (
            self._screen(target) if is_valid else screening.screen_invalid(target, "A browser can't read it.", ignore)
        )
        link = NewUrl.decided(target, finding) if finding else NewUrl.to_fetch(target, target, self._state)
        link.sitemap = sitemap
        if not (finding or sitemap):
            self._charge(link)
        # A URL that a budget may refuse must be offered again by pages that are not charged for it.
        (self._offered_on_budget if link.pattern else self._visit.offered).add(target)
        self._visit.settlement.links.append(link)

    def _screen(self, url: str) -> Finding | None:
        options = self._visit.options
        if finding := screening.screen(url, self._visit.job.spec.ignore):
            return finding
        if not scope.is_same_site(self._scopes, url, options.subdomains):
            return Finding("external", "It is on another site.") if options.internal_only else None
        if sign_in.signs_out(url):
            return Finding("sign_out", "It looks like a sign-out link, which would end the session.")
        if traps.grows_for_ever(url):
            return Finding("crawl_trap", "Its path repeats itself, as paths that grow for ever do.")
        return None

    def _charge(self, link: NewUrl) -> None:
        options = self._visit.options
        is_last_step = options.depth is not None and self._trail.depth >= options.depth
        if is_last_step or not scope.contains(self._scopes, link.url, options.subdomains):
            return  # it leads no further, so it can be no trap
        if common := traps.without_session(link.url):
            link.pattern, link.budget = common, 1
        elif traps.is_charged(pattern := traps.pattern(link.url), self._parent_pattern, self._trail):
            link.pattern, link.budget = pattern, options.pattern_budget
