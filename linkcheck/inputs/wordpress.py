"""A WordPress export (WXR): the links in its posts, pages and menus, and the addresses of those and of its media."""

import re
from collections.abc import Iterator
from html import unescape
from typing import IO, Any

from lxml import etree

from linkcheck.core.documents import links
from linkcheck.core.documents.page import Page

HEADINGS = ["ID", "Title", "Type", "Status", "Text", "URL"]

_DISCARDED = ("trash", "auto-draft", "revision")
_SHOWN_AS_PAGES = ("post", "page", "product")  # other types, such as menu items, export an address that shows nothing
# WordPress embeds a URL that has a line to itself, and those in these shortcodes.
_EMBEDDED = re.compile(
    r"""(?m)^[ \t]*(?:<p>)?(https?://[^\s<>"]++)(?:</p>)?[ \t]*$|\[(?:embed[^\[\]]*\]|(?:audio|video)\s[^\[\]]*?=")(https?://[^\s"\[]+)"""
)


def rows(xml: IO[bytes]) -> Iterator[list[str]]:
    for _, item in etree.iterparse(xml, tag="item", resolve_entities=False, huge_tree=True):
        number, title, kind, status = (
            (item.findtext(f"{{*}}{name}") or "").strip() for name in ("post_id", "title", "post_type", "status")
        )
        if kind not in _DISCARDED and status not in _DISCARDED:
            found = dict.fromkeys(_links(item, status == "publish" and kind in _SHOWN_AS_PAGES))
            yield from ([number, unescape(title), kind, status, text, url] for text, url in found if url)
        item.clear()


def _links(item: Any, is_a_page: bool) -> Iterator[tuple[str, str]]:
    address = item.findtext("link", "").strip()
    yield "(its own address)", item.findtext("{*}attachment_url", address if is_a_page else "").strip()
    for meta in item.iterfind("{*}postmeta"):
        if meta.findtext("{*}meta_key") == "_menu_item_url":
            yield from _in_html(address, etree.tostring(etree.Element("a", href=meta.findtext("{*}meta_value") or "#")))
    for part in item.iterfind("{*}encoded"):  # the content and the excerpt
        yield from _in_html(address, (part.text or "").encode())
        yield from (("(embedded)", unescape(alone or within)) for alone, within in _EMBEDDED.findall(part.text or ""))


def _in_html(address: str, html: bytes) -> Iterator[tuple[str, str]]:
    # A theme adds anchors of its own, and a draft has no page at all, so links within the page can't be judged.
    found = links.from_page(Page(address, html, "text/html; charset=utf-8"))
    return ((link.text, link.url) for link in found if not link.written.startswith("#"))
