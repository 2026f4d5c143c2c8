"""The pages that earlier audits of a site saw. One that nothing links to now still has bookmarks, so it is checked."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from linkcheck.core import urls
from linkcheck.core.crawling import scope
from linkcheck.core.model.findings import MISSING, Finding, Verdict
from linkcheck.core.model.task import CrawlPath, Task
from linkcheck.core.options import patterns
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.core.text import counted
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.links import admission
from linkcheck.store import results, site_pages
from linkcheck.store.connection import StoreRefusal
from linkcheck.store.jobs import Job
from linkcheck.store.messages import Helper, NewUrl, decode_finding, to_json

_LEAST_CHECKED = 1000
_NAMED = 5


def is_whole(job: Job, spec: JobSpec) -> bool:
    """Whether the job was free to crawl all of its site."""
    is_bounded = spec.options.depth is not None or job.field("met_page_limit") or job.field("incomplete")
    return bool(spec.starts) and not is_bounded


def to_check(visit: Visit, job: Job) -> list[Helper]:
    """Tasks for the earlier pages that the crawl has not met, the latest first."""
    job.say_finishing("looking for the pages of earlier audits")
    if not (earlier := _earlier(visit, job)):
        return []
    rows = dict(results.all_findings(job))
    met = {*rows, *(finding.final_url for finding in rows.values() if finding.verdict is Verdict.OK)}
    met.update(url for part in ("doubted", "cut", "held") for url, _ in job.read(part))
    unmet = sorted(
        (url for url in earlier if url not in met and admission.is_harmless(visit, url)), key=lambda url: -earlier[url]
    )
    # A site whose pages come and go must not get far more requests for the old ones than for the present ones.
    most = max(_LEAST_CHECKED, len(rows), sum(earlier[url] == earlier[unmet[0]] for url in unmet))
    if unmet and not is_whole(job, visit.job.spec):
        job.set_fields(has_unmet_pages=1)
        return []
    if left_out := len(unmet[most:]):
        job.note("unmet", f"Of the pages that only earlier audits saw, the oldest {left_out:,} were not checked.")
    private = job.field("is_intranet") is not None
    tasks = ((url, Task(crawl_path=CrawlPath(1, scope.of_site(url)), private=private)) for url in unmet[:most])
    return [Helper.of(url, replace(task, fact=f"former:{url}", is_former=True)) for url, task in tasks]


def _earlier(visit: Visit, job: Job) -> dict[str, int]:
    """Those within this audit's scope, each with the time of the last audit that saw it."""
    starts = visit.job.spec.starts
    ends = [
        each.final_url or url if each else url for url, each in zip(starts, results.findings(job, starts), strict=True)
    ]
    scopes = {*map(scope.of_start, starts, starts), *map(scope.of_start, starts, ends)}
    pages = (*starts, *ends, *(url for url, _ in job.read("pages")))
    seen = site_pages.read(job, {urls.Location(url).origin for url in pages if urls.is_web(url)})
    subdomains = visit.options.subdomains
    return {url: at for url, at in seen.items() if scope.contains(scopes, url, subdomains) and visit.job.includes(url)}


def checked(job: Job) -> Iterator[tuple[str, Finding]]:
    return ((url, decode_finding(finding)) for url, finding in job.read("former"))


def conclude(visit: Visit, job: Job) -> dict[str, Finding]:
    """Names the pages that are gone, and remembers the present ones for the next audit. Returns all findings."""
    job.say_finishing("listing the site's pages")
    former, earlier = dict(checked(job)), _earlier(visit, job)
    unlinked = {url: finding for url, finding in sorted(former.items()) if finding.reason in MISSING}
    job.add([NewUrl.decided(url, _as_former(finding)) for url, finding in unlinked.items()])
    rows = dict(results.all_findings(job))
    linked = [url for url in earlier if url in rows and rows[url].reason in MISSING]
    job.write("gone", [*((url, "") for url in linked), *((url, "unlinked") for url in unlinked)])
    if gone := [*unlinked, *linked]:
        name = job.field("name")
        named = ", ".join(url[:200] for url in gone[:_NAMED]) + (", …" if gone[_NAMED:] else "")
        job.note(
            "gone",
            f"{counted(len(gone), 'page that an earlier audit saw is', 'pages that earlier audits saw are')} gone: "
            f"{named}. Bookmarks and search engines may still lead there. For the rules: linkcheck redirects {name}",
        )
    unseen = [
        url for url, each in former.items() if each.verdict not in (Verdict.OK, Verdict.SKIPPED) and url not in unlinked
    ]
    if unseen:
        pages = counted(len(unseen), "page")
        job.note("unseen former", f"{pages} that only earlier audits saw could not be read, such as {min(unseen)}.")
    _remember(visit, job, rows)
    return rows


def _as_former(finding: Finding) -> Finding:
    detail = f"An earlier audit saw this page, and nothing links to it now. It is broken ({finding.reason})."
    return replace(finding, reason="former_page", detail=detail)


def _remember(visit: Visit, job: Job, rows: dict[str, Finding]) -> None:
    # A page that only repeats another, or names it as canonical, is still an address of its own unless it is a query.
    views = {url for url, standing in job.read("views") if standing == b"view" or "?" in url}
    by_origin, aliases = defaultdict(list), dict[str, str]()
    for url, finding in rows.items():
        page = finding.final_url or urls.without_userinfo(url)
        is_content = finding.page and finding.verdict is Verdict.OK and urls.is_web(page) and page not in views
        if is_content and not any(patterns.is_found(each, page) for each in visit.options.include_action):
            by_origin[urls.Location(page).origin].append(page)
            # A page that is reached only by way of a redirect needs a fingerprint under its own address too.
            aliases |= {page: url} if page not in rows and not urls.has_userinfo(url) else {}
    taken = zip(aliases, results.fingerprints_of(job, list(aliases.values())), strict=True)
    job.write("fingerprints", ((page, to_json(each)) for page, each in taken if each and not each.changed_at))
    try:
        site_pages.add(job, by_origin)
    except StoreRefusal:
        job.note("pages", "Redis is full, so the next audit will not know of this one's new pages.")
