"""Examining a successful reply: is it the page that was asked for, and what does it hold?"""

import re
from dataclasses import dataclass

from linkcheck.core.documents import gist, links
from linkcheck.core.documents.page import Page
from linkcheck.core.model.findings import Link, PageFacts
from linkcheck.core.model.inquiry import Inquiry, Sketch
from linkcheck.core.model.reply import PAGE_TYPES, Reply
from linkcheck.core.model.task import Traits
from linkcheck.core.options.declarations import Options
from linkcheck.core.text import excerpt
from linkcheck.core.urls import Location
from linkcheck.core.verdicts import (
    absence,
    any_path,
    known_sites,
    onward,
    parking,
    reading,
    shells,
    sign_in,
    sketches,
    skimming,
    soft404,
    unwritten,
    walls,
)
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
    follows_stubs: bool = True  # only one in a chain, since the pages of a slide show refresh in a circle
    leads_to_fragment: bool = False  # a redirect has chosen a place within the page for this link


@dataclass(slots=True)
class Examination:
    """At most one of `onward`, `reason` and `inquiry` is set. With none, the link works."""

    onward: str = ""  # where a refresh or a whole-page frame leads
    is_stub: bool = False  # with `onward`: the page is shown too, for a while or as the frame around it
    reason: str = ""  # why it is not the page that was asked for
    evidence: str = ""  # explains `reason` to the user
    inquiry: Inquiry | None = None  # what only the site can tell
    is_script_only: bool = False
    links: list[Link] | None = None  # None where they were not wanted, or it is no HTML
    traits: Traits | None = None  # likewise
    anchors: list[str] | None = None  # likewise, and where they can't be known
    facts: PageFacts | None = None  # where links or the title were wanted
    content: Content | None = None  # as far as it was read


def examine(question: Question, reply: Reply) -> Examination:
    if verdict := _judge_without_reading(question, reply):
        return verdict
    if not _is_page(reply) and not (question.expects and _STARTS_AS_A_PAGE.match(reply.body, 0, 4096)):
        return (reply.media_type in PAGE_TYPES and _judge_redirects(question, None)) or Examination()
    is_needed_whole = question.wants_links or question.wants_anchors or question.wants_title
    if not is_needed_whole and (verdict := _judge_by_opening(question, reply)):
        return verdict
    page = _parse(question.url, reply.body, reply, located=question.wants_links)
    if target := page.immediate_refresh():
        return Examination(onward=target)
    anchors = page.anchors() if question.wants_anchors else None
    found = links.from_page(page) if question.wants_links else None
    reader = reading.Reader(page)
    seen = reader.content
    examination = _judge_by_skimming(question, reader) or _judge_closely(question, reply, page, reader.read_all())
    examination.content = seen
    if examination.reason or examination.onward:
        return examination
    if found is not None:
        examination.links, examination.traits = found, _traits(page, seen, reply)
    if anchors is not None and not (examination.is_script_only or reply.truncated or reply.flaw):
        is_for_scripts = known_sites.scripts_read_fragments(question.url, reply, question.options.known_sites)
        examination.anchors = None if is_for_scripts else anchors
    if question.wants_links or question.wants_title:
        examination.facts = PageFacts(reply.media_type, seen.title, seen.canonical, seen.noindex)
    return examination


def _traits(page: Page, seen: Content, reply: Reply) -> Traits:
    robots = ["noindex"] * seen.noindex + ["nofollow"] * seen.nofollow
    heading = " ".join([seen.title, *seen.headings[:1]])
    is_download = reply.headers.get("content-disposition", "").lower().startswith("attachment")
    missing = unwritten.links(page)  # before the gist, which changes the tree
    return Traits(robots, gist.of(page), heading, seen.canonical, is_download, missing)


def examine_probe(question: Question, reply: Reply) -> Sketch | str:
    """The sketch of the reply to a made-up URL, or the URL to which that leads on."""
    if not _is_page(reply):
        return Sketch(reply.status, question.url)
    page = _parse(question.url, reply.body, reply)
    if target := page.immediate_refresh():
        return target
    seen = reading.read(page)
    if walls.by_wording(question.target, seen, reply.status):
        return Sketch()
    if parking.by_content(question.target, question.url, page.source, seen):
        reason = "parked"
    elif target := _leads_on(question, reply, page, seen):
        return target
    else:
        reason = any_path.reason(question.target, page, seen, reply, question.leads_to_fragment)
    drawn = sketch([question.target], question.url, reply)
    drawn.status, drawn.reason = reply.status, reason
    return drawn


def sketch(asked: list[str], final_url: str, reply: Reply) -> Sketch:
    """The page is parsed anew, since reading it changes its tree and skimming parses only its start."""
    return sketches.draw(asked, _parse(final_url, reply.body, reply))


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
    if target := page.immediate_refresh():
        return Examination(onward=target)
    return _judge_by_skimming(question, reading.Reader(page))


def _judge_by_skimming(question: Question, reader: reading.Reader) -> Examination | None:
    """None where the page must be read in full."""
    target, url, skimmed = question.target, question.url, reader.content
    if (
        question.expects
        or question.options.not_found_phrase
        or not skimming.is_ordinary(url, reader, is_redirected=url != target)
        or _judge_redirects(question, skimmed)
        or soft404.by_address(target, url, skimmed)
    ):
        return None
    is_open = question.finds_soft_404s and not question.leads_to_fragment
    return Examination(inquiry=soft404.inquiry(target, url, skimmed) if is_open else None, content=skimmed)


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
    if question.finds_soft_404s and (wall := walls.by_wording(target, seen, reply.status)):
        return Examination(reason=wall[0], evidence=wall[1])
    if verdict := _judge_redirects(question, seen):
        return verdict
    parked = parking.by_content(target, url, page.source, seen) if question.finds_soft_404s else None
    if parked and parked.is_certain:
        return Examination(reason="parked", evidence=parked.evidence)
    if question.expects and _STARTS_AS_A_PAGE.match(reply.body, 0, 4096):
        title = f" (“{excerpt(seen.title)}”)" if seen.title else ""
        evidence = f"It is loaded as {'an' if question.expects == 'image' else 'a'} {question.expects}, but is a page"
        return Examination(reason="wrong_type", evidence=evidence + title)
    words = absence.weigh(seen, Location(target).path)
    if question.finds_soft_404s and (gone := _is_gone(question, seen, words)):
        return Examination(reason="soft_404", evidence=gone)
    if not parked and (next_url := _leads_on(question, reply, page, seen)):
        return Examination(onward=next_url, is_stub=True)
    is_shell = not reply.truncated and shells.is_shell(page, seen)
    if not question.finds_soft_404s or question.expects or (question.leads_to_fragment and not is_shell):
        return Examination(is_script_only=is_shell)
    suspicion = parked.evidence if parked else words.evidence if words.is_suspect else ""
    inquiry = soft404.inquiry(target, url, seen, suspicion, not is_shell and soft404.says_little(seen))
    if inquiry:
        inquiry.is_shell, inquiry.is_placeholder = is_shell, parked is not None
    return Examination(inquiry=inquiry, is_script_only=is_shell)


def _is_gone(question: Question, seen: Content, words: absence.Weighing) -> str:
    if evidence := soft404.by_own_phrases(seen, question.options.not_found_phrase):
        return evidence
    if words.total >= absence.DECISIVE and absence.is_the_whole_page(seen, words, question.url):
        return words.evidence
    return "" if question.leads_to_fragment else soft404.by_address(question.target, question.url, seen)


def _leads_on(question: Question, reply: Reply, page: Page, seen: Content) -> str:
    # A crawl checks the target as one of the page's links.
    if not question.follows_stubs or question.wants_links:
        return ""
    return onward.by_refresh(page, reply, seen) or onward.by_frame(page, seen)
