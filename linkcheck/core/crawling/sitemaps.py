"""Sitemaps: XML lists and indexes, RSS and Atom feeds, or plain text, gzipped or not."""

import io
import re
import zlib
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from lxml import etree

MAX_SIZE = 52_428_800  # the protocol's own limit, unpacked

_ENTRIES = {"urlset": "url", "sitemapindex": "sitemap", "rss": "item", "RDF": "item", "feed": "entry"}
_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)", re.S
)
_END = re.compile(rb"</(?:\w+:)?(?:urlset|sitemapindex|rss|RDF|feed)\s*>")
# By local names, since sites use several versions of these namespaces.
_IMAGES = etree.XPath("*[local-name()='image']/*[local-name()='loc']/text() | */*[local-name()='thumbnail_loc']/text()")
_OTHERS = etree.XPath("*[@hreflang]/@href | */*[local-name()='content_loc' or local-name()='player_loc']/text()")


class Entry(NamedTuple):
    url: str
    is_sitemap: bool
    images: tuple[str, ...] = ()
    others: tuple[str, ...] = ()  # its videos, and its alternates in other languages


def from_body(body: bytes, is_whole: bool = True, most: int = MAX_SIZE) -> tuple[list[Entry], str]:
    """The entries that could be read, and the reason if some could not."""
    fault = "" if is_whole else "it is cut short"
    too_long = "it has too many entries"
    if body.startswith(b"\x1f\x8b"):
        inflater = zlib.decompressobj(wbits=31)
        try:
            body = inflater.decompress(body, MAX_SIZE)
        except zlib.error:
            return [], "its gzip data is damaged"
        fault = fault if inflater.eof else "it is cut short"
    text = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if text.startswith(b"http"):
        lines = text.decode(errors="replace").split("\n", most)
        fault = too_long if len(lines) > most and lines[-1].strip() else fault
        whole_lines = lines[:-1] if fault else lines
        return [Entry(line.strip(), False) for line in whole_lines if line.strip()], fault
    if end := _END.search(text):
        text = text[: end.end()]  # caches and plug-ins like to append a line
    found: list[Entry] = []
    try:
        for entry in entries(io.BytesIO(with_ampersands_escaped(text))):
            if len(found) == most:
                return found, too_long
            found.append(entry)
    except ValueError as error:
        return found, fault or str(error)
    return found, fault


def with_ampersands_escaped(xml: bytes) -> bytes:
    """Many programs forget to escape the & in a URL."""
    return _BARE_AMPERSAND.sub(lambda match: match[1] or b"&amp;", xml)


def entries(stream: IO[bytes]) -> Iterator[Entry]:
    """Raises ValueError where the XML is no sitemap, or is damaged before its end."""
    root, wanted = None, ""
    events = etree.iterparse(stream, ("start", "end"), resolve_entities=False, no_network=True)
    try:
        for event, element in events:
            name = str(element.tag).rpartition("}")[2]
            if root is None:
                if name not in _ENTRIES:
                    raise ValueError(f"it is not a sitemap: it starts with <{name[:40]}>")
                root, wanted = element, _ENTRIES[name]
            elif event == "end" and name == wanted:
                if url := _url_of(element):
                    yield Entry(url, name == "sitemap", _texts(_IMAGES, element), _texts(_OTHERS, element))
                next(element.iterancestors()).remove(element)
    except etree.XMLSyntaxError as error:
        raise ValueError(f"its XML is damaged at line {error.lineno}") from None
    if root is None:
        raise ValueError("it is not a sitemap")


def _url_of(entry: Any) -> str:
    pages = (each for each in entry.iterfind("{*}link") if each.get("rel", "alternate") == "alternate")
    linked = next((each.text or each.get("href") for each in pages), "")
    return str(entry.findtext("{*}loc") or linked or "").strip()


def _texts(path: Any, entry: Any) -> tuple[str, ...]:
    return tuple(filter(None, (str(each).strip() for each in path(entry))))
