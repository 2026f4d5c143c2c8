"""Which URLs belong to the site that is audited. A scope is a host and a folder, with or without www."""

from collections.abc import Iterable

from linkcheck.core.urls import Location


def of_start(given: str, final_url: str) -> str:
    """The scope of a start URL: the host and folder where its redirects ended."""
    asked, landed = Location(given), Location(final_url)
    # A home page that sends visitors on to /en/ or /home/ still stands for the whole site.
    whole_site = asked.path == "/" and _without_www(asked.authority) == _without_www(landed.authority)
    return landed.authority + ("/" if whole_site else landed.folder)


def of_site(url: str) -> str:
    return Location(url).authority + "/"


def _without_www(authority: str) -> str:
    return authority.removeprefix("www.")


def contains(scopes: Iterable[str], url: str, subdomains: bool) -> bool:
    location = Location(url)
    for scope in scopes:
        authority, slash, folder = scope.partition("/")
        if _without_www(location.authority) == _without_www(authority):
            if (location.path + "/").startswith(slash + folder):
                return True
        elif subdomains and ("." + location.authority).endswith("." + _without_www(authority)):
            return True
    return False


def is_same_site(scopes: Iterable[str], url: str, subdomains: bool) -> bool:
    """Like `contains`, but ignores the folder. Pages outside it are checked but not crawled."""
    authority = _without_www(Location(url).authority)
    sites = (_without_www(scope.partition("/")[0]) for scope in scopes)
    return any(authority == site or (subdomains and authority.endswith("." + site)) for site in sites)
