"""Applying the `known_sites` rules, for sites whose replies mislead."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from urllib.parse import unquote

from linkcheck.core import data_files
from linkcheck.core.model.reply import Reply
from linkcheck.core.options.known_sites import KnownSite, known_site
from linkcheck.core.urls import Location, is_under_domain, is_web


def match(url: str, reply: Reply, own: tuple[KnownSite, ...]) -> KnownSite | None:
    """The first entry that says what this reply means."""
    return next((site for site in _applying(url, reply, own) if site.means), None)


def scripts_read_fragments(url: str, reply: Reply, own: tuple[KnownSite, ...]) -> bool:
    return any(not site.fragments for site in _applying(url, reply, own))


def evidence(site: KnownSite) -> str:
    return site.says.rstrip(".") or f"It matches your entry for {site.hosts[0]} in known_sites"


def _applying(url: str, reply: Reply, own: tuple[KnownSite, ...]) -> Iterator[KnownSite]:
    if not is_web(url):
        return
    location = Location(url)
    path = f"{location.path}?{location.query}" if location.query else location.path
    own_sites = [site for site in own if any(is_under_domain(location.host, host) for host in site.hosts)]
    for site in (*own_sites, *_built_in_for(location.host)):
        # A redirect is followed unless an entry names its status.
        if not (reply.status in site.statuses if site.statuses else not 300 <= reply.status < 400):
            continue
        if site.paths and not any(_fits(path, pattern) or _fits(location.path, pattern) for pattern in site.paths):
            continue
        if not site.contains or any(text.encode() in reply.body for text in site.contains):
            yield site


def _fits(path: str, pattern: str) -> bool:
    """People write a path as the address bar shows it, without escapes."""
    pattern = pattern.replace("[", "[[]").replace("?", "[?]")
    return fnmatchcase(path, pattern) or ("%" in path and fnmatchcase(unquote(path), pattern))


@lru_cache(maxsize=1024)
def _built_in_for(host: str) -> list[KnownSite]:
    labels = host.rstrip(".").split(".")
    return [site for start in range(len(labels)) for site in _built_in().get(".".join(labels[start:]), ())]


@cache
def _built_in() -> dict[str, list[KnownSite]]:
    by_host: dict[str, list[KnownSite]] = {}
    for site in map(known_site, data_files.load("known_sites")["known_sites"]):
        for host in site.hosts:
            by_host.setdefault(host, []).append(site)
    return by_host
