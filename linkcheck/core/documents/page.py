"""An HTML page, parsed once."""

from __future__ import annotations

import codecs
import re
from functools import cached_property
from typing import TYPE_CHECKING

from lxml import etree
from parsel import Selector
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

from linkcheck.core import urls

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_REFRESH = re.compile(
    r"""\s*([0-9]{0,9})(?:\.[0-9.]*)?(?:[;,\s]\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*)))?""", re.I | re.S
)
_IMMEDIATE = 1  # seconds; a longer refresh leaves time to read the page itself
_LAST_KNOWN_LINE = 65_534  # the parser counts no further
_ID_IN_SCRIPT = re.compile(r"""id(?:=|\\?"?: ?)\\?["']([^"'\\\s]{1,100})""")
_HEAD_TAGS = frozenset({"title", "meta", "link", "base", "style", "script", "noscript", "template"})
_IDS = etree.XPath("//@id | //a/@name", smart_strings=False)


def to_utf8(body: bytes, content_type: str) -> bytes:
    """Re-encodes by the byte order mark, the header or the page's own word; failing those, by a guess."""
    marked, mark = read_bom(body)
    body = body[len(mark or b"") :]
    if body.isascii() and not marked and b"\x1b" not in body:
        return body
    try:
        codecs.getincrementaldecoder("utf-8")().decode(body)  # unlike bytes.decode, it forgives a cut-off end
        if not (marked or "utf-8").startswith(("utf-16", "utf-32")) and not body.isascii():
            return body  # hardly any other text is valid UTF-8 by chance, whatever the page claims
    except UnicodeDecodeError:
        pass
    encoding = marked or http_content_type_encoding(content_type) or html_body_declared_encoding(body) or _guess(body)
    try:
        return body.decode(encoding, "replace").encode("utf-8", "replace")
    except (LookupError, ValueError):
        return body


def _guess(body: bytes) -> str:
    from charset_normalizer import from_bytes

    sample = b" ".join(re.findall(rb"[^<>]{0,80}[\x80-\xff][^<>]*", body[:100_000]))[:8000]
    # In Western text, high bytes stand alone among letters. Guessers are poor at that case, and browsers default to it.
    if len(re.findall(rb"[\x80-\xff]{3}", sample)) * 20 < len(re.findall(rb"[\x80-\xff]", sample)):
        return "cp1252"
    best = from_bytes(sample).best()
    return best.encoding if best else "cp1252"


def refresh_target(content: str) -> tuple[int, str]:
    """The seconds and the URL in a refresh instruction. The URL is empty for a bare reload."""
    match = _REFRESH.match(content)
    assert match is not None
    return int(match[1] or 0), (match[2] or match[3] or match[4] or "").strip()


def immediate_target(url: str, base: str, instruction: str) -> str | None:
    """Where a refresh instruction on the page at `url` sends a browser at once."""
    seconds, reference = refresh_target(instruction)
    try:
        onward = urls.resolve(base, reference) if reference and seconds <= _IMMEDIATE else url
    except urls.InvalidUrlError:
        return None
    return onward if urls.is_web(onward) and urls.split_fragment(onward)[0] != url else None


def _gather_body(root: Element) -> None:
    """Browsers put in the body what libxml2 leaves outside it: HTML5 elements in the head, all after the end."""
    early = [each for each in root.iterfind("head/*") if each.tag not in _HEAD_TAGS]
    late = [each for each in (*root, *root.itersiblings("html")) if each.tag not in ("head", "body")]
    if early or late:
        body = root.find("body")
        body = etree.SubElement(root, "body") if body is None else body
        body[:0] = early
        body.extend(late)


class Page:
    def __init__(self, url: str, body: bytes, content_type: str = "") -> None:
        self.url = url
        self.source = to_utf8(body, content_type)
        text = self.source.lstrip()
        self._lines_skipped = self.source.count(b"\n", 0, len(self.source) - len(text))
        self.root: Element = Selector(body=text or b"<html/>", type="html", encoding="utf-8").root
        # lxml.html would choose a class for every element that is touched, in Python.
        self.root.getroottree().parser.set_element_class_lookup(None)
        _gather_body(self.root)

    def line_of(self, element: Element) -> int | None:
        line = element.sourceline
        return line + self._lines_skipped if line and line <= _LAST_KNOWN_LINE else None

    @cached_property
    def base(self) -> str:
        for element in self.root.iter("base"):
            if (href := element.get("href")) is not None:
                return self.absolute(href, self.url) or self.url
        return self.url

    def absolute(self, reference: str, base: str = "") -> str | None:
        try:
            return urls.resolve(base or self.base, reference)
        except urls.InvalidUrlError:
            return None

    def anchors(self) -> list[str]:
        """Also those in markup that a script holds, since it may well put them on the page."""
        scripted = (name for script in self.root.iter("script") for name in _ID_IN_SCRIPT.findall(script.text or ""))
        return list(dict.fromkeys([*_IDS(self.root), *scripted]))

    def immediate_refresh(self) -> str | None:
        """Where a browser would go at once. One inside `noscript` is for browsers without scripts."""
        for meta in self.root.iter("meta"):
            if meta.get("http-equiv", "").lower() == "refresh" and next(meta.iterancestors("noscript"), None) is None:
                return immediate_target(self.url, self.base, meta.get("content", ""))
        return None
