"""Which other hosts a site's pages may have moved to."""

from collections.abc import Iterable


def of(home: str, links: Iterable[str]) -> list[str]:
    """The origins whose sitemaps are worth reading, the likeliest first. `links` are those on the page `home`."""
    return []
