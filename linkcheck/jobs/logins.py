"""Binding a job's credentials to the hosts that they are meant for."""

import dataclasses
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from linkcheck.core import urls
from linkcheck.core.model import seeds
from linkcheck.core.model.errors import UsageError
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.host_rules import cookies_in, rule_for
from linkcheck.jobs.orders import Order


def bind(options: Options, order: Order) -> Options:
    """Moves `header`, `cookie`, `basic_auth` and a start URL's password into the rules of their hosts.

    A password left in a start URL would be repeated by every link found, and so in the report.
    """
    hosts = dict(options.hosts)
    if options.header or options.cookie or options.basic_auth:
        headers = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in options.header)}
        cookies = {name: value for line in options.cookie for name, value in cookies_in(line).items()}
        for host in _own_hosts(order):
            rule = rule_for(hosts, host)
            hosts[host] = dataclasses.replace(
                rule,
                headers=rule.headers | headers,
                cookies=rule.cookies | cookies,
                basic_auth=options.basic_auth or rule.basic_auth,
            )
    for url in order.starts:
        if url != urls.without_userinfo(url):
            host, login = urls.Location(url).host, urlsplit(url)
            basic_auth = f"{unquote(login.username or '')}:{unquote(login.password or '')}"
            hosts[host] = dataclasses.replace(rule_for(hosts, host), basic_auth=basic_auth)
    return dataclasses.replace(options, hosts=hosts, header=(), cookie=(), basic_auth=None)


def _own_hosts(order: Order) -> set[str]:
    advice = 'give each host its own in the config file, under [hosts."NAME"]'
    if order.starts:
        hosts = {urls.Location(url).host for url in order.starts}
    elif order.is_audit:
        raise UsageError(f"header, cookie and basic_auth are for an audited site, and files have none; {advice}")
    else:
        hosts = set()
        for host in _listed_hosts(order):
            hosts.add(host)
            if len({each.removeprefix("www.") for each in hosts}) > 1:
                named = " and ".join(sorted(hosts))
                raise UsageError(f"header, cookie and basic_auth need all URLs on one host, not on {named}; {advice}")
        return hosts
    # A site with and without www. is one site.
    bare = {host.removeprefix("www.") for host in hosts}
    return (
        hosts | bare | {f"www.{host}" for host in bare if urls.registrable_domain(host) == host and host[-1].isalpha()}
    )


def _listed_hosts(order: Order) -> Iterator[str]:
    for piece in seeds.unpack(order.seeds.packed):
        for given in (*piece.listed, *piece.sitemaps):
            with suppress(urls.InvalidUrlError):
                if urls.is_web(url := urls.normalise(given)):
                    yield urls.Location(url).host
