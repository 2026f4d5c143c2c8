"""Binding a job's credentials to the origins (scheme, host and port) that they are meant for.

Each such origin gets a table of its own in `hosts`, which `host_rules.login_for` looks up for every request.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from linkcheck.core import urls
from linkcheck.core.model.errors import UsageError
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.host_rules import HostRule, cookies_in, login_for, rule_for
from linkcheck.core.urls import Location

_ADVICE = 'give each host its own in the config file, under [hosts."NAME"]'


def bind(options: Options, starts: Sequence[str], listed: Iterable[str], trusts_list: bool = False) -> Options:
    """Binds `header`, `cookie`, `basic_auth`, a start URL's password and the credentials in hosts' tables.

    A password left in a start URL would be repeated by every link found, and so in the report.
    """
    hosts, given = dict(options.hosts), _given(options)

    def add(site: Location, login: HostRule) -> None:
        if login.has_secrets:
            for origin in _with_upgrade(site):
                hosts[origin.origin] = _merged(login_for(hosts, origin), login)

    if given.has_secrets or any(rule.has_secrets for rule in hosts.values()):
        sites = [*map(Location, starts)] or _listed_sites(listed)
        if given.has_secrets and not starts:
            _require_one_host(sites)
        for site in sites:
            # Host tables apply to every list, so an untrusted list must not get their secrets sent over plain HTTP.
            is_exposed = not (starts or trusts_list) and site.scheme == "http" and urls.has_public_ending(site.host)
            if site.origin not in options.hosts and not is_exposed:
                add(site, rule_for(options.hosts, site.host))
            for twin in _with_and_without_www(site) if starts else [site]:
                add(twin, given)
    for url in starts:
        if urls.has_userinfo(url):
            parts = urlsplit(url)
            add(Location(url), HostRule(basic_auth=f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"))
    return replace(options, hosts=hosts, header=(), cookie=(), basic_auth=None)


def _given(options: Options) -> HostRule:
    headers = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in options.header)}
    cookies = {name: value for line in options.cookie for name, value in cookies_in(line).items()}
    return HostRule(headers=headers, cookies=cookies, basic_auth=options.basic_auth)


def _merged(old: HostRule, new: HostRule) -> HostRule:
    basic_auth = new.basic_auth or old.basic_auth
    return HostRule(headers=old.headers | new.headers, cookies=old.cookies | new.cookies, basic_auth=basic_auth)


def _with_upgrade(site: Location) -> list[Location]:
    """Adds the HTTPS origin, since a site given as plain HTTP usually redirects there."""
    return [site, Location(f"https://{site.host}")] if site.origin == f"http://{site.host}" else [site]


def _with_and_without_www(site: Location) -> Iterator[Location]:
    yield site
    if site.host.startswith("www."):
        yield Location(site.origin.replace("://www.", "://"))
    elif urls.registrable_domain(site.host) == site.host and site.host[-1].isalpha():
        yield Location(site.origin.replace("://", "://www."))


def _listed_sites(listed: Iterable[str]) -> list[Location]:
    """The preferred origins of each listed host: HTTPS before HTTP, then the default port before others."""
    by_host: dict[str, dict[str, Location]] = defaultdict(dict)
    for given in listed:
        with suppress(urls.InvalidUrlError):
            if urls.is_web(url := urls.normalise(given)):
                site = Location(url)
                by_host[site.host.removeprefix("www.")][site.origin] = site

    def rank(site: Location) -> tuple[bool, bool]:
        return site.scheme == "https", site.authority == site.host

    best = {host: max(map(rank, sites.values())) for host, sites in by_host.items()}
    return [site for host, sites in by_host.items() for site in sites.values() if rank(site) == best[host]]


def _require_one_host(sites: list[Location]) -> None:
    hosts = sorted({site.host.removeprefix("www.") for site in sites})
    if not hosts:
        raise UsageError(f"header, cookie and basic_auth are for a site or a list of web URLs; {_ADVICE}")
    if len(hosts) > 1:
        named = " and ".join(hosts[:2])
        raise UsageError(f"header, cookie and basic_auth need all URLs on one host, not on {named}; {_ADVICE}")
