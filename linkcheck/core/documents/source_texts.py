"""From a source text's bytes to a document: Markdown and its relatives, reStructuredText and notebooks."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from linkcheck.core import urls
from linkcheck.core.documents import markdown, silencing
from linkcheck.core.documents.html_encoding import decode_text
from linkcheck.core.documents.html_resolving import NOT_LINKS
from linkcheck.core.documents.registry import Document
from linkcheck.core.documents.scans import TEMPLATE, Dialect, Place, Scan, blanked, starts_of_lines
from linkcheck.core.model.findings import Link

_MDX_IMPORT = r"""(?m)^[ \t]*import .{1,200} from ['"]([^'"]+\.mdx?)['"]"""
_PARTIAL = re.compile(r"""(?m)^[ \t]*import (\w+) from ['"][^'"\n]+\.mdx?['"]""")
_RST_INCLUDE = r"(?m)^[ \t]*\.\. +(?:md)?include:: +(\S+)"
_QUARTO_INCLUDE = r"\{\{< *include +(\S+) *>\}\}"
# Sphinx publishes copies of its sources there, whose relative links are those of the source tree.
_COPIES = ("/_sources/", "/_downloads/")


def read_markdown(url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    return _read(markdown.scan, url, body, content_type, dialect)


def read_mdx(url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    dialect = replace(dialect, extensions=(*dialect.extensions, "jsx"), includes=(*dialect.includes, _MDX_IMPORT))
    return _read(markdown.scan, url, body, content_type, dialect)


def read_pandoc(url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    dialect = replace(
        dialect,
        slugs=(*dialect.slugs, "pandoc"),
        extensions=(*dialect.extensions, "attributes"),
        includes=(*dialect.includes, _QUARTO_INCLUDE),
    )
    return _read(markdown.scan, url, body, content_type, dialect)


def read_rst(url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    from linkcheck.core.documents import rst

    return _read(rst.scan, url, body, content_type, replace(dialect, includes=(*dialect.includes, _RST_INCLUDE)))


def read_notebook(url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    from linkcheck.core.documents import notebooks

    return _read(notebooks.scan, url, body, content_type, dialect)


def _read(scan: Callable[[str, Dialect], Scan], url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    text = decode_text(body, content_type)[1]
    found = scan(re.sub(r"\r(?!\n)", "\n", text), dialect)
    line_starts = starts_of_lines(text)
    # A notebook's prose has different offsets from its file, so search the file itself for disabling comments.
    enabled = blanked(text, silencing.spans(found.prose if len(found.prose) == len(text) else text))

    def link(place: Place) -> Link:
        line = bisect_right(line_starts, place.offset)
        written, column = text[place.start : place.end], place.offset - line_starts[line - 1] + 1
        return Link(place.target.strip(), place.text, place.element, line, True, written, column)

    def is_checked(place: Place) -> bool:
        target = place.target.strip()
        is_enabled = enabled[place.start : place.end].strip() and enabled[place.used_at or place.start].strip()
        return bool(is_enabled) and target not in ("", "#") and not target.lower().startswith(NOT_LINKS)

    places = list(filter(is_checked, found.places))
    if url:
        return Document([each for place in places if (each := _on_the_web(link(place), url))])
    anchors = [f"user-content-{name}" for each in found.anchors for name in {each, each.lower()}]
    own_prose = _without_partials(found.prose) if "jsx" in dialect.extensions else found.prose
    generates = any(re.search(pattern, own_prose) for pattern in dialect.generates)
    return Document(
        [*map(link, places)],
        anchors if dialect.any_case else found.anchors,
        places=places,
        undefined=[link(place) for place in found.undefined if is_checked(place)],
        sections=found.sections,
        includes=[name for pattern in dialect.includes for name in re.findall(pattern, found.prose)],
        has_unknown_anchors=found.has_unknown_anchors or generates,
    )


def _without_partials(prose: str) -> str:
    """Removes the tags of components imported from Markdown files. Those are read as includes, so anchors are known."""
    names = set(_PARTIAL.findall(prose))
    return re.sub(r"<(\w+)", lambda tag: "" if tag[1] in names else tag[0], prose) if names else prose


def _on_the_web(link: Link, url: str) -> Link | None:
    is_copy = any(folder in url for folder in _COPIES) and not urls.is_web(link.url)
    if is_copy or link.element == "include" or TEMPLATE.search(link.url):
        return None
    try:
        return structs.replace(link, url=urls.resolve(url, link.url))
    except urls.InvalidUrlError:
        return structs.replace(link, url=link.url[:2000], valid=False)
