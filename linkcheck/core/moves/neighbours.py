"""Which other hosts a site's pages may have moved to."""

from collections import Counter
from collections.abc import Iterable

from linkcheck.core import urls
from linkcheck.core.urls import Location
from linkcheck.core.urls.sameness import is_same_owner

_SHORTEST_NAME = 4
_FEW = 3  # a home page with no more links than this, inward and outward, may only be pointing to its successor


def of(home: str, links: Iterable[str]) -> list[str]:
    """The origins whose sitemaps are worth reading, the likeliest first. `links` are those on the page `home`."""
    site = Location(home)
    places = [*map(Location, filter(urls.is_web, links))]
    others = [each for each in places if each.authority != site.authority]
    own_pages = {(each.path, each.query) for each in places if each.authority == site.authority}
    linked = Counter(each.origin for each in others)
    own = {origin for origin in linked if is_same_owner(site, Location(origin)) or _is_named_alike(home, origin)}
    # A profile on a social network is a deep link, while a new domain is announced by its front page.
    fronts = {each.origin for each in others if each.path in ("", "/")} - own
    wanted = own | fronts if max(len(fronts), len(own_pages)) <= _FEW else own
    return sorted((origin for origin in linked if origin in wanted), key=lambda each: (each not in own, -linked[each]))


def _is_named_alike(one: str, other: str) -> bool:
    """As acme-project.org and acme.com are."""
    domains = (urls.registrable_domain(Location(url).host, by_tenant=True) for url in (one, other))
    shorter, longer = sorted((domain.partition(".")[0].replace("-", "") for domain in domains), key=len)
    return len(shorter) >= _SHORTEST_NAME and shorter in longer
