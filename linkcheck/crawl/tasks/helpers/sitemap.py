"""A sitemap, whose entries join the job. `following.ask_for_sitemaps` asks for it, and nothing waits."""

from linkcheck.core import urls
from linkcheck.core.crawling import scope, screening, sitemaps
from linkcheck.core.model.findings import Finding, Verdict
from linkcheck.core.model.outcome import FactFound
from linkcheck.core.model.reply import Reply
from linkcheck.core.text import counted
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.links import following
from linkcheck.crawl.tasks.links.admission import Admission

_READ = "read"


def read(visit: Visit, reply: Reply) -> FactFound:
    entries, fault = sitemaps.from_body(reply.body, is_whole=not (reply.flaw or reply.truncated))
    if fault:
        # Sites that answer every path send a page for a sitemap that is not there.
        is_absent = reply.media_type == "text/html" and not entries
        _note(visit, f"{fault[0].upper()}{fault[1:]}.", len(entries), hides_pages=not is_absent)
    crawl_path = visit.task.crawl_path
    following.ask_for_sitemaps(visit, [entry.url for entry in entries if entry.is_sitemap], crawl_path)
    listed = [entry.url for entry in entries if not entry.is_sitemap]
    if crawl_path is None:
        following.add_as_listed(visit, listed)
        return FactFound(_READ)
    admission, scopes = Admission(visit, crawl_path, ""), visit.job.scopes(crawl_path)
    for reference in listed:
        target = screening.screen_listed(reference, visit.job.spec.ignore)
        if isinstance(target, str) and scope.contains(scopes, target, visit.options.subdomains):
            admission.add_from_sitemap(target, urls.without_userinfo(visit.target))
    return FactFound(_READ)


def without_reply(visit: Visit, finding: Finding) -> str:
    _note(visit, finding.detail, 0, hides_pages=finding.verdict not in (Verdict.BROKEN, Verdict.SKIPPED))
    return _READ


def _note(visit: Visit, why: str, entries: int, hides_pages: bool) -> None:
    url = urls.without_userinfo(visit.target)
    how_far = f" beyond its first {counted(entries, 'entry', 'entries')}" if entries else ""
    visit.settlement.notices[f"sitemap {url}"] = f"The sitemap {url} could not be read{how_far}. {why}"
    was_asked_for = visit.task.crawl_path is None or visit.target in visit.options.sitemap
    visit.settlement.incomplete = hides_pages or was_asked_for
