"""The last stage of the final step. It looks for an audited site's dead pages among its others, with no request, and
starts the tasks that search other sites."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from linkcheck.core import urls
from linkcheck.core.model.findings import MISSING, Finding, Verdict
from linkcheck.core.model.results import Result
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.crawl.tasks.final_step import former_pages
from linkcheck.crawl.tasks.moves import losses
from linkcheck.crawl.tasks.moves.losses import Losses
from linkcheck.store import results
from linkcheck.store.jobs import Job
from linkcheck.store.messages import Helper, to_json

_LOST = (*MISSING, "no_such_domain", "former_page")
_SITES_AT_ONCE = 32  # each holds its sitemaps in a worker's memory
_MOST_TEXTS = 5


def plan(job: Job, spec: JobSpec, findings: Iterable[tuple[str, Finding]]) -> list[Helper]:
    job.say_finishing("looking for moved pages")
    crawled = {_host(url) for url, _ in job.read("pages") if urls.is_web(url)}
    is_whole = former_pages.is_whole(job, spec)
    at_hand: dict[str, Losses] = defaultdict(Losses)
    to_search: dict[str, Losses] = defaultdict(Losses)
    for result in _lost(job) if crawled or spec.options.suggest_moved else ():
        target = losses.target_of(result.url)
        is_own = _host(target) in crawled
        needs_search = spec.options.suggest_moved and not (is_own and is_whole)
        if is_own or needs_search:
            texts = list(dict.fromkeys(place.text for place in result.referrers if place.text))
            site = (to_search if needs_search else at_hand)[losses.site_of(target)]
            site.dead[result.url], origin = texts[:_MOST_TEXTS], _where_to_look(target, result)
            site.origins[origin] = site.origins.get(origin, 0) + 1
    for target, finding in _working(job, findings) if at_hand or to_search else ():
        name = losses.site_of(target)
        for each in (found[name] for found in (at_hand, to_search) if name in found):
            each.working[target] = finding.final_url or urls.without_userinfo(target)
    for each in at_hand.values():
        losses.suggest(job, each, losses.begin_search(job, each, losses.lost_pages(job, each)))
    job.write("losses", ((site, to_json(each)) for site, each in to_search.items()))
    sites = sorted(to_search, key=lambda site: -len(to_search[site].dead))
    return [_searcher(number, sites[number::_SITES_AT_ONCE]) for number in range(min(len(sites), _SITES_AT_ONCE))]


def _host(url: str) -> str:
    return urls.Location(url).authority.removeprefix("www.")


def _lost(job: Job) -> Iterator[Result]:
    for result in results.with_verdicts(job, [Verdict.BROKEN, Verdict.SKIPPED]):
        if result.reason in _LOST and not result.url.startswith("file:"):
            target = losses.target_of(result.url)
            is_the_whole_site = _host(target) == losses.site_of(target)
            if not (result.reason == "no_such_domain" and (is_the_whole_site or result.redirects)):
                yield result


def _where_to_look(target: str, result: Result) -> str:
    """The pages of a subdomain that is gone may be on the domain's main site now."""
    location = urls.Location(target)
    return f"{location.scheme}://{losses.site_of(target)}" if result.reason == "no_such_domain" else location.origin


def _working(job: Job, findings: Iterable[tuple[str, Finding]]) -> Iterator[tuple[str, Finding]]:
    """Former pages that work have no row, but their redirects show best how the site was rearranged."""
    for url, finding in chain(findings, former_pages.checked(job)):
        if finding.verdict is Verdict.OK and finding.status_code and not url.startswith("file:"):
            yield losses.target_of(url), finding


def _searcher(number: int, sites: list[str]) -> Helper:
    return Helper.of("search", Task(Kind.SEARCH, f"search:{number}", sites=sites))
