"""Which URLs belong to the site that is audited. A scope is a host and a folder, with or without www."""

from collections.abc import Iterable

from linkcheck.core.urls import Location


def of_start(given: str, final_url: str) -> str:
    """The start URL's site as found after its redirects, under its folder."""
    asked, landed = Location(given), Location(final_url)
    # A home page that sends visitors on to /en/ or /home/ still stands for the whole site.
    whole_site = asked.path == "/" and _bare(asked.authority) == _bare(landed.authority)
    return landed.authority + ("/" if whole_site else landed.folder)


def of_site(url: str) -> str:
    return Location(url).authority + "/"


def _bare(authority: str) -> str:
    return authority.removeprefix("www.")


def contains(scopes: Iterable[str], url: str, subdomains: bool) -> bool:
    location = Location(url)
    for scope in scopes:
        authority, slash, folder = scope.partition("/")
        if _bare(location.authority) == _bare(authority):
            if (location.path + "/").startswith(slash + folder):
                return True
        elif subdomains and ("." + location.authority).endswith("." + _bare(authority)):
            return True
    return False


def is_same_site(scopes: Iterable[str], url: str, subdomains: bool) -> bool:
    """True also outside the folder, where a page is checked though not crawled."""
    authority = _bare(Location(url).authority)
    sites = (_bare(scope.partition("/")[0]) for scope in scopes)
    return any(authority == site or (subdomains and authority.endswith("." + site)) for site in sites)
