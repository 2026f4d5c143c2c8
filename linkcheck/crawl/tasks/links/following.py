"""Which pages a crawl takes links from, and adding those links to the job."""

from collections import defaultdict
from collections.abc import Iterable

from linkcheck.core import urls
from linkcheck.core.crawling import scope, screening, shapes, traps
from linkcheck.core.documents import embedding, link_index
from linkcheck.core.model.findings import Link
from linkcheck.core.model.task import CrawlPath, Kind, Task, Traits
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.links import coverage
from linkcheck.crawl.tasks.links.admission import Admission
from linkcheck.crawl.tasks.links.crawled_page import CrawledPage
from linkcheck.store.messages import Helper, NewUrl, PageRecord, to_json


def takes_links(visit: Visit, is_page_part: bool = False) -> bool:
    """`is_page_part` is true of a style sheet or a manifest, which counts even outside the crawl's folder."""
    crawl_path, options = visit.task.crawl_path, visit.options
    if crawl_path is None or visit.task.is_former or (options.depth is not None and crawl_path.depth >= options.depth):
        return False
    if crawl_path.depth == 0 or is_page_part:
        return visit.job.is_own(crawl_path, visit.url)
    return scope.contains(visit.job.scopes(crawl_path), visit.url, options.subdomains) and visit.job.includes(visit.url)


def follow_links(visit: Visit, found: list[Link], traits: Traits | None = None, is_page_part: bool = False) -> None:
    crawl_path, job, renders = visit.task.crawl_path or CrawlPath(), visit.job, visit.options.renders
    pattern = traps.pattern(visit.url)
    onward = traps.onward(crawl_path, pattern, crawl_path.scope or _scope_of_start(visit))
    onward.robots = traits.robots if traits and crawl_path.depth == 0 else crawl_path.robots
    blocks = list(link_index.blocks(found, renders))
    new_blocks = {block.digest: block.encoded for block in blocks if block.digest not in job.offered}
    visit.settlement.page = PageRecord(
        urls.without_userinfo(visit.url), link_index.encode_page(blocks), pattern, new_blocks
    )
    page = CrawledPage(visit, traits)
    page.describe(visit.settlement.page)
    visit.offered.update(new_blocks)
    places: defaultdict[str, list[Link]] = defaultdict(list)
    for link in found:
        target = link_index.target_of(link, renders)
        # The final step gives mixed content a finding, with no request.
        if target not in job.offered and not link.url.endswith(embedding.MIXED):
            places[target].append(link)
    admission = Admission(visit, onward, "" if is_page_part else pattern, _present_switches(visit, found))
    for target, its_places in places.items():
        (admission.add_from_view if page.is_view else admission.add)(target, its_places, page)
    if crawl_path.depth == 0 and job.spec.audit:
        ask_for_sitemaps(visit, [*visit.options.sitemap, *visit.task.sitemaps], onward)
        coverage.note_signed_out(visit, found)


def _present_switches(visit: Visit, found: list[Link]) -> set[str]:
    if not visit.is_signed_in:
        return set()
    origin = f"{visit.location.origin}/"
    return shapes.present_switches({link.url for link in found if link.element == "a" and link.url.startswith(origin)})


def _scope_of_start(visit: Visit) -> str:
    return scope.of_start(visit.target, visit.url) if visit.job.spec.audit else scope.of_site(visit.url)


def ask_for_sitemaps(visit: Visit, references: list[str], crawl_path: CrawlPath | None) -> None:
    for reference in references:
        try:
            url = urls.split_fragment(urls.resolve(visit.url, reference))[0]
        except urls.InvalidUrlError:
            continue
        if screening.screen(url, visit.job.spec.ignore) is None:
            fact = f"sitemap:{crawl_path.scope if crawl_path else ''}:{url}"
            visit.settlement.helpers.append(
                Helper.of(url, Task(Kind.SITEMAP, fact, crawl_path, private=visit.task.private))
            )


def add_as_listed(visit: Visit, listed: Iterable[str]) -> None:
    """Adds URLs that are checked and not crawled."""
    state = to_json(Task(private=visit.task.private))
    for url in listed:
        target = screening.screen_listed(url, visit.job.spec.ignore, visit.options.renders)
        link = NewUrl.to_fetch(target, target, state) if isinstance(target, str) else NewUrl.decided(url, target)
        visit.settlement.links.append(link)
