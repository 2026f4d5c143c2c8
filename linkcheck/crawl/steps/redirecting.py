"""Taking a task on to where a reply sends it."""

from functools import partial

from linkcheck.core.model.findings import Finding
from linkcheck.core.model.outcome import Done, Redirect, Retry
from linkcheck.core.model.reply import Reply
from linkcheck.core.urls import redirects, screening
from linkcheck.crawl.steps import admission
from linkcheck.crawl.visit import Visit


def follow(visit: Visit, reply: Reply, location: str) -> Redirect | Retry | Done:
    outcome = redirects.follow(visit.task, visit.url, reply, location, partial(_screen, visit), visit.now())
    if isinstance(outcome, Done) and visit.uses_head:
        visit.task.start_again_by_get()
        return Retry()
    return outcome


def _screen(visit: Visit, url: str) -> Finding | None:
    if finding := screening.screen(url, visit.job.spec.ignore):
        return finding
    # The user has asked for a listed URL, wherever it leads, but not for their credentials to act.
    was_found = (visit.task.trail is not None and visit.task.trail.depth > 0) or visit.errand is not None
    return admission.action(visit, url) if was_found or admission.is_signed_in(visit, url) else None
