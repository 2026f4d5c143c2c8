"""A site's robots.txt: what may be crawled, how fast, and where its sitemaps are."""

from linkcheck.core import urls
from linkcheck.core.crawling.robots import UNREADABLE, Robots
from linkcheck.core.model.findings import Finding, Verdict
from linkcheck.core.model.outcome import AwaitFact, Done, FactFound, Outcome, Retry
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import CrawlPath, Kind
from linkcheck.core.options.host_rules import HostSettings
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.helpers.naming import helper_for
from linkcheck.store.messages import limit

_NO_RULES = "#"


def ask(visit: Visit) -> Outcome | None:
    """None where the URL may be fetched now."""
    origin = visit.location.origin
    if robots := visit.job.robots.get(origin):
        return _apply(visit, robots)
    return AwaitFact(f"{origin}/robots.txt", helper_for(visit, Kind.ROBOTS, origin))


def read(visit: Visit, reply: Reply) -> FactFound:
    if reply.flaw:
        return FactFound(UNREADABLE)  # the rules that are missing may be the ones that matter
    text, options = reply.body.decode("utf-8-sig", "replace"), visit.options
    delay = _parse(visit, text).crawl_delay
    if delay and options.robots:
        host = urls.Location(visit.target).host
        visit.settlement.limits[host] = limit_for(delay, visit.host_settings)
        visit.settlement.notices[f"crawl delay {host}"] = f"robots.txt of {host} asks for {delay:g} s between requests."
    return FactFound(text or _NO_RULES)


def limit_for(crawl_delay: float, settings: HostSettings) -> str:
    return limit(min(1 / crawl_delay, settings.rate or float("inf")), settings.concurrency)


def without_reply(visit: Visit, finding: Finding) -> str:
    """As RFC 9309 has it: one that is not there allows everything, and one that fails allows nothing."""
    has_failed = finding.verdict in (Verdict.UNREACHABLE, Verdict.UNKNOWN) or finding.reason == "rate_limited"
    return UNREADABLE if has_failed else _NO_RULES


def resume(visit: Visit) -> Outcome:
    known, origin = visit.job.robots, visit.location.origin
    # The task remembers the answer, since the next visit may be another worker's, or find this cache emptied.
    visit.task.cleared_by_robots = visit.url
    return _apply(visit, known.get(origin) or known.setdefault(origin, _parse(visit, visit.fact))) or Retry()


def _parse(visit: Visit, text: str) -> Robots:
    return Robots(text, visit.host_settings.user_agent)


def _apply(visit: Visit, robots: Robots) -> Done | None:
    task = visit.task
    assert task.crawl_path is not None
    if task.crawl_path.depth == 0 and visit.options.sitemaps:
        task.sitemaps = robots.sitemaps
    if robots.is_unreadable:
        return _without_rules(visit, task.crawl_path)
    if visit.options.robots and not robots.allows(visit.url):
        return visit.done("robots", "robots.txt disallows it. On your own site, --no-robots overrides that.")
    return None


def _without_rules(visit: Visit, crawl_path: CrawlPath) -> Done | None:
    """robots.txt is unreadable. The start page, and links to the site's other hosts or by its other scheme,
    which may be dead, are still checked."""
    location, notices = visit.location, visit.settlement.notices
    unread = f"robots.txt of {location.authority} could not be read"
    if crawl_path.depth == 0:
        if not visit.options.robots:
            notices[f"robots {location.origin}"] = f"{unread}, so its sitemaps are not known."
        return None
    by_other_scheme = visit.job.robots.get(
        f"{'http' if location.scheme == 'https' else 'https'}://{location.authority}"
    )
    if location.authority != crawl_path.scope.partition("/")[0] or (
        by_other_scheme and not by_other_scheme.is_unreadable
    ):
        visit.task.crawl_path = None
        return None
    notices[f"robots {location.origin}"] = (
        f"{unread}, so the site was not crawled beyond its start page. On your own site, --no-robots overrides that."
    )
    visit.settlement.incomplete = True
    return visit.done("robots", "robots.txt could not be read, and so nothing may be crawled.")
