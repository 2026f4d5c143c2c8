"""Examining a successful reply: is it the page that was asked for, and what does it hold?"""

from dataclasses import dataclass

from linkcheck.core.documents import links
from linkcheck.core.documents.page import Page
from linkcheck.core.model.findings import Link, PageFacts
from linkcheck.core.model.reply import PAGE_TYPES, Reply
from linkcheck.core.model.task import Sketch
from linkcheck.core.options.declarations import Options
from linkcheck.core.verdicts import content, parking, probes, sign_in, soft404
from linkcheck.core.verdicts.content import Content


@dataclass(slots=True)
class Question:
    """What is to be found out about a reply."""

    target: str  # the link, without any password
    url: str  # where its redirects ended, likewise
    options: Options
    finds_soft_404s: bool = True
    wants_links: bool = False
    wants_anchors: bool = False
    expects: str = ""  # in a crawl, what the link that first led here loads it as: see `Link.expects`


@dataclass(slots=True)
class Examination:
    """At most one of `onward`, `reason` and `suspicion` is set. With none, the link works."""

    onward: str = ""  # where the page sends a browser at once
    reason: str = ""  # why it is not the page that was asked for
    suspicion: str = ""  # why only a probe can tell
    evidence: str = ""  # for `reason`: a clause for people
    sketch: Sketch | None = None  # with `suspicion`, to compare with the probe's
    is_script_only: bool = False
    links: list[Link] | None = None  # None where they were not wanted, or it is no HTML
    anchors: list[str] | None = None  # likewise, and where they can't be known
    facts: PageFacts | None = None  # where links were wanted


def examine(question: Question, reply: Reply) -> Examination:
    page = _parse(question.url, reply)
    if page and (onward := page.immediate_refresh()):
        return Examination(onward=onward)
    anchors = page.anchors() if page and question.wants_anchors else None
    found = links.from_page(page) if page and question.wants_links else None
    seen = content.read(page) if page else None
    examination = _judge(question, page, seen)
    if examination.reason or seen is None:
        return examination
    if examination.suspicion:
        examination.sketch = probes.sketch(question.target, question.url, reply.status, seen)
    examination.is_script_only, examination.links = seen.is_script_only, found
    examination.anchors = None if seen.is_script_only or reply.truncated or reply.flaw else anchors
    if question.wants_links:
        examination.facts = PageFacts(reply.media_type, seen.title, seen.canonical, seen.noindex)
    return examination


def examine_probe(target: str, url: str, reply: Reply) -> Examination:
    """For the reply to a made-up URL. Either `onward` or `sketch` is set."""
    page = _parse(url, reply)
    if page and (onward := page.immediate_refresh()):
        return Examination(onward=onward)
    seen = content.read(page, closely=True) if page else None
    return Examination(sketch=probes.sketch(target, url, reply.status, seen))


def _parse(url: str, reply: Reply) -> Page | None:
    media_type = reply.media_type
    if not reply.body or media_type not in PAGE_TYPES or not (media_type or b"<" in reply.body[:200]):
        return None
    return Page(url, reply.body, reply.headers.get("content-type", ""))


def _judge(question: Question, page: Page | None, seen: Content | None) -> Examination:
    target, url = question.target, question.url
    if url != target and sign_in.is_demanded(target, url, seen):
        evidence = f"It redirects to the sign-in page {url.partition('?')[0]}"
        return Examination(reason="login_required", evidence=evidence)
    if not question.finds_soft_404s:
        return Examination()
    if url != target and (parked := parking.by_redirect(target, url)):
        return Examination(reason="parked", evidence=parked)
    if page is None or seen is None:
        return Examination()
    if parked := parking.by_content(url, page.source[:5000].encode(), seen):
        return Examination(reason="parked", evidence=parked)
    opinion = soft404.weigh(target, url, seen, question.options.not_found_phrase)
    if opinion.gone:
        return Examination(reason="soft_404", evidence=opinion.gone)
    return Examination(suspicion=opinion.suspicion)
