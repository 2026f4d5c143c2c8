"""The verdict on a link whose server answered with success: is the page really there?"""

import msgspec

from linkcheck.core import urls
from linkcheck.core.documents import fragments
from linkcheck.core.documents.page import Page
from linkcheck.core.model.findings import Notice
from linkcheck.core.model.reply import PAGE_TYPES, REDIRECT_STATUSES, Reply
from linkcheck.core.model.task import Kind, Sketch
from linkcheck.core.urls import redirects
from linkcheck.core.verdicts import content, parking, probes, sign_in, soft404, statuses
from linkcheck.core.verdicts.content import Content
from linkcheck.crawl import following
from linkcheck.crawl.middlewares.redirect import follow
from linkcheck.crawl.middlewares.retry import start_again_by_get
from linkcheck.crawl.visit import Visit
from linkcheck.store.messages import to_json

_sketch_decoder = msgspec.json.Decoder(Sketch)


def parse(visit: Visit, reply: Reply) -> Page | None:
    media_type = reply.media_type
    if not reply.body or media_type not in PAGE_TYPES or not (media_type or b"<" in reply.body[:200]):
        return None
    return Page(visit.url, reply.body, reply.headers.get("content-type", ""))


def judge(visit: Visit, reply: Reply) -> None:
    page = parse(visit, reply)
    if page and (onward := page.immediate_refresh()):
        follow(visit, reply, onward)
        return
    if visit.uses_head and (reply.status in REDIRECT_STATUSES or soft404.sends_home(visit.target, visit.url)):
        start_again_by_get(visit)
        visit.go_on()
        return
    if reply.status in REDIRECT_STATUSES and not reply.flaw:
        visit.conclude("bad_redirect", f"{statuses.describe(reply.status)} names no place to go.", reply.status)
        return
    wants_anchors = visit.options.fragments and (visit.job.spec.crawls or visit.listed_fragments)
    anchors = page.anchors() if page and wants_anchors else None
    links = following.links_on(visit, reply, page)
    seen = content.read(page) if page else None
    reason, evidence = _is_something_else(visit, page, seen)
    if reason and reason != "suspect":
        visit.conclude(reason, f"{evidence}.", reply.status)
        return
    _warn(visit, reply, seen)
    if anchors is not None and seen and not (seen.is_script_only or reply.truncated or reply.flaw):
        _take_anchors(visit, anchors)
    _conclude_ok(visit, reply.status)
    if reason:
        visit.task.links = links or []
        _await_probe(visit, reply, seen, evidence)
    elif links is not None:
        following.follow_links(visit, links, is_style_sheet=page is None)


def _is_something_else(visit: Visit, page: Page | None, seen: Content | None) -> tuple[str, str]:
    """The reason and evidence where the answer is not the page that was asked for; or "suspect", or nothing."""
    target, url = urls.without_userinfo(visit.target), urls.without_userinfo(visit.url)
    if url != target and sign_in.is_demanded(target, url, seen):
        return "login_required", f"It redirects to the sign-in page {url.partition('?')[0]}"
    if not (visit.options.soft_404 if visit.rule.soft_404 is None else visit.rule.soft_404):
        return "", ""
    if url != target and (parked := parking.by_redirect(target, url)):
        return "parked", parked
    if page is None or seen is None:
        return "", ""
    if parked := parking.by_content(url, page.source, seen):
        return "parked", parked
    opinion = soft404.weigh(target, url, seen, visit.options.not_found_phrase)
    return ("soft_404", opinion.gone) if opinion.gone else ("suspect" if opinion.suspicion else "", opinion.suspicion)


def _warn(visit: Visit, reply: Reply, seen: Content | None) -> None:
    if visit.task.hops:
        for notice in redirects.warnings(visit.task.hops, urls.without_userinfo(visit.url)):
            visit.warn(notice)
        if soft404.sends_home(visit.target, visit.url):
            visit.warn(Notice("redirected_to_home", "It redirects to the home page, so the page may be gone."))
    if reply.flaw:
        visit.warn(Notice("malformed_reply", f"{reply.flaw}."))
    if reply.truncated and (visit.job.spec.crawls or visit.listed_fragments):
        visit.warn(Notice("page_truncated", f"Only its first {len(reply.body):,} bytes were read."))
    if seen and seen.is_script_only:
        visit.warn(Notice("script_only", "The page is built by scripts, so its content could not be seen."))


def _take_anchors(visit: Visit, anchors: list[str]) -> None:
    if visit.job.spec.crawls:
        visit.settlement.anchors[visit.target] = to_json(anchors)
    known = set(anchors) if visit.spellings else set()
    for name in visit.listed_fragments.values():
        if not fragments.is_found(name, known):
            visit.task.missing_fragments[name] = fragments.nearest(name, known)


def _conclude_ok(visit: Visit, status: int) -> None:
    hops = visit.task.hops
    if not hops:
        visit.conclude("ok", "", status)
        return
    after = "1 redirect" if len(hops) == 1 else f"{len(hops)} redirects"
    finding = visit.conclude("redirected", f"{statuses.describe(status)} after {after}.", status)
    finding.suggestion = redirects.replacement(hops, finding.final_url or "")


def _await_probe(visit: Visit, reply: Reply, seen: Content | None, suspicion: str) -> None:
    task = visit.task
    task.draft, task.suspicion = visit.finding, suspicion
    task.sketch = probes.sketch(visit.target, visit.url, reply.status, seen)
    folder, url = probes.sibling(visit.target, visit.job.uid)
    visit.note(f"{suspicion}; comparing with the made-up URL {url}")
    visit.await_fact(Kind.PROBE, folder, url)


def resume(visit: Visit) -> None:
    """Judges a suspect page by what its probe found."""
    task, probe = visit.task, _sketch_decoder.decode(visit.fact)
    assert task.draft is not None and task.sketch is not None
    likeness = probes.likeness(task.sketch, probe)
    visit.note(f"The probe got status {probe.status} at {probe.url}" if probe.status else "The probe proved nothing")
    if likeness:
        task.warnings = []
        visit.conclude("soft_404", f"{task.suspicion}, and {likeness}.", task.draft.status_code)
        return
    visit.finding = task.draft
    if following.takes_links(visit):
        following.follow_links(visit, task.links, is_style_sheet=False)
