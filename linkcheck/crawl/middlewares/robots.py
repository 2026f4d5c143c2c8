"""Obeys robots.txt on the site that is crawled. It does not apply to links that are only checked."""

from scrapy import Request
from scrapy.http import Response

from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.middlewares.base import VisitMiddleware
from linkcheck.crawl.tasks.helpers import robots


class RobotsMiddleware(VisitMiddleware):
    def process_request(self, request: Request) -> Response | None:
        visit = Visit.of(request)
        return self.end_unsent(request, robots.ask(visit)) if _needs_robots(visit) else None


def _needs_robots(visit: Visit) -> bool:
    task, options = visit.task, visit.options
    if task.crawl_path is None or task.kind is not Kind.LINK or task.cleared_by_robots == visit.url:
        return False
    if task.crawl_path.depth == 0:
        return visit.job.spec.audit and (options.robots or options.sitemaps)
    goes_deeper = visit.job.spec.audit or (options.depth or 0) > 1
    return options.robots and goes_deeper and visit.job.is_own(task.crawl_path, visit.url)
