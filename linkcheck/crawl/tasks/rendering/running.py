"""Renders a task's page, and judges what the browser shows as any other page would be judged."""

import asyncio
import logging
from contextlib import suppress

from msgspec.structs import replace

from linkcheck.core import urls
from linkcheck.core.documents import fragments, links, registry, route_anchors
from linkcheck.core.documents.page import Page
from linkcheck.core.model.errors import LinkCheckError
from linkcheck.core.model.findings import Hop, Notice, Verdict
from linkcheck.core.model.inquiry import Sketch
from linkcheck.core.model.outcome import FactFound, Outcome
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind
from linkcheck.core.text import excerpt
from linkcheck.core.urls import routes
from linkcheck.core.verdicts.examination import Question, examine, examine_probe
from linkcheck.core.verdicts.rendering import Losses
from linkcheck.crawl.browser.chromium import Chromium, LaunchError
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks import judging, questions
from linkcheck.crawl.tasks.helpers import probe
from linkcheck.crawl.tasks.links import redirecting
from linkcheck.crawl.tasks.rendering.fetching import Fetcher
from linkcheck.crawl.tasks.rendering.page_session import PageFailedError, PageSession, RenderedPage
from linkcheck.crawl.worker.node import WorkerNode
from linkcheck.store import attachments
from linkcheck.store.connection import StoreError
from linkcheck.store.jobs import Job
from linkcheck.store.messages import to_json

logger = logging.getLogger(__name__)

_LONGEST = 120.0  # seconds for one page, which may have hundreds of scripts on a slowly paced host


async def render(visit: Visit, node: WorkerNode) -> Outcome:
    assert node.browser is not None
    visit.task.needs_browser, visit.seconds_left = False, 2 * _LONGEST
    try:
        async with asyncio.timeout(_LONGEST):
            fetcher = Fetcher(visit, node.frontier)
            document = await fetcher.document()
            page, losses = await _open_page(visit, node.browser, fetcher, document)
    except TimeoutError:
        return _unrendered(visit, f"It had not settled after {_LONGEST:.0f} s")
    except LaunchError as error:  # our own trouble, so the page has not been seen
        visit.settlement.notices["browser"] = f"{error}."
        return visit.done("internal_error", f"It needs a browser. {error}.")
    except PageFailedError as error:
        return _unrendered(visit, str(error))
    if page.screenshot and visit.task.kind is Kind.LINK:
        job = Job(node.store, visit.job.uid, "")
        with suppress(StoreError, LinkCheckError):
            await asyncio.to_thread(attachments.write, job, attachments.SCREENSHOT, page.screenshot)
    policies = {name: value for name, value in document.headers.items() if name.endswith("-policy")}
    reply = Reply(200, policies | {"content-type": "text/html; charset=utf-8"}, page.html.encode(errors="replace"))
    reply.cookies, reply.truncated = visit.task.cookies, len(page.html) >= visit.options.max_page_size
    if visit.task.kind is Kind.ANCHORS:
        if not page.onward and not reply.truncated:
            anchors = registry.HTML.read(visit.url, reply.body, reply.headers["content-type"]).anchors
            visit.settlement.anchors[visit.target] = to_json(anchors) if anchors is not None else ""
        return FactFound("rendered")
    if page.onward:
        return _follow_navigation(visit, reply, page.onward, losses.doubt())
    if visit.task.kind is Kind.PROBE:
        seen = examine_probe(_question(visit, page.url), reply)
        return FactFound(probe.remember(visit, Sketch() if isinstance(seen, str) else seen))
    return _judge(visit, reply, page.url, losses)


async def _open_page(visit: Visit, browser: Chromium, fetcher: Fetcher, document: Reply) -> tuple[RenderedPage, Losses]:
    from playwright.async_api import Error

    if document.trouble or not document.status:
        raise PageFailedError(f"It could not be fetched again: {document.evidence}")
    # A page without credentials must not see the cookies and the storage of one that has them.
    profile = f"{visit.job.uid} {visit.location.origin}" if visit.is_signed_in else visit.job.uid
    for _ in range(2):
        session = PageSession(visit, _address(visit), document, fetcher)
        try:
            async with browser.tab(profile, visit.options.user_agent) as tab:
                return await session.look(tab), session.losses
        except Error as error:
            logger.info("The browser failed during the %s: %s", repr(visit).strip("<>"), error.message)
            failure = excerpt(error.message.splitlines()[0], 120)
            # Where the whole browser went down, another page may have been the cause, so it gets a second try.
            if browser.is_running:
                break
    raise PageFailedError(f"The browser failed: {failure}")


def _address(visit: Visit) -> str:
    """The URL to open. As in a browser, the link's #/route is kept through redirects."""
    url = urls.without_userinfo(visit.url)
    if routes.is_routed(visit.target) and "#" not in url and not visit.task.redirect_has_fragment:
        return f"{url}#{urls.split_fragment(visit.target)[1]}"
    return url


def _follow_navigation(visit: Visit, reply: Reply, onward: str, doubt: str) -> Outcome:
    if doubt:  # apps send their visitors to an error page when their data does not come
        return _unrendered(visit, doubt)
    task = visit.task
    task.draft, task.inquiry, task.links, task.missing_fragments = None, None, None, {}
    task.warnings = [notice for notice in task.warnings if notice.code != "script_only"]
    task.needs_browser = task.kind is Kind.PROBE
    return redirecting.follow(visit, reply, onward)


def _question(visit: Visit, shown_url: str) -> Question:
    question = questions.question(visit)
    question.target, question.url = routes.as_path(question.target), routes.as_path(shown_url)
    question.follows_stubs = question.leads_to_fragment = False  # the browser has been wherever these lead
    return question


def _judge(visit: Visit, reply: Reply, shown_url: str, losses: Losses) -> Outcome:
    task, question, doubt = visit.task, _question(visit, shown_url), losses.doubt()
    seen = examine(question, reply)
    seen.evidence = seen.evidence.replace(question.url, shown_url)
    if seen.inquiry:
        seen.inquiry.suspicion = seen.inquiry.suspicion.replace(question.url, shown_url)
    if visit.job.spec.trace:
        visit.note(f"The browser shows {shown_url}, {len(reply.body):,} bytes of HTML: {_gist(reply)}")
    if seen.is_script_only or seen.onward:
        return _unrendered(visit, doubt or "It stays blank")
    if doubt and (seen.reason or (seen.inquiry and seen.inquiry.suspicion)):
        return _unrendered(visit, doubt)
    if doubt:
        seen.inquiry = task.inquiry = None  # without what was lost, a live path may look like any other
    # Some of the page's scripts or data did not load. If scripts build the page, a missing anchor may be among what was
    # lost. On any other page, the served HTML lacked the anchor too.
    if doubt and (routes.is_routed(visit.target) or any(notice.code == "script_only" for notice in task.warnings)):
        shown = set(seen.anchors or ())
        if seen.links is None and not all(fragments.is_found(name, shown) for name in visit.listed_fragments.values()):
            return _unrendered(visit, doubt)
        seen.anchors = None
    # The app's router has gone on to another address, without a request.
    if _path(shown_url) != _path(_address(visit)):
        task.hops.append(Hop(urls.without_userinfo(visit.url), reply.status))
        task.url = routes.split(shown_url, renders=True)[0]
    if seen.links is not None:
        # Read the links again, relative to the real address. Line numbers are dropped, since no file has these lines.
        page = Page(shown_url, reply.body, reply.headers["content-type"])
        found = route_anchors.as_fragments(page, links.from_page(page))
        seen.links = [replace(link, line=None, column=None) for link in found]
        if losses.own and visit.job.spec.audit:
            visit.settlement.unread[urls.without_userinfo(visit.target)] = "shown without some of their scripts or data"
    task.missing_fragments = {}
    task.warnings = [notice for notice in task.warnings if notice.code != "script_only"]
    return judging.conclude(visit, question, reply, seen, is_rendered=True)


def _path(url: str) -> str:
    return urls.Location(routes.as_path(url)).path.strip("/")


def _gist(reply: Reply) -> str:
    from parsel import Selector

    texts = Selector(body=reply.body, type="html").xpath("//body//text()[not(ancestor::script or ancestor::style)]")
    return f"“{excerpt(' '.join(texts[:200].getall()), 200)}”"


def _unrendered(visit: Visit, why: str) -> Outcome:
    """Rendering failed, so the served HTML is judged."""
    visit.note(f"Not rendered. {why}")
    finding = visit.task.draft
    if finding is None or finding.verdict is not Verdict.OK:
        return visit.done("internal_error", f"{why}.")  # a helper task; its fact will say that nothing is known
    finding.warnings = (*finding.warnings, Notice("render_failed", f"{why}."))
    return probe.ask(visit)
