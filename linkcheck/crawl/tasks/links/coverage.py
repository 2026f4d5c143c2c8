"""The notices that tell the user which pages' links an audit could not see."""

from collections import Counter
from collections.abc import Mapping

from linkcheck.core import urls
from linkcheck.core.crawling import actions, sign_out
from linkcheck.core.model.findings import Finding, Link, Verdict
from linkcheck.core.model.reply import Reply
from linkcheck.core.text import counted
from linkcheck.crawl.frontier.visit import Visit

_SCRIPTS = "built by scripts"
_BY_WARNING = {
    "script_only": _SCRIPTS,
    "page_truncated": "larger than --max-page-size",
    "unreadable_document": "unreadable",
}
_MANY = 4  # with so many unread pages for each that was read, the audit has seen next to nothing


def note_unread(visit: Visit, finding: Finding, reply: Reply) -> None:
    """Records why the links of this page were not all seen, if they were not."""
    crawl_path = visit.task.crawl_path
    codes = [notice.code for notice in finding.warnings]
    why = next((_BY_WARNING[code] for code in codes if code in _BY_WARNING), "")
    if not why and reply.flaw and visit.settlement.page:
        why = "cut short"
    page = visit.settlement.page
    is_a_view = page.is_view if page else crawl_path is not None and crawl_path.is_suspect  # and so hides nothing
    if crawl_path and crawl_path.depth == 0:
        _note_start(visit, finding, why)
    elif not is_a_view and (why or (finding.verdict is Verdict.BLOCKED and not visit.task.expects)):
        visit.settlement.unread[urls.without_userinfo(visit.target)] = why or "blocked"


def _note_start(visit: Visit, finding: Finding, why: str) -> None:
    url, page = urls.without_userinfo(visit.target), visit.settlement.page
    visit.settlement.is_intranet = bool(visit.task.private)
    has_links = page is not None and page.record != "[]"
    if why == _SCRIPTS:
        notice = f"The start page {url} is built by scripts, so its links were not seen. {_advice(visit, finding)}"
    elif why:
        notice = f"The start page {url} is {why}, so some or all of its links were not seen."
    elif not has_links:
        cause = "It shows no links, or is no HTML." if finding.verdict is Verdict.OK else finding.detail
        notice = f"Nothing was crawled from the start page {url}. {cause}"
    else:
        return
    visit.settlement.notices[f"start {url}"] = notice
    visit.settlement.incomplete = page is None or why == _SCRIPTS or bool(why and not has_links)


def _advice(visit: Visit, finding: Finding) -> str:
    failure = next((notice.detail for notice in finding.warnings if notice.code == "render_failed"), "")
    return failure if visit.options.renders else "--render auto runs them in a browser."


def note_signed_out(visit: Visit, links: list[Link]) -> None:
    """Warns if the start page looks signed out although cookies were given: they may have expired."""
    if not visit.login.cookies:
        return
    clickable = [link for link in links if link.element == "a" and link.valid and urls.is_web(link.url)]
    offers_sign_in = any(actions.signs_in(link.url, link.text) for link in clickable)
    if offers_sign_in and not any(sign_out.is_mentioned(link.url, link.text) for link in clickable):
        visit.settlement.notices[f"signed out {visit.location.host}"] = (
            f"The start page of {visit.location.host} offers to sign in and not to sign out. If the cookies are stale, "
            "this is the site as everybody sees it."
        )


def summary(unread: Mapping[str, str], pages: int) -> tuple[str, bool]:
    """The notice on all unread pages, and whether the audit has seen next to nothing. `pages` is how many gave
    links."""
    causes = Counter(unread.values())
    named = ", ".join(f"{count:,} {why}" for why, count in causes.most_common())
    notice = (
        f"Links may have been missed on {counted(len(unread), 'page')} of the site ({named}), such as {min(unread)}."
    )
    read = pages - causes[_SCRIPTS]
    return notice, causes[_SCRIPTS] >= max(read, 2) or len(unread) > _MANY * max(read, 1)
