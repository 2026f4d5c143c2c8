"""Taking a task on to where a reply sends it."""

from functools import partial

from linkcheck.core import urls
from linkcheck.core.crawling import redirects, screening, shapes
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.outcome import Done, Redirect, Retry
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.links import admission


def follow(visit: Visit, reply: Reply, location: str) -> Redirect | Retry | Done:
    outcome = redirects.follow(visit.task, visit.url, reply, location, partial(_screen, visit), visit.now())
    if isinstance(outcome, Redirect) and visit.is_signed_in and _is_a_neighbour(visit, outcome.url):
        visit.task.cookies = []  # the site may have renewed the session, and cookies ignore scheme and port
    if isinstance(outcome, Done) and visit.uses_head:
        visit.task.start_again_by_get()
        return Retry()
    return outcome


def _is_a_neighbour(visit: Visit, url: str) -> bool:
    """On the same domain, so that it could get the same cookies, but without credentials of its own."""
    onward = urls.Location(url)
    is_same_domain = urls.registrable_domain(onward.host) == urls.registrable_domain(visit.location.host)
    return is_same_domain and not admission.is_signed_in(visit, url)


def _screen(visit: Visit, url: str) -> Finding | None:
    if finding := screening.screen(url, visit.job.spec.ignore):
        return finding
    # The user has asked for a listed URL, wherever it leads, but not for their credentials to act.
    was_found = (visit.task.crawl_path is not None and visit.task.crawl_path.depth > 0) or visit.errand is not None
    if not (was_found or admission.is_signed_in(visit, url)):
        return None
    is_a_click = was_found and visit.errand is None and visit.task.kind is Kind.LINK and not visit.task.expects
    return admission.action(visit, url) or admission.doubt(
        visit, url, shapes.of_any_kind if is_a_click else shapes.of_an_action
    )
