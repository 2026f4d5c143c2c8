"""Examining a successful reply: is it the page that was asked for, and what does it hold?"""

import re
from dataclasses import dataclass

from linkcheck.core.documents import links
from linkcheck.core.documents.page import Page
from linkcheck.core.model.findings import Link, PageFacts
from linkcheck.core.model.reply import PAGE_TYPES, Reply
from linkcheck.core.model.task import Sketch
from linkcheck.core.options.declarations import Options
from linkcheck.core.text import excerpt
from linkcheck.core.verdicts import known_sites, parking, probes, reading, shells, sign_in, skimming, soft404, walls
from linkcheck.core.verdicts.content import Content

# Browsers run a script and show an image whatever its Content-Type, so only the body tells that it is a page.
_STARTS_AS_A_PAGE = re.compile(
    rb"(?:\xef\xbb\xbf|\s|<\?xml[^>]*+>|<!--.*?-->)*+<(?:!doctype html|html|head|body|title|meta|h1|div|main)[\s>]",
    re.I | re.S,
)


@dataclass(slots=True)
class Question:
    """What is to be found out about a reply."""

    target: str  # the link, without any password
    url: str  # where its redirects ended, likewise
    options: Options
    finds_soft_404s: bool = True
    wants_links: bool = False
    wants_anchors: bool = False
    wants_title: bool = False
    expects: str = ""  # the resource type that the first link to it expects: see `Link.expects`


@dataclass(slots=True)
class Examination:
    """At most one of `onward`, `reason` and `suspicion` is set. With none, the link works."""

    onward: str = ""  # the target of an immediate meta refresh
    reason: str = ""  # why it is not the page that was asked for
    suspicion: str = ""  # why only a probe can tell
    evidence: str = ""  # explains `reason` to the user
    sketch: Sketch | None = None  # with `suspicion`, to compare with the probe's
    is_script_only: bool = False
    links: list[Link] | None = None  # None where they were not wanted, or it is no HTML
    anchors: list[str] | None = None  # likewise, and where they can't be known
    facts: PageFacts | None = None  # where links or the title were wanted


def examine(question: Question, reply: Reply) -> Examination:
    if verdict := _judge_without_reading(question, reply):
        return verdict
    if not _is_page(reply) and not (question.expects and _STARTS_AS_A_PAGE.match(reply.body, 0, 4096)):
        return _judge_redirects(question, None) or Examination()
    is_needed_whole = question.wants_links or question.wants_anchors or question.wants_title
    if not is_needed_whole and (verdict := _judge_by_opening(question, reply)):
        return verdict
    page = _parse(question.url, reply.body, reply, located=question.wants_links)
    if onward := page.immediate_refresh():
        return Examination(onward=onward)
    anchors = page.anchors() if question.wants_anchors else None
    found = links.from_page(page) if question.wants_links else None
    reader = reading.Reader(page)
    seen = reader.content
    is_alive = _plainly_works(question, reader)
    examination = Examination() if is_alive else _judge_closely(question, reply, page, reader.read_all())
    if examination.reason:
        return examination
    examination.links = found
    if anchors is not None and not (examination.is_script_only or reply.truncated or reply.flaw):
        is_for_scripts = known_sites.scripts_read_fragments(question.url, reply, question.options.known_sites)
        examination.anchors = None if is_for_scripts else anchors
    if question.wants_links or question.wants_title:
        examination.facts = PageFacts(reply.media_type, seen.title, seen.canonical, seen.noindex)
    return examination


def examine_probe(target: str, url: str, reply: Reply) -> Examination:
    """Examines the reply to a probe (a made-up URL). Either `onward` or `sketch` is set."""
    page = _parse(url, reply.body, reply) if _is_page(reply) else None
    if page and (onward := page.immediate_refresh()):
        return Examination(onward=onward)
    seen = reading.read(page) if page else None
    if seen and walls.by_wording(target, seen, refusals_too=True):
        return Examination(sketch=Sketch())
    return Examination(sketch=probes.sketch(target, url, reply.status, seen))


def _is_page(reply: Reply) -> bool:
    media_type = reply.media_type
    return bool(reply.body) and media_type in PAGE_TYPES and bool(media_type or b"<" in reply.body[:200])


def _parse(url: str, body: bytes, reply: Reply, located: bool = False) -> Page:
    return Page(url, body, reply.headers.get("content-type", ""), located=located)


def _judge_without_reading(question: Question, reply: Reply) -> Examination | None:
    if not question.finds_soft_404s:
        return None
    site = known_sites.match(question.url, reply, question.options.known_sites)
    if site and site.means in ("gone", "parked"):
        reason = "parked" if site.means == "parked" else "soft_404"
        return Examination(reason=reason, evidence=known_sites.evidence(site))
    if question.url != question.target and (parked := parking.by_redirect(question.target, question.url)):
        return Examination(reason="parked", evidence=parked)
    return None


def _judge_by_opening(question: Question, reply: Reply) -> Examination | None:
    if not (start := skimming.excerpt(reply.body)):
        return None
    page = _parse(question.url, start, reply)
    if onward := page.immediate_refresh():
        return Examination(onward=onward)
    return Examination() if _plainly_works(question, reading.Reader(page)) else None


def _plainly_works(question: Question, reader: reading.Reader) -> bool:
    target, url, skimmed = question.target, question.url, reader.content
    return (
        not (question.expects or question.options.not_found_phrase)
        and skimming.is_plainly_alive(url, reader, is_redirected=url != target)
        and not _judge_redirects(question, skimmed)
        and soft404.by_address(target, url, skimmed) == soft404.Opinion()
    )


def _judge_redirects(question: Question, seen: Content | None) -> Examination | None:
    target, url = question.target, question.url
    if url == target:
        return None
    page = url.partition("?")[0]
    if seen and walls.asks_for_consent(target, url, seen):
        return Examination(reason="consent_wall", evidence=f"It redirects to the consent page {page}")
    if sign_in.is_demanded(target, url, seen):
        return Examination(reason="login_required", evidence=f"It redirects to the sign-in page {page}")
    return None


def _judge_closely(question: Question, reply: Reply, page: Page, seen: Content) -> Examination:
    target, url = question.target, question.url
    if question.finds_soft_404s and (wall := walls.by_wording(target, seen, refusals_too=True)):
        return Examination(reason="bot_wall", evidence=f"{wall}, and little else")
    if verdict := _judge_redirects(question, seen):
        return verdict
    opinion = soft404.Opinion()
    if question.finds_soft_404s:
        if parked := parking.by_content(url, page.source, seen):
            return Examination(reason="parked", evidence=parked)
        opinion = soft404.weigh(target, url, seen, question.options.not_found_phrase)
    if question.expects and _STARTS_AS_A_PAGE.match(reply.body, 0, 4096):
        title = f" (“{excerpt(seen.title)}”)" if seen.title else ""
        evidence = f"It is loaded as {'an' if question.expects == 'image' else 'a'} {question.expects}, but is a page"
        return Examination(reason="wrong_type", evidence=evidence + title)
    if opinion.gone:
        return Examination(reason="soft_404", evidence=opinion.gone)
    is_shell = shells.is_shell(page, seen)
    # An app shell looks the same for every path, so a probe is useful only after a redirect.
    if opinion.suspicion and (url != target or not is_shell):
        sketch = probes.sketch(target, url, reply.status, seen)
        if sketch.shingles or sketch.redirected:
            return Examination(suspicion=opinion.suspicion, sketch=sketch, is_script_only=is_shell)
    return Examination(is_script_only=is_shell)
