"""A sitemap, whose entries join the job. `following.ask_for_sitemaps` asks for it, and nothing waits."""

from linkcheck.core import urls
from linkcheck.core.crawling import scope, screening, sitemaps
from linkcheck.core.documents.html_references import IMAGE
from linkcheck.core.documents.html_resolving import Resolver
from linkcheck.core.model.findings import Finding, Link, Referrer, Verdict
from linkcheck.core.model.outcome import FactFound
from linkcheck.core.model.reply import Reply
from linkcheck.core.text import counted
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.links import following
from linkcheck.crawl.tasks.links.admission import Admission
from linkcheck.store.messages import to_json

_READ = "read"


def read(visit: Visit, reply: Reply) -> FactFound:
    entries, fault = sitemaps.from_body(reply.body, is_whole=not (reply.flaw or reply.truncated))
    if fault:
        # Sites that answer every path send a page for a sitemap that is not there.
        is_absent = reply.media_type == "text/html" and not entries
        _note(visit, f"{fault[0].upper()}{fault[1:]}.", len(entries), hides_pages=not is_absent)
    crawl_path = visit.task.crawl_path
    following.ask_for_sitemaps(visit, [entry.url for entry in entries if entry.is_sitemap], crawl_path)
    listed = [entry for entry in entries if not entry.is_sitemap]
    if crawl_path is None:
        following.add_as_listed(visit, (entry.url for entry in listed))
        return FactFound(_READ)
    admission, scopes = Admission(visit, crawl_path, ""), visit.job.scopes(crawl_path)
    admitted = []
    for entry in listed:
        target = screening.screen_listed(entry.url, visit.job.spec.ignore)
        if isinstance(target, str) and scope.contains(scopes, target, visit.options.subdomains):
            admission.add_from_sitemap(target, urls.without_userinfo(visit.target))
            admitted.append(entry)
    _add_attached(visit, admission, admitted)
    return FactFound(_READ)


def _add_attached(visit: Visit, admission: Admission, entries: list[sitemaps.Entry]) -> None:
    """Adds the entries' images, videos and alternates as links, unless the sitemap lists them too."""
    sitemap, added = urls.without_userinfo(visit.target), visit.settlement.links
    resolve, seen = Resolver(urls.without_userinfo(visit.url)), {link.url for link in added}
    for entry in entries:
        for written in (*entry.images, *entry.others):
            url, valid = resolve(written)
            target = urls.split_fragment(url)[0] if valid else url
            if target and target not in seen:
                seen.add(target)
                expects, before = IMAGE if written in entry.images else "", len(added)
                admission.add(target, [Link(target, "", "loc", None, valid, expects=expects)])
                for link in added[before:]:
                    link.attached = to_json(Referrer(sitemap, entry.url, "loc", written=written))


def without_reply(visit: Visit, finding: Finding) -> str:
    _note(visit, finding.detail, 0, hides_pages=finding.verdict not in (Verdict.BROKEN, Verdict.SKIPPED))
    return _READ


def _note(visit: Visit, why: str, entries: int, hides_pages: bool) -> None:
    url = urls.without_userinfo(visit.target)
    how_far = f" beyond its first {counted(entries, 'entry', 'entries')}" if entries else ""
    visit.settlement.notices[f"sitemap {url}"] = f"The sitemap {url} could not be read{how_far}. {why}"
    was_asked_for = visit.task.crawl_path is None or visit.target in visit.options.sitemap
    visit.settlement.incomplete = hides_pages or was_asked_for
