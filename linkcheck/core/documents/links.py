"""Extracting links from HTML and CSS as a browser does, one for each occurrence."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, count
from operator import add, attrgetter

from msgspec.structs import replace
from turbohtml import Element

from linkcheck.core.documents import css, html_places, html_references
from linkcheck.core.documents.html_ignoring import Ignored
from linkcheck.core.documents.html_resolving import Resolver
from linkcheck.core.documents.page import Page
from linkcheck.core.model.findings import Link

# Nine in ten links match this pattern, which locates them at a third of the cost of `html_places`.
_HARMLESS = r'(?: (?:class|id|title|rel|target|name|role|style|tabindex|accesskey|hreflang|aria-\w+)="[^"\n]*+")*+'
_PLAIN_LINK = re.compile(
    rf'<a{_HARMLESS} href="(?!#?")([^"&#\s\0]{{0,2000}}+)((?:#[A-Za-z0-9_.:/%-]{{1,200}}+)?)"{_HARMLESS}>'
)
_TEXT_LENGTH = 80
_DEEPEST_SRCDOC = 3  # each level is parsed anew


def from_page(page: Page, depth: int = 0) -> list[Link]:
    """The page's links in source order. Line and column count from 1 and point at the start of `written`."""
    own_url = page.url.partition("#")[0]
    resolve, ignored, starts = Resolver(page.base, page.encoding), Ignored(page), _line_starts(page.source)
    found, others = _plain_links(page, resolve, ignored, starts)
    for offset, written, reference, element, acts in html_places.places(page, others):
        # A script looks for a tab's or a dialog's target in this very page, whatever <base> says.
        is_a_toggle = reference.value.startswith("#") and any(name.endswith("-toggle") for name in element.attrs)
        url, valid = resolve(own_url + reference.value if is_a_toggle and reference.value[1:] else reference.value)
        line, column = _position(starts, offset)
        if url and (ignored.is_empty or not ignored.covers(element, line, column)):
            # A placeholder such as src="#none" is the page itself, which must not be taken for a faulty image.
            expects = "" if url.partition("#")[0] == own_url else reference.expects
            found.append(Link(url, _label(element), element.tag, line, valid, written, column, acts, expects))
    for frame in others if depth < _DEEPEST_SRCDOC else ():
        if frame.tag == "iframe":
            inner = _in_srcdoc(page, frame, starts, depth + 1)
            found += [link for link in inner if not ignored.covers(frame, link.line or 0, link.column or 0)]
    found.sort(key=attrgetter("line", "column"))
    return [link if link.written and page.has_true_columns else replace(link, column=None) for link in found]


def _plain_links(
    page: Page, resolve: Resolver, ignored: Ignored, starts: list[int]
) -> tuple[list[Link], list[Element]]:
    """The links that match `_PLAIN_LINK`, and the remaining elements. This is an audit's hottest loop."""
    source, found, others = page.source, list[Link](), list[Element]()
    passed: set[tuple[int, int]] = set()
    targets: dict[str, tuple[str, bool]] = {}
    for element in page.root.iter_elements(html_references.TAGS):
        position = element.position
        if position is None or position in passed:
            continue  # a clone that the parser made to repair bad nesting
        passed.add(position)
        line, indent = position
        start = starts[line - 1]
        if not (plain := _PLAIN_LINK.match(source, start + indent)):
            others.append(element)
            continue
        target, fragment = plain.groups()
        url, valid = targets.get(target) or targets.setdefault(target, resolve.without_fragment(target))
        column = plain.start(1) - start + 1
        if url and (ignored.is_empty or not ignored.covers(element, line, column)):
            text = " ".join(text.split()) if len(text := element.text) <= _TEXT_LENGTH else ""
            found.append(Link(url + fragment, text or _label(element), "a", line, valid, target + fragment, column))
    return found, others


def _in_srcdoc(page: Page, frame: Element, starts: list[int], depth: int) -> Iterator[Link]:
    """The links of the document that a frame holds as an attribute, each at its place in the outer page."""
    if not (span := frame.source_location and frame.source_location.attrs.get("srcdoc")):
        return
    start, end = html_places.value_span(page.source, span.start_offset, span.end_offset)
    text, in_source = html_places.unescaped(page.source, start, end)
    # Page would make a CR LF one character, and so shift the offsets.
    inner = Page(page.base, text.replace("\r", " ").encode(errors="replace"), "text/html; charset=utf-8")
    inner_starts = _line_starts(inner.source)
    for link in from_page(inner, depth):
        if not link.written.startswith("#"):  # such a link is meant for the frame's own anchors
            offset = inner_starts[link.line - 1] + link.column - 1 if link.line and link.column else 0
            written = page.source[in_source(offset) : in_source(offset + len(link.written))] if link.column else ""
            line, column = _position(starts, in_source(offset))
            yield replace(link, line=line, column=column, written=written)


def from_style_sheet(url: str, text: str) -> list[Link]:
    found, resolve, starts = [], Resolver(url), _line_starts(text)
    for reference in css.references(text):
        absolute, valid = resolve(reference.value)
        if absolute:
            line, column = _position(starts, reference.offset)
            expects = html_references.expected_in_css(reference)
            found.append(Link(absolute, "", "style", line, valid, reference.written, column, expects=expects))
    return found


def _label(element: Element) -> str:
    text = element.text if element.tag == "a" else ""
    if not text or text.isspace():
        image = element.find("img") if element.tag == "a" else None
        alternative = (image and image.attr("alt")) or element.attr("alt")
        text = element.attr("aria-label") or alternative or element.attr("title") or ""
    return " ".join(text.lstrip()[:400].split())[:_TEXT_LENGTH]


def _line_starts(text: str) -> list[int]:
    return list(map(add, accumulate(map(len, text.split("\n")), initial=0), count()))


def _position(line_starts: list[int], offset: int) -> tuple[int, int]:
    line = bisect_right(line_starts, offset)
    return line, offset - line_starts[line - 1] + 1
