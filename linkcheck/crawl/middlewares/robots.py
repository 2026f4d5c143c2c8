"""Obeys robots.txt on the site that is crawled. Links that are only checked are not crawling."""

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.model.task import Kind
from linkcheck.core.urls import scope
from linkcheck.core.urls.robots import Robots
from linkcheck.crawl.visit import Visit


class RobotsMiddleware:
    def process_request(self, request: Request) -> Request | Response | None:
        visit = Visit.of(request)
        if not _needs_robots(visit):
            return None
        origin, known = visit.location.origin, visit.job.robots
        robots = known.get(origin)
        has_waited = visit.task.awaiting is Kind.ROBOTS
        if has_waited:
            robots, visit.task.awaiting = robots or known.put(origin, Robots(visit.fact)), None
        if robots is None:
            visit.await_fact(Kind.ROBOTS, origin, f"{origin}/robots.txt")
            return request
        if visit.options.robots and not robots.allows(visit.url):
            visit.conclude("robots", "robots.txt disallows it. On your own site, --no-robots overrides that.")
            return visit.response(request)
        if has_waited:
            visit.go_on()
            return request
        return None


def _needs_robots(visit: Visit) -> bool:
    trail, options = visit.task.trail, visit.options
    if trail is None or visit.task.kind is not Kind.LINK:
        return False
    if trail.depth == 0:
        return visit.job.spec.audit and (options.robots or options.sitemaps)
    goes_deeper = visit.job.spec.audit or (options.depth or 0) > 1
    return options.robots and goes_deeper and scope.is_same_site(visit.job.scopes(trail), visit.url, options.subdomains)
