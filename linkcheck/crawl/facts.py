"""Helper tasks. Each turns one fetch into a fact that the job's other tasks share."""

from collections.abc import Callable

from linkcheck.core import urls
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Kind, Sketch, Task
from linkcheck.core.urls import scope, screening, sitemaps
from linkcheck.core.urls.robots import Robots
from linkcheck.core.verdicts import archive, certificates
from linkcheck.core.verdicts.examination import examine_probe
from linkcheck.crawl import following
from linkcheck.crawl.middlewares.redirect import follow
from linkcheck.crawl.middlewares.tls import NO_ISSUER
from linkcheck.crawl.visit import Visit
from linkcheck.store.messages import NewUrl, limit, to_json

NO_SNAPSHOT = "-"
# An empty fact means "not known yet", so none of these is empty.
_WHEN_NOTHING_CAME = {
    Kind.PROBE: "{}",
    Kind.ROBOTS: "#",
    Kind.SITEMAP: "read",
    Kind.ISSUER: NO_ISSUER,
    Kind.ARCHIVE: NO_SNAPSHOT,
}


def establish(visit: Visit) -> None:
    kind, reply = visit.task.kind, visit.reply
    fact = None
    if reply and not visit.finding:
        fact = _READERS[kind](visit, reply)
    elif kind is Kind.PROBE and reply and reply.trouble in (Trouble.NOT_FOUND, Trouble.GONE):
        fact = to_json(Sketch(reply.status, urls.without_userinfo(visit.url)))
    elif kind is Kind.SITEMAP and visit.finding:
        _unreadable_sitemap(visit, visit.finding.detail)
    if not visit.settlement.onward:
        visit.settlement.facts[visit.task.fact] = fact or _WHEN_NOTHING_CAME[kind]


def _probe(visit: Visit, reply: Reply) -> str | None:
    seen = examine_probe(visit.target, visit.url, reply)
    if seen.onward:
        follow(visit, reply, seen.onward)
        return None
    return to_json(seen.sketch)


def _robots(visit: Visit, reply: Reply) -> str:
    text = reply.body.decode("utf-8-sig", "replace")
    delay, options = Robots(text).crawl_delay, visit.options
    if delay and options.robots:
        host = urls.Location(visit.target).host
        ceiling = options.host_rate if visit.rule.rate is None else visit.rule.rate
        rate = min(1 / delay, ceiling) if ceiling else 1 / delay
        visit.settlement.limits[host] = limit(rate, visit.rule.concurrency or options.host_concurrency)
        visit.settlement.notices[f"crawl delay {host}"] = f"robots.txt of {host} asks for {delay:g} s between requests."
    return text


def _sitemap(visit: Visit, reply: Reply) -> None:
    try:
        entries = sitemaps.from_body(reply.body)
    except ValueError as error:
        _unreadable_sitemap(visit, f"{str(error).capitalize()}.")
        return
    trail = visit.task.trail
    following.ask_for_sitemaps(visit, [entry.url for entry in entries if entry.is_sitemap], trail)
    listed = [entry.url for entry in entries if not entry.is_sitemap]
    if trail is None:
        _take_all(visit, listed)
        return
    admission, scopes = following.Admission(visit, trail, ""), visit.job.scopes(trail)
    for reference in listed:
        target = screening.screen_listed(reference, visit.job.spec.ignore)
        if isinstance(target, str) and scope.contains(scopes, target, visit.options.subdomains):
            admission.offer(target, sitemap=urls.without_userinfo(visit.target))


def _take_all(visit: Visit, listed: list[str]) -> None:
    """For a sitemap that a list's sitemap index names."""
    state = to_json(Task(private=visit.task.private))
    for url in listed:
        target = screening.screen_listed(url, visit.job.spec.ignore)
        link = NewUrl.to_fetch(target, target, state) if isinstance(target, str) else NewUrl.decided(url, target)
        visit.settlement.links.append(link)


def _unreadable_sitemap(visit: Visit, why: str) -> None:
    url = urls.without_userinfo(visit.target)
    visit.settlement.notices[f"sitemap {url}"] = f"The sitemap {url} could not be read. {why}"
    visit.settlement.incomplete = visit.task.trail is None or visit.target in visit.options.sitemap


_READERS: dict[Kind, Callable[[Visit, Reply], str | None]] = {
    Kind.PROBE: _probe,
    Kind.ROBOTS: _robots,
    Kind.SITEMAP: _sitemap,
    Kind.ISSUER: lambda visit, reply: certificates.as_pem(reply.body),
    Kind.ARCHIVE: lambda visit, reply: archive.snapshot(reply.body),
}
