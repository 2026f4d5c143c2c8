"""Sitemaps: XML lists and indexes, or plain text, gzipped or not."""

import io
import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple

from lxml import etree

MAX_SIZE = 52_428_800  # the protocol's own limit, unpacked


class Entry(NamedTuple):
    url: str
    is_sitemap: bool


def from_body(body: bytes) -> list[Entry]:
    """Raises ValueError where the body is no sitemap."""
    if body.startswith(b"\x1f\x8b"):
        try:
            body = zlib.decompressobj(wbits=31).decompress(body, MAX_SIZE)
        except zlib.error:
            raise ValueError("its gzip data is damaged") from None
    text = body.removeprefix(b"\xef\xbb\xbf").lstrip()
    if text.startswith(b"http"):
        return [Entry(line.strip(), False) for line in text.decode(errors="replace").splitlines() if line.strip()]
    return list(entries(io.BytesIO(text), forgiving=True))


def entries(stream: IO[bytes], forgiving: bool = False, encoding: str | None = None) -> Iterator[Entry]:
    root = None
    events = etree.iterparse(
        stream, ("start", "end"), resolve_entities=False, no_network=True, recover=forgiving, encoding=encoding
    )
    try:
        for event, element in events:
            name = str(element.tag).rpartition("}")[2]
            if root is None:
                root = element
                if name not in ("urlset", "sitemapindex"):
                    raise ValueError(f"it is not a sitemap: it starts with <{name[:40]}>")
            elif event == "end" and element.getparent() is root:
                if url := (element.findtext("{*}loc") or "").strip():
                    yield Entry(url, name == "sitemap")
                root.remove(element)
    except etree.XMLSyntaxError as error:
        raise ValueError(f"its XML is damaged at line {error.lineno}") from None
    if root is None:
        raise ValueError("it is not a sitemap")
