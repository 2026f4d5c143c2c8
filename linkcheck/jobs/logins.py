"""Binding a job's credentials to the hosts that they are meant for."""

import dataclasses
from urllib.parse import unquote, urlsplit

from linkcheck.core import urls
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.host_rules import rule_for
from linkcheck.jobs.orders import Order


def bind(options: Options, order: Order) -> Options:
    """Moves a start URL's password into its host's rule, or every link found would repeat it in the report."""
    hosts = dict(options.hosts)
    for url in order.starts:
        if url != urls.without_userinfo(url):
            host, login = urls.Location(url).host, urlsplit(url)
            basic_auth = f"{unquote(login.username or '')}:{unquote(login.password or '')}"
            hosts[host] = dataclasses.replace(rule_for(hosts, host), basic_auth=basic_auth)
    return dataclasses.replace(options, hosts=hosts)
