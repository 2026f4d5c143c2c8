"""The verdict on a link whose server answered with success: is the page really there?"""

import msgspec

from linkcheck.core import urls
from linkcheck.core.documents import fragments
from linkcheck.core.model.findings import Notice
from linkcheck.core.model.reply import REDIRECT_STATUSES, Reply
from linkcheck.core.model.task import Kind, Sketch
from linkcheck.core.urls import redirects
from linkcheck.core.verdicts import probes, soft404, statuses
from linkcheck.core.verdicts.examination import Examination, Question, examine
from linkcheck.crawl import following
from linkcheck.crawl.middlewares.redirect import follow
from linkcheck.crawl.middlewares.retry import start_again_by_get
from linkcheck.crawl.visit import Visit
from linkcheck.store.messages import to_json

_sketch_decoder = msgspec.json.Decoder(Sketch)


def judge(visit: Visit, reply: Reply) -> None:
    options = visit.options
    question = Question(
        urls.without_userinfo(visit.target),
        urls.without_userinfo(visit.url),
        options,
        finds_soft_404s=options.soft_404 if visit.rule.soft_404 is None else visit.rule.soft_404,
        wants_links=following.takes_links(visit),
        wants_anchors=options.fragments and (visit.job.spec.crawls or bool(visit.listed_fragments)),
    )
    seen = examine(question, reply)
    if seen.onward:
        follow(visit, reply, seen.onward)
        return
    if visit.uses_head and (reply.status in REDIRECT_STATUSES or soft404.sends_home(visit.target, visit.url)):
        start_again_by_get(visit)
        visit.go_on()
        return
    if reply.status in REDIRECT_STATUSES and not reply.flaw:
        visit.conclude("bad_redirect", f"{statuses.describe(reply.status)} names no place to go.", reply.status)
        return
    if seen.reason:
        visit.conclude(seen.reason, f"{seen.evidence}.", reply.status)
        return
    _warn(visit, reply, seen)
    if seen.anchors is not None:
        _take_anchors(visit, seen.anchors)
    _conclude_ok(visit, reply.status)
    assert visit.finding is not None
    visit.finding.page = seen.facts
    links = seen.links if seen.links is not None else following.links_on(visit, reply)
    if seen.suspicion:
        visit.task.links = links or []
        _await_probe(visit, seen)
    elif links is not None:
        following.follow_links(visit, links, is_style_sheet=seen.links is None)


def _warn(visit: Visit, reply: Reply, seen: Examination) -> None:
    if visit.task.hops:
        for notice in redirects.warnings(visit.task.hops, urls.without_userinfo(visit.url)):
            visit.warn(notice)
        if soft404.sends_home(visit.target, visit.url):
            visit.warn(Notice("redirected_to_home", "It redirects to the home page, so the page may be gone."))
    if reply.flaw:
        visit.warn(Notice("malformed_reply", f"{reply.flaw}."))
    if reply.truncated and (visit.job.spec.crawls or visit.listed_fragments):
        visit.warn(Notice("page_truncated", f"Only its first {len(reply.body):,} bytes were read."))
    if seen.is_script_only:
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


def _await_probe(visit: Visit, seen: Examination) -> None:
    task, suspicion = visit.task, seen.suspicion
    task.draft, task.suspicion = visit.finding, suspicion
    task.sketch = seen.sketch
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
