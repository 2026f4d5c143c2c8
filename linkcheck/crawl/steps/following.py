"""Crawling: which pages' links are taken, and what they add to the job."""

from collections import defaultdict
from collections.abc import Iterable

from linkcheck.core import urls
from linkcheck.core.documents import link_index
from linkcheck.core.model.findings import Link
from linkcheck.core.model.task import Kind, Task, Trail
from linkcheck.core.urls import routes, scope, screening, traps
from linkcheck.crawl.steps import coverage
from linkcheck.crawl.steps.admission import Admission
from linkcheck.crawl.visit import Visit
from linkcheck.store.messages import Helper, NewUrl, PageRecord, to_json


def takes_links(visit: Visit, is_style_sheet: bool = False) -> bool:
    trail, options = visit.task.trail, visit.options
    if trail is None or (options.depth is not None and trail.depth >= options.depth):
        return False
    if trail.depth == 0 or is_style_sheet:
        return visit.job.is_own(trail, visit.url)
    return scope.contains(visit.job.scopes(trail), visit.url, options.subdomains) and visit.job.includes(visit.url)


def follow_links(visit: Visit, found: list[Link], is_style_sheet: bool = False) -> None:
    trail, job, renders = visit.task.trail or Trail(), visit.job, visit.options.renders
    pattern = traps.pattern(visit.url)
    onward = traps.onward(trail, pattern, trail.scope or _scope_of_start(visit))
    runs = list(link_index.runs(found))
    fresh = {run.digest: run.encoded for run in runs if run.digest not in job.offered}
    visit.effects.page = PageRecord(urls.without_userinfo(visit.url), link_index.encode_page(runs), pattern, fresh)
    visit.offered.update(fresh)
    places: defaultdict[str, list[Link]] = defaultdict(list)
    for link in found:
        if (target := routes.split(link.url, renders)[0] if link.valid else link.url) not in job.offered:
            places[target].append(link)
    admission = Admission(visit, onward, "" if is_style_sheet else pattern)
    for target, its_places in places.items():
        admission.offer(target, its_places)
    if trail.depth == 0 and job.spec.audit:
        ask_for_sitemaps(visit, [*visit.options.sitemap, *visit.task.sitemaps], onward)
        coverage.note_signed_out(visit, found)


def _scope_of_start(visit: Visit) -> str:
    return scope.of_start(visit.target, visit.url) if visit.job.spec.audit else scope.of_site(visit.url)


def ask_for_sitemaps(visit: Visit, references: list[str], trail: Trail | None) -> None:
    for reference in references:
        try:
            url = urls.split_fragment(urls.resolve(visit.url, reference))[0]
        except urls.InvalidUrlError:
            continue
        if screening.screen(url, visit.job.spec.ignore) is None:
            fact = f"sitemap:{trail.scope if trail else ''}:{url}"
            visit.effects.helpers.append(Helper.of(url, Task(Kind.SITEMAP, fact, trail, private=visit.task.private)))


def add_as_listed(visit: Visit, listed: Iterable[str]) -> None:
    """Adds URLs that are checked and not crawled."""
    state = to_json(Task(private=visit.task.private))
    for url in listed:
        target = screening.screen_listed(url, visit.job.spec.ignore, visit.options.renders)
        link = NewUrl.to_fetch(target, target, state) if isinstance(target, str) else NewUrl.decided(url, target)
        visit.effects.links.append(link)
