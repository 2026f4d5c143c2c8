"""A probe asks a site for a made-up URL. `core.verdicts.probes` says which, and what the answer means for a page."""

import msgspec

from linkcheck.core import urls
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.inquiry import Inquiry, Sketch, Stage
from linkcheck.core.model.outcome import AwaitFact, Done, FactFound, Outcome, Render, Retry
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.urls import routes
from linkcheck.core.verdicts import probes, rendering
from linkcheck.core.verdicts.examination import examine_probe, sketch
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.helpers.naming import fact_name, helper_for
from linkcheck.crawl.tasks.links import following, redirecting
from linkcheck.crawl.tasks.questions import question
from linkcheck.store.messages import to_json

_decoder = msgspec.json.Decoder(Sketch)
_REFUSALS = ("not_found", "gone", "client_error", "forbidden")  # storage services answer 403 for a missing file


def ask(visit: Visit, reply: Reply | None = None) -> Outcome:
    """Takes the task's inquiry, if any, as far as the known answers allow.

    Its `draft` and its `links` count only if the page proves real.
    """
    task, inquiry = visit.task, visit.task.inquiry
    assert task.draft is not None
    while inquiry and inquiry.places:
        url, subject = _next_probe(visit, inquiry)
        known = visit.job.probes.get(fact_name(Kind.PROBE, subject)) if _is_allowed(visit, url) else Sketch()
        if known is None:
            if reply and not inquiry.page:
                _keep(visit, inquiry, reply)
            helper = helper_for(visit, Kind.PROBE, subject)
            helper.needs_browser, helper.began_on_https = inquiry.is_rendered, task.has_been_on_https
            return AwaitFact(url, helper)
        if ending := _take_answer(visit, inquiry, known, reply):
            return ending
    if task.links is not None:
        following.follow_links(visit, task.links, task.traits)
    task.inquiry = task.links = task.traits = None
    return Render() if task.needs_browser else Done(task.draft)


def draw(inquiry: Inquiry, reply: Reply) -> None:
    inquiry.page = sketch(inquiry.places, inquiry.landed, reply)


def _keep(visit: Visit, inquiry: Inquiry, reply: Reply) -> None:
    """A sketch costs more than judging the page, and after a true 404 it is not needed. So the page waits in memory."""
    if inquiry.is_rendered or visit.task.draws_at_once or not visit.job.has_room_for(reply):
        draw(inquiry, reply)
    else:
        visit.job.waiting_pages[visit.target] = reply


def resume(visit: Visit) -> Outcome:
    task, reply = visit.task, visit.job.waiting_pages.pop(visit.target, None)
    if task.inquiry is None:  # formats 1 and 2 kept a sketch of another kind
        return _fetch_again(task)
    known = visit.job.probes[visit.lease.queue.removeprefix("~")] = _decoder.decode(visit.fact)
    return _take_answer(visit, task.inquiry, known, reply) or ask(visit, reply)


def _fetch_again(task: Task) -> Retry:
    task.draft = task.inquiry = task.links = task.traits = None
    task.draws_at_once = True
    return Retry()


def _next_probe(visit: Visit, inquiry: Inquiry) -> tuple[str, str]:
    """The URL to ask for, and the subject of its fact."""
    link, crawl_path = inquiry.places[0], visit.task.crawl_path
    # Many pages ignore their query, so an id there is made up only for a page that looks missing.
    url = probes.made_up_url(
        link, visit.job.uid, inquiry.stage is Stage.ROOT, inquiry.is_certain and not inquiry.is_shell
    )
    url = routes.beside(visit.target, url) if inquiry.is_rendered else url
    own = _subject(url, inquiry.is_rendered)
    sections = sections_of(visit, link)
    if inquiry.stage is Stage.BESIDE and not (inquiry.is_rendered or "?" in url) and _is_allowed(visit, url):
        sections.offer(link, url)
    if inquiry.stage is not Stage.SHARED or fact_name(Kind.PROBE, own) in visit.job.probes:
        return url, own
    subject = sections.subject(link, is_audited=crawl_path is not None and visit.job.is_own(crawl_path, link))
    return sections.offered if subject == sections.offered else url, _subject(subject, inquiry.is_rendered)


def _is_allowed(visit: Visit, url: str) -> bool:
    robots = visit.job.robots.get(urls.Location(url).origin) if visit.options.robots else None
    return not visit.job.spec.ignore.url_reason(url) and (robots is None or robots.allows(url))


def _subject(url: str, is_rendered: bool) -> str:
    return f"rendered:{url}" if is_rendered else url


def sections_of(visit: Visit, url: str) -> probes.Sections:
    return visit.job.sections.setdefault(urls.Location(url).origin, probes.Sections())


def _take_answer(visit: Visit, inquiry: Inquiry, answer: Sketch, reply: Reply | None) -> Done | Render | Retry | None:
    task = visit.task
    assert task.draft is not None
    if answer.is_success and not inquiry.page:
        if reply is None:  # another worker has fetched it, or it has waited too long
            return _fetch_again(task)
        draw(inquiry, reply)
    outcome = f"gets status {answer.status} at {answer.url}" if answer.status else "proves nothing"
    visit.note(f"{inquiry.suspicion or 'The title does not name the link'}; a made-up URL {outcome}")
    if (verdict := probes.advance(inquiry, answer)) is None:
        return None
    reason, evidence = verdict
    task.warnings = [notice for notice in task.draft.warnings if notice.code == "render_failed"]
    if reason == "needs_browser" and not visit.options.renders:
        evidence += ". --render auto opens it in a browser"
    elif (reason == "needs_browser" or task.needs_browser) and not (inquiry.is_rendered or task.warnings):
        task.links, task.warnings = None, list(task.draft.warnings)
        return Render()
    return visit.done(reason, f"{evidence}.", task.draft.status_code)


def read(visit: Visit, reply: Reply) -> Outcome:
    seen = examine_probe(question(visit), reply)
    if isinstance(seen, str):
        return redirecting.follow(visit, reply, seen)
    if visit.task.needs_browser and rendering.has_scripts(reply.body):
        return Render()
    return FactFound(remember(visit, seen))


def without_reply(visit: Visit, finding: Finding) -> str:
    """A refusal shows that the site tells this path from those that it has. Any other failure shows nothing."""
    is_refused = finding.reason in _REFUSALS and finding.status_code
    answer = Sketch(finding.status_code or 0, urls.without_userinfo(visit.url)) if is_refused else Sketch()
    return remember(visit, answer)


def remember(visit: Visit, answer: Sketch) -> str:
    """Returns the fact. A shared probe is also stored under its URL, for the links of its own folder."""
    fact = visit.task.fact
    own_name = fact_name(Kind.PROBE, _subject(visit.target, fact.startswith(fact_name(Kind.PROBE, "rendered:"))))
    visit.job.probes[fact] = visit.job.probes[own_name] = answer
    visit.settlement.facts[own_name] = to_json(answer)
    return visit.settlement.facts[own_name]
