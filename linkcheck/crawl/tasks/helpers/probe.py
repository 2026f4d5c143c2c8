"""A probe asks a site for a made-up URL, once for each folder. A suspect page that is like the answer is a soft 404."""

import msgspec

from linkcheck.core import urls
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.outcome import AwaitFact, Done, FactFound, Outcome, Render
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind, Sketch
from linkcheck.core.urls import routes
from linkcheck.core.verdicts import probes, rendering
from linkcheck.core.verdicts.examination import Examination, examine_probe
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.helpers.naming import fact_name, helper_for
from linkcheck.crawl.tasks.links import following, redirecting
from linkcheck.store.messages import to_json

_decoder = msgspec.json.Decoder(Sketch)


def ask(visit: Visit, seen: Examination, if_real: Finding, is_rendered: bool) -> Outcome:
    task = visit.task
    task.draft, task.suspicion, task.sketch, task.links = if_real, seen.suspicion, seen.sketch, seen.links or []
    folder, url = probes.sibling(routes.as_path(visit.target), visit.job.uid)
    if is_rendered:
        folder, url = f"rendered:{folder}", routes.beside(visit.target, url)
    visit.note(f"{seen.suspicion}; comparing with the made-up URL {url}")
    if known := visit.job.probes.get(fact_name(Kind.PROBE, folder)):
        return _compare(visit, known)
    helper = helper_for(visit, Kind.PROBE, folder)
    helper.needs_browser = is_rendered
    return AwaitFact(url, helper)


def read(visit: Visit, reply: Reply) -> Outcome:
    seen = examine_probe(visit.target, visit.url, reply)
    if seen.onward:
        return redirecting.follow(visit, reply, seen.onward)
    if visit.task.needs_browser and rendering.has_scripts(reply.body):
        return Render()
    return FactFound(_remember(visit, visit.task.fact, to_json(seen.sketch)))


def without_reply(visit: Visit, finding: Finding) -> str:
    """A true 404 or 410 shows that the site has no soft 404s in this folder. Any other failure shows nothing."""
    is_honest = finding.reason in ("not_found", "gone") and finding.status_code
    sketch = Sketch(finding.status_code or 0, urls.without_userinfo(visit.url)) if is_honest else Sketch()
    return _remember(visit, visit.task.fact, to_json(sketch))


def resume(visit: Visit) -> Done:
    return _compare(visit, _remember(visit, visit.lease.queue.removeprefix("~"), visit.fact))


def _remember(visit: Visit, name: str, fact: str) -> str:
    visit.job.probes[name] = fact
    return fact


def _compare(visit: Visit, fact: str) -> Done:
    task, probe = visit.task, _decoder.decode(fact)
    assert task.draft is not None and task.sketch is not None
    visit.note(f"The probe got status {probe.status} at {probe.url}" if probe.status else "The probe proved nothing")
    links, task.links = task.links, []
    if likeness := probes.likeness(task.sketch, probe):
        task.warnings = []
        return visit.done("soft_404", f"{task.suspicion}, and {likeness}.", task.draft.status_code)
    if following.takes_links(visit):
        following.follow_links(visit, links)
    return Done(task.draft)
