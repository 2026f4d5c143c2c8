"""XML (sitemaps, feeds and OPML here, others in their own readers), and the HTML in which browsers export bookmarks."""

import io
import re
from collections.abc import Iterator
from itertools import islice

import turbohtml
from lxml import etree

from linkcheck.core import urls
from linkcheck.core.crawling import sitemaps
from linkcheck.core.model.seeds import CHUNK_ROWS, Chunk, Value
from linkcheck.inputs import plain, tables
from linkcheck.inputs.decoding import Text
from linkcheck.inputs.limits import InputError
from linkcheck.inputs.reading import Reading

_HTML = re.compile(r"<!doctype\s+(?:html|netscape)|<(?:html|dl|a)[\s>]", re.I)
_XML = re.compile(r"<(?:\w+:)?(urlset|sitemapindex|rss|feed|opml)[\s>]")
_DECLARATION = re.compile(r"\s*(?:<\?xml[^>]*>)?")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")  # exports copy these from what people once pasted
_ABSOLUTE = re.compile(r"(?!javascript:|place:|data:)[a-z][a-z0-9+.-]*:", re.I)
_URLS_OF_AN_OUTLINE = ("xmlUrl", "htmlUrl", "url")


def chunks(text: Text, name: str, reading: Reading) -> Iterator[Chunk]:
    opening = text.opening[:10_000]
    root = found[1] if (found := _XML.search(opening)) else ""
    try:
        if root == "opml":
            yield from tables.of_records(name, ["Title", "Field", "URL"], _outlines(text.whole()), reading)
        elif root == "rss" and "wordpress.org/export/" in opening:
            from linkcheck.inputs import wordpress

            yield from tables.of_records(name, wordpress.HEADINGS, wordpress.rows(_as_xml(text)), reading)
        elif re.search(r"<(?:\w+:)?(?:leader|controlfield)[\s>]", opening):
            from linkcheck.inputs import marc

            yield from tables.of_records(name, marc.HEADINGS, marc.from_xml(_as_xml(text)), reading)
        elif not root and _HTML.search(opening):
            yield from plain.chunks(_bookmarks(text))
        else:
            yield from _sitemap(_as_xml(text))
    except etree.XMLSyntaxError as error:
        raise InputError(f"its XML is damaged at line {error.lineno}") from None


def _as_xml(text: Text) -> io.BytesIO:
    """As UTF-8, and without the usual slips of programs and people that write XML."""
    whole = _NOT_IN_XML.sub("", _DECLARATION.sub("", text.whole(), count=1))
    return io.BytesIO(sitemaps.with_ampersands_escaped(whole.encode(errors="replace")))


def _sitemap(xml: io.BytesIO) -> Iterator[Chunk]:
    entries = sitemaps.entries(xml)
    try:
        while batch := list(islice(entries, CHUNK_ROWS)):
            yield Chunk(
                [each.url for each in batch if not each.is_sitemap],
                sitemaps=[each.url for each in batch if each.is_sitemap],
            )
    except ValueError as error:
        raise InputError(str(error)) from None


def _outlines(opml: str) -> Iterator[list[Value]]:
    """Read as HTML, since many programs leave a quote or a < in a feed's title as it is."""
    if "</opml" not in opml:
        raise InputError("its OPML is cut short")
    for token in turbohtml.tokenize(opml[max(0, opml.find("<outline")) :]):
        for field in _URLS_OF_AN_OUTLINE if token.tag == "outline" else ():
            if url := token.attr(field.lower()):
                yield [token.attr("title") or token.attr("text"), field, url]


def _bookmarks(text: Text) -> Iterator[str]:
    """From tokens and no tree: bookmark files never close their tags, which would exceed a parser's depth."""
    for token in turbohtml.tokenize(text.whole()):
        if token.tag == "a" and _ABSOLUTE.match(href := urls.unwrap(token.attr("href") or "")):
            yield href
