"""Anchors that an app writes as a route's query, as in /#/guide?id=setup.

In another app, /#/order?id=4 is a page of its own. Only a heading's link to itself tells the two apart.
"""

import re
from urllib.parse import unquote

from msgspec.structs import replace

from linkcheck.core.documents.page import Page
from linkcheck.core.model.findings import Link
from linkcheck.core.urls import routes


def as_fragments(page: Page, links: list[Link]) -> list[Link]:
    """Rewrites such links of a rendered page as /#/guide#setup, so that each route is one page."""
    document, _, shown = page.url.partition("#")
    with_query = re.compile(rf"{re.escape(document)}#(?P<route>!?/[^?#]*)\?(?P<key>\w+)=(?P<name>[^&#]+)")
    keys = {
        match["key"]
        for heading in page.root.select(":is(h1, h2, h3, h4, h5, h6)[id]")
        for link in heading.select("a[href]")
        if (match := with_query.fullmatch(page.absolute(link.attr("href") or "") or ""))
        and unquote(match["name"]) == heading.attr("id")
        and match["route"].strip("!/") == shown.partition("?")[0].strip("!/")
    }

    def rewritten(link: Link) -> Link:
        if not (match := with_query.fullmatch(link.url)) or match["key"] not in keys:
            return link
        target, _ = routes.split(f"{document}#{match['route']}", renders=True)
        return replace(link, url=f"{target}#{match['name']}")

    return [*map(rewritten, links)]
