"""Finding each reference's offset in a page's source, and its exact spelling there."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator

from turbohtml import Element

from linkcheck.core import urls
from linkcheck.core.documents import html_references
from linkcheck.core.documents.html_references import Reference
from linkcheck.core.documents.page import Page

Place = tuple[int, str, Reference, Element, bool]  # offset, spelling, reference, element, and whether a click acts

_VALUE_START = re.compile(r"""[^=]*+=\s*+(["']?)""")
_CHARACTER_REFERENCE = re.compile(r"&#?\w+;")
_MAY_ACT = re.compile("confirm|method|hx-|onclick")
_CONFIRMS = re.compile(r"confirm|are you sure|\.warn\(", re.I)
_WRITING_METHODS = ("post", "put", "patch", "delete")
_SLACK = 2000  # how far past its expected place a value is looked for


def places(page: Page, elements: list[Element]) -> Iterator[Place]:
    """The references in the given elements and in all `style` and `background` attributes."""
    for element in elements:
        yield from _locate(page.source, element, list(html_references.in_element(element)))
    for element in page.root.select("[style*='(']"):
        yield from _locate(page.source, element, list(html_references.in_css("style", element.attr("style") or "")))
    for element in page.root.select(html_references.WITH_BACKGROUND):
        yield from _locate(page.source, element, list(html_references.in_background(element)))


def _locate(source: str, element: Element, references: list[Reference]) -> Iterator[Place]:
    # Elements that the parser clones to repair bad nesting have no location.
    location = element.source_location if references else None
    if location is None:
        return
    acts = _MAY_ACT.search(" ".join(location.attrs)) is not None and _acts(element)
    attribute, start, end, cursor = None, 0, 0, 0
    for reference in references:
        if reference.attribute != attribute:
            attribute = reference.attribute
            if span := location.attrs.get(attribute):
                start, end = value_span(source, span.start_offset, span.end_offset)
            else:
                start = location.start_tag.end_offset
                end = location.end_tag.start_offset if location.end_tag else len(source)
            cursor = start
        if len(reference.value) > urls.MAX_URL_LENGTH:
            yield start, "", reference, element, acts
            continue
        # Character references make the source longer than the value, never shorter.
        cursor = min(max(cursor, start + (reference.offset or 0)), end)
        offset, written = cursor, reference.spelling or reference.value
        if attribute or not source.startswith(written, cursor):
            offset, written = _spelling(source, cursor, end, written)
        cursor = offset + len(written)
        yield offset, written, reference, element, acts


def _spelling(source: str, start: int, end: int, value: str) -> tuple[int, str]:
    """The value's next offset in the source and its spelling there, which may use character references."""
    end = min(end, start + 10 * len(value) + _SLACK)
    usual = value.replace("&", "&amp;")
    # Past an ampersand, an earlier place may hold the same value in another spelling.
    if (found := source.find(usual, start, end)) >= 0 and (usual == value or source.find("&", start, found) < 0):
        return found, usual
    text, in_source = unescaped(source, start, end)
    found = text.find(value)
    return (in_source(found), source[in_source(found) : in_source(found + len(value))]) if found >= 0 else (start, "")


def value_span(source: str, start: int, end: int) -> tuple[int, int]:
    """Narrows an attribute's offsets to those of its value."""
    opening = _VALUE_START.match(source, start, end)
    return (opening.end(), end - len(opening[1])) if opening else (0, 0)


def unescaped(source: str, start: int, end: int) -> tuple[str, Callable[[int], int]]:
    """That part of the source with its character references decoded, and the way from its offsets to the source's."""
    # Where the text goes on after each reference, in the decoded text and in the source.
    parts, marks, origins = [], [0], [start]
    for match in _CHARACTER_REFERENCE.finditer(source, start, end):
        characters = html.unescape(match[0])
        characters = characters if len(characters) <= 2 else match[0]
        parts.append(source[origins[-1] : match.start()] + characters)
        marks.append(marks[-1] + len(parts[-1]))
        origins.append(match.end())

    def in_source(offset: int) -> int:
        last = bisect_right(marks, offset) - 1
        return origins[last] + offset - marks[last]

    return "".join([*parts, source[origins[-1] : end]]), in_source


def _acts(element: Element) -> bool:
    """Whether the markup says that a click changes something, in the conventions of Rails, Turbo, htmx and others."""
    for name in element.attrs:
        value = element.attr(name) or ""
        if (
            ("confirm" in name and value != "false")
            or (name.endswith("method") and value.lower() in _WRITING_METHODS)
            or name.removeprefix("data-").partition("hx-")[2] in _WRITING_METHODS
            or (name == "onclick" and _CONFIRMS.search(value))
        ):
            return True
    return False
