"""The verdict on a link whose server answered with success: is the page really there?"""

import asyncio

from linkcheck.core import urls
from linkcheck.core.crawling import redirects
from linkcheck.core.documents import embedding, fragments, registry
from linkcheck.core.model.findings import Finding, Notice
from linkcheck.core.model.history import NO_MEMORY
from linkcheck.core.model.outcome import Outcome, Render, Retry
from linkcheck.core.model.reply import PAGE_TYPES, REDIRECT_STATUSES, Reply
from linkcheck.core.model.status_names import describe
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.text import counted
from linkcheck.core.urls import routes, sameness
from linkcheck.core.verdicts import recognition, rendering, soft404
from linkcheck.core.verdicts.examination import Examination, Question, examine
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.helpers import probe
from linkcheck.crawl.tasks.links import following, redirecting
from linkcheck.crawl.tasks.questions import question
from linkcheck.store.messages import to_json

_LONGEST_READING = 40.0  # seconds for one document


async def judge(visit: Visit, reply: Reply) -> Outcome:
    if visit.uses_head and _needs_reading(visit, reply):
        visit.task.start_again_by_get()
        return Retry()
    seen = examine(asked := question(visit), reply)
    if seen.onward:
        return (redirecting.follow_stub if seen.is_stub else redirecting.follow)(visit, reply, seen.onward)
    if reply.status in REDIRECT_STATUSES:
        return visit.done("bad_redirect", f"{describe(reply.status)} names no place to go.", reply.status)
    visit.task.needs_browser = visit.options.renders and not seen.reason and rendering.has_scripts(reply.body)
    if routes.is_routed(visit.target):
        seen.anchors = None  # a #/route is another page than the HTML that was served, with other anchors
    if seen.links is None and visit.task.crawl_path and not (seen.reason or seen.inquiry):
        await _follow_document(visit, reply)
    return conclude(visit, asked, reply, seen)


def _needs_reading(visit: Visit, reply: Reply) -> bool:
    """Whether a success of HEAD leaves too much in doubt."""
    target, url = visit.target, visit.url
    may_be_spam = visit.memory.is_taken_over or (
        url != target and not sameness.is_same_owner(urls.Location(target), visit.location)
    )
    return (
        reply.status in REDIRECT_STATUSES
        or soft404.sends_home(target, url)
        or (may_be_spam and reply.media_type in PAGE_TYPES)
    )


def conclude(visit: Visit, asked: Question, reply: Reply, seen: Examination, is_rendered: bool = False) -> Outcome:
    """From what was seen in a page: its verdict, or first a probe or a rendering."""
    is_filed = visit.is_filed_with_its_login
    known = recognition.recognise(asked, reply, seen, visit.memory if is_filed else NO_MEMORY, visit.now())
    if known.taken_over:
        seen.reason, seen.evidence = "taken_over", known.taken_over
    if seen.reason:
        return visit.done(seen.reason, f"{seen.evidence}.", reply.status)
    _warn(visit, reply, seen, known.changed)
    if seen.anchors is not None:
        _take_anchors(visit, seen.anchors)
    if visit.task.needs_browser and not _needs_rendering(visit, reply, seen):
        visit.task.needs_browser = False
        _prepare_rendering_for_anchors(visit, seen)
    task = visit.task
    if seen.links:
        seen.links = embedding.as_loaded(seen.links, visit.url, reply)
        here = f"{visit.location.origin}/"
        loads_from_others = any(link.expects and not link.url.startswith(here) for link in seen.links)
        task.hides_referrer = loads_from_others and embedding.hides_referrer(reply)
    task.draft, task.inquiry = _ok_finding(visit, reply, seen), seen.inquiry
    task.links, task.traits, task.fingerprint = seen.links, seen.traits, known.fingerprint if is_filed else None
    if seen.inquiry:
        seen.inquiry.is_rendered = is_rendered
    # The HTML of a shell or a route says nothing of this page, so it is judged only if the browser fails.
    if task.needs_browser and (seen.links is None or seen.is_script_only or routes.is_routed(visit.target)):
        if seen.inquiry:
            probe.draw(seen.inquiry, reply)
        return Render()
    if seen.inquiry:
        probe.sections_of(visit, visit.url).note_link(visit.lease.others_waiting)
    return probe.ask(visit, reply)


def _needs_rendering(visit: Visit, reply: Reply, seen: Examination) -> bool:
    task = visit.task
    if reply.media_type not in PAGE_TYPES or task.expects:
        return False
    if visit.options.render == "always" and (task.crawl_path is None or visit.job.is_own(task.crawl_path, visit.url)):
        return True
    return (
        seen.is_script_only
        or routes.is_routed(visit.target)
        or bool(task.missing_fragments)
        or rendering.is_a_stub(reply.body)
    )


def _prepare_rendering_for_anchors(visit: Visit, seen: Examination) -> None:
    """Stores a task that would render this page. The final step runs it if a link needs an anchor that the HTML
    lacks."""
    if seen.anchors is not None and visit.job.spec.crawls:
        task = visit.task
        helper = Task(
            Kind.ANCHORS,
            f"anchors:{visit.target}",
            private=task.private,
            url=task.url,
            tls=task.tls,
            issuer=task.issuer,
        )
        visit.settlement.scripted[visit.target] = to_json(helper)


async def _follow_document(visit: Visit, reply: Reply) -> None:
    """Takes the links of a document that is not HTML, such as a style sheet or a PDF."""
    reader = registry.for_reply(reply.media_type, visit.url, visit.task.expects)
    is_page_part = reader in (registry.CSS, registry.MANIFEST)
    if reader is None or reader is registry.HTML or not following.takes_links(visit, is_page_part):
        return
    source = (reader, urls.without_userinfo(visit.url), reply.body, reply.headers.get("content-type", ""))
    try:
        # On the event loop, a slow reader would keep the worker from renewing its leases.
        reading = asyncio.to_thread(registry.read_safely, *source) if reader.is_heavy else None
        document = await asyncio.wait_for(reading, _LONGEST_READING) if reading else registry.read_safely(*source)
    except (registry.UnreadableError, TimeoutError) as error:
        visit.task.warn(Notice("unreadable_document", str(error) or "Reading its links takes too long."))
    else:
        following.follow_links(visit, document.links, is_page_part=is_page_part)


def _warn(visit: Visit, reply: Reply, seen: Examination, change: str) -> None:
    task = visit.task
    # Of a page that is rendered, only what the browser shows counts.
    task.warnings = [notice for notice in task.warnings if notice.code != "content_changed"]
    if change:
        task.warn(Notice("content_changed", f"{change}."))
    if task.hops:
        for notice in redirects.warnings(task.hops, urls.without_userinfo(visit.url)):
            task.warn(notice)
        if soft404.sends_home(visit.target, visit.url):
            task.warn(Notice("redirected_to_home", "It redirects to the home page, so the page may be gone."))
    if reply.flaw:
        task.warn(Notice("malformed_reply", f"{reply.flaw}."))
    if reply.truncated and (visit.job.spec.crawls or visit.listed_fragments):
        task.warn(Notice("page_truncated", f"Only its first {len(reply.body):,} bytes were read."))
    if seen.is_script_only:
        task.warn(Notice("script_only", "The page is built by scripts, so its content could not be seen."))


def _take_anchors(visit: Visit, anchors: list[str]) -> None:
    if visit.job.spec.crawls:
        visit.settlement.anchors[visit.target] = to_json(anchors)
    known = fragments.AnchorSet(anchors if visit.spellings else ())
    for name in visit.listed_fragments.values():
        if not fragments.is_found(name, known):
            visit.task.missing_fragments[name] = known.nearest(name)


def _ok_finding(visit: Visit, reply: Reply, seen: Examination) -> Finding:
    hops, status = visit.task.hops, reply.status
    if hops:
        finding = visit.done(
            "redirected", f"{describe(status)} after {counted(len(hops), 'redirect')}.", status
        ).finding
        finding.suggestion = redirects.replacement(hops, finding.final_url or "")
    else:
        finding = visit.done("ok", "", status).finding
    finding.page = seen.facts
    return finding
