"""Sitemaps, and the HTML in which browsers export bookmarks."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import islice

from linkcheck.core import urls
from linkcheck.core.crawling import sitemaps
from linkcheck.core.model.seeds import CHUNK_ROWS, Chunk
from linkcheck.inputs import plain
from linkcheck.inputs.decoding import Text
from linkcheck.inputs.limits import InputError

_HTML = re.compile(r"<!doctype\s+(?:html|netscape)|<(?:html|dl|a)[\s>]", re.I)
_SITEMAP = re.compile(r"<(?:\w+:)?(?:urlset|sitemapindex)[\s>]")
_ABSOLUTE = re.compile(r"(?!javascript:|place:|data:)[a-z][a-z0-9+.-]*:", re.I)


def chunks(text: Text) -> Iterator[Chunk]:
    if _HTML.search(text.opening[:5000]) and not _SITEMAP.search(text.opening[:5000]):
        yield from plain.chunks(_bookmarks(text))
        return
    try:
        with text.as_utf8() as stream:
            entries = sitemaps.entries(stream, encoding="utf-8")
            while batch := list(islice(entries, CHUNK_ROWS)):
                yield Chunk(
                    [each.url for each in batch if not each.is_sitemap],
                    sitemaps=[each.url for each in batch if each.is_sitemap],
                )
    except ValueError as error:
        raise InputError(str(error)) from None


class _Anchors(HTMLParser):
    """Collects links without a tree: bookmark files never close their tags, which would exceed a parser's depth."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        href = urls.unwrap(dict(attrs).get("href") or "") if tag == "a" else ""
        if _ABSOLUTE.match(href):
            self.found.append(href)


def _bookmarks(text: Text) -> Iterator[str]:
    parser = _Anchors()
    with text.open() as stream:
        while chunk := stream.read(1 << 20):
            parser.feed(chunk)
            yield from parser.found
            parser.found.clear()
