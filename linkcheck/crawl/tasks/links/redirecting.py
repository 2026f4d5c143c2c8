"""Follows one redirect, unless it leads to a URL that must not be fetched."""

from functools import partial

from linkcheck.core import urls
from linkcheck.core.crawling import redirects, screening, shapes
from linkcheck.core.documents import embedding
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.outcome import Done, Redirect, Retry
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.links import admission


def follow(visit: Visit, reply: Reply, location: str) -> Redirect | Retry | Done:
    outcome = redirects.follow(visit.task, visit.url, reply, location, partial(_screen, visit), visit.now())
    if isinstance(outcome, Redirect) and visit.is_signed_in and _is_a_neighbour(visit, outcome.url):
        visit.task.cookies = []  # they may hold a renewed session, and would be sent to any scheme and port
    if isinstance(outcome, Done) and visit.uses_head:
        visit.task.start_again_by_get()
        return Retry()
    return outcome


def follow_stub(visit: Visit, reply: Reply, location: str) -> Redirect | Retry | Done:
    outcome = follow(visit, reply, location)
    visit.task.visited = []  # coming back is no loop: a page may reload itself by way of a redirect
    visit.task.referrer = "" if embedding.hides_referrer(reply) else visit.location.origin
    return outcome


def _is_a_neighbour(visit: Visit, url: str) -> bool:
    """Whether the URL has no credentials of its own, but is on the same domain and so could get the same cookies."""
    onward = urls.Location(url)
    is_same_domain = urls.registrable_domain(onward.host) == urls.registrable_domain(visit.location.host)
    return is_same_domain and not admission.is_signed_in(visit, url)


def _screen(visit: Visit, url: str) -> Finding | None:
    if finding := screening.screen(url, visit.job.spec.ignore):
        return finding
    # A URL from the user's own list is followed wherever it leads, unless credentials would be sent there.
    was_found = (
        visit.task.crawl_path is not None and visit.task.crawl_path.depth > 0
    ) or visit.side_request is not None
    if not (was_found or admission.is_signed_in(visit, url)):
        return None
    is_a_click = was_found and visit.side_request is None and visit.task.kind is Kind.LINK and not visit.task.expects
    return admission.action(visit, url) or admission.doubt(
        visit, url, shapes.of_any_kind if is_a_click else shapes.of_an_action
    )
