"""What a gone page's redirect may match, so that it catches no other page. This is the same for all servers."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self
from urllib.parse import quote, unquote_to_bytes

from linkcheck.core import urls
from linkcheck.core.model.findings import Verdict
from linkcheck.core.urls import Location
from linkcheck.reports.redirects.gone_pages import GonePage

_PLAIN_HOST = re.compile(r"[a-z0-9._-]+|\[[0-9a-f:]+\]")
_SYNTAX = re.compile(r'[^!-~]|["$\\{}]')  # what could end a line or a string, or name a variable


class LeftOutError(Exception):
    """No rule would work. The message says why."""


class Address(NamedTuple):
    """A URL as a rule tells it from others. It has no scheme or port, since a proxy in front may change those."""

    host: str
    segments: tuple[bytes, ...]
    query: bytes

    @classmethod
    def of(cls, url: str) -> Self:
        parts = Location(url)
        return cls(parts.host, tuple(map(unquote_to_bytes, parts.path.split("/"))), unquote_to_bytes(parts.query))

    @property
    def stem(self) -> bytes:
        """The path without a last slash."""
        return b"/".join(self.segments).rstrip(b"/")

    @property
    def parameters(self) -> set[bytes]:
        return set(filter(None, self.query.split(b"&")))


@dataclass(frozen=True)
class Rule:
    old: Location
    address: Address
    successor: Address
    target: str  # the successor as it is written: a path if it is on the old origin
    names_host: bool
    neighbours: Sequence[Address]  # other pages with its host, stem and parameters, which it must not catch

    @property
    def takes_any_query(self) -> bool:
        """Links often come with a query that means nothing to the page, such as ?utm_source=mail."""
        return not self.old.query and not any(each.query for each in self.neighbours)


class Site:
    """All that an audit knows of a site's addresses. Where two rules would clash, the earlier of `pages` wins."""

    def __init__(self, pages: Sequence[GonePage], verdicts: Mapping[str, str]) -> None:
        moved = [page for page in pages if page.successor]
        self._successors = {Address.of(page.url): Address.of(page.successor) for page in reversed(moved)}
        self._living = {Address.of(url) for url, verdict in verdicts.items() if verdict == Verdict.OK}
        own = self._living | {Address.of(page.url) for page in pages}
        self._has_several_hosts = len({each.host.removeprefix("www.") for each in own}) > 1
        self._living |= {Address.of(page.successor) for page in moved}
        perhaps_living = {Address.of(url) for url, verdict in verdicts.items() if verdict != Verdict.BROKEN}
        self._hosts_by_stem: dict[bytes, set[str]] = defaultdict(set)
        # By host, stem and one parameter, or None for any. Thousands of pages may differ only in their query.
        self._index: dict[tuple[str, bytes, bytes | None], set[Address]] = defaultdict(set)
        for address in own | self._living | perhaps_living:
            self._hosts_by_stem[address.stem].add(address.host)
            for parameter in (None, *address.parameters):
                self._index[address.host, address.stem, parameter].add(address)

    def rule_for(self, page: GonePage) -> Rule:
        old_url, new_url = public_urls(page)
        old, address, successor = Location(old_url), Address.of(old_url), Address.of(new_url)
        if address in self._living:
            raise LeftOutError("a rule would also catch a living page")
        if self._successors[address] != successor:
            raise LeftOutError("another spelling of this address has another successor")
        names_host = self._has_several_hosts or len(self._hosts_by_stem[address.stem]) > 1
        path = new_url.removeprefix(old.origin)
        # A browser would take the path //name for another host.
        target = path if Location(new_url).origin == old.origin and not path.startswith("//") else new_url
        return Rule(old, address, successor, inert(target), names_host, self._neighbours(address))

    def _neighbours(self, address: Address) -> list[Address]:
        groups = [self._index[address.host, address.stem, each] for each in (None, *address.parameters)]
        alike = set.intersection(*sorted(groups, key=len))
        return [each for each in alike if self._successors.get(each) != self._successors[address]]


def public_urls(page: GonePage) -> tuple[str, str]:
    """The old and the new URL, without their logins."""
    old, new = (re.sub(r"^(https?://)[^/?#]*@", r"\1", url) for url in (page.url, page.successor))
    if urls.has_userinfo(old) or urls.has_userinfo(new):
        raise LeftOutError("an address may hold a password")
    if "#" in old:
        raise LeftOutError("a server never sees what follows the #")
    if not all(_PLAIN_HOST.fullmatch(Location(url).host) for url in (old, new)):
        raise LeftOutError("a host's name is not valid")
    return old, new


def inert(url: str) -> str:
    """The same URL, with percent signs in place of all that a server's configuration could take for syntax."""
    return _SYNTAX.sub(lambda found: quote(found[0]), url)
