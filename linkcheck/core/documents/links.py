"""Taking links from HTML and CSS as a browser does."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import tinycss2
from lxml import etree

from linkcheck.core import urls
from linkcheck.core.documents.page import Page, refresh_target
from linkcheck.core.model.findings import Link
from linkcheck.core.text import encodable

if TYPE_CHECKING:
    from lxml.etree import _Element as Element


_SOURCES = {
    "a": ("href",),
    "area": ("href",),
    "audio": ("src",),
    "embed": ("src",),
    "frame": ("src",),
    "iframe": ("src",),
    "image": ("href", "xlink:href"),
    "img": ("src", "srcset"),
    "input": ("src",),
    "link": ("href", "imagesrcset"),
    "object": ("data",),
    "script": ("src",),
    "source": ("src", "srcset"),
    "track": ("src",),
    "use": ("href", "xlink:href"),
    "video": ("src", "poster"),
}
# These name an origin or an endpoint, and no page.
_NOT_FETCHED = frozenset(
    {"preconnect", "dns-prefetch", "pingback", "profile", "webmention", "edituri", "https://api.w.org/"}
)
_NOT_LINKS = ("javascript:", "data:", "about:", "blob:")
_CANDIDATE = re.compile(r"[\s,]*([^\s,]\S*?)(?:,+(?=\s|$)|(?=\s|$)(?:[^,(]|\([^)]*\)?)*)")
_STYLED = etree.XPath("descendant-or-self::*/@style[contains(., '(')]/..")
_HUGE_NUMBER = re.compile(r"(?<![0-9])[0-9]{4000,}")  # the tokenizer would fail on it
_TEXT_LENGTH = 80


def from_page(page: Page) -> list[Link]:
    """The page's links in order, each URL once."""
    found: dict[str, Link] = {}
    written: set[str] = set()
    for element, reference, lines_down in _references(page.root):
        if reference in written:
            continue
        written.add(reference)
        url, valid = resolved(page.base, reference)
        if url and url not in found:
            line = page.line_of(element)
            found[url] = Link(url, _label(element), str(element.tag), line and line + lines_down, valid)
    return list(found.values())


def from_style_sheet(url: str, css: str) -> list[Link]:
    found: dict[str, Link] = {}
    for reference, line in _css_references(css):
        absolute, valid = resolved(url, reference)
        if absolute:
            found.setdefault(absolute, Link(absolute, "", "style", line, valid))
    return list(found.values())


def resolved(base: str, reference: str) -> tuple[str, bool]:
    reference = reference.strip()
    if reference in ("", "#"):
        return "", True
    try:
        url = urls.resolve(base, reference)
    except urls.InvalidUrlError:
        return encodable(reference[:2000]), False
    return ("" if url.startswith(_NOT_LINKS) or "/cdn-cgi/l/email-protection" in url else url), True


def _references(root: Element) -> Iterator[tuple[Element, str, int]]:
    for element in root.iter("meta", "style", *_SOURCES):
        tag = element.tag
        if tag == "a":
            if href := element.get("href"):
                yield element, href, 0
        elif tag == "style":
            yield from ((element, reference, line - 1) for reference, line in _css_references(element.text or ""))
        elif tag == "meta":
            if element.get("http-equiv", "").lower() == "refresh":
                yield element, refresh_target(element.get("content", ""))[1], 0
        elif tag != "link" or _NOT_FETCHED.isdisjoint(element.get("rel", "").lower().split()):
            for name in _SOURCES[str(tag)]:
                value = element.get(name, "")
                # An icon's symbol is often put on the page by a script.
                value = value.partition("#")[0] if tag == "use" else value
                yield from ((element, each, 0) for each in (srcset(value) if name.endswith("srcset") else [value]))
    for element in _STYLED(root):
        yield from ((element, reference, 0) for reference, _ in _css_references(element.get("style", "")))


def srcset(value: str) -> list[str]:
    """A comma ends a candidate only after white space or a descriptor, so URLs may hold commas."""
    found, at = [], 0
    while match := _CANDIDATE.match(value, at):
        found.append(match[1])
        at = match.end()
    return found


def _label(element: Element) -> str:
    text = ""
    if element.tag == "a":
        text = (
            etree.tostring(element, method="text", encoding="unicode", with_tail=False)
            if len(element)
            else element.text or ""
        )
        if not text.strip():
            text = element.get("aria-label") or next((image.get("alt", "") for image in element.iter("img")), "")
    return " ".join((text or element.get("alt") or element.get("title") or "")[:400].split())[:_TEXT_LENGTH]


def _css_references(css: str) -> Iterator[tuple[str, int]]:
    lowered = css.lower()
    if "url(" in lowered or "@import" in lowered or "image-set(" in lowered:
        found = _in_tokens(tinycss2.parse_component_value_list(_HUGE_NUMBER.sub("0", css), skip_comments=True))
        # `url(#id)` points into the document that uses the sheet.
        yield from ((reference, line) for reference, line in found if not reference.startswith("#"))


def _in_tokens(tokens: Iterable[Any], strings_are_urls: bool = False, depth: int = 0) -> Iterator[tuple[str, int]]:
    rule = ""
    for token in tokens:
        if token.type == "at-keyword":
            rule = token.lower_value
        elif token == ";":
            rule = ""
        elif rule == "namespace" or depth > 50:
            continue
        elif token.type == "url" or (token.type == "string" and (strings_are_urls or rule == "import")):
            yield token.value, token.source_line
        elif token.type == "function":
            yield from _in_tokens(
                token.arguments, token.lower_name == "url" or token.lower_name.endswith("image-set"), depth + 1
            )
        elif token.type.endswith("block"):
            rule = ""
            yield from _in_tokens(token.content, depth=depth + 1)
