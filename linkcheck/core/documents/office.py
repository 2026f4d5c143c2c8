"""The links of DOCX and PPTX files, each with its page or slide. No macro runs, and no entity is loaded."""

from __future__ import annotations

import io
import posixpath
import zlib
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

from lxml import etree

from linkcheck.core.documents.paged import Found, paged_document
from linkcheck.core.documents.registry import Document, UnreadableError
from linkcheck.core.documents.scans import Dialect
from linkcheck.core.documents.word_fields import Field
from linkcheck.core.text import excerpt

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_MOST_XML = 100_000_000  # bytes, unpacked
_CLICKED = ("hyperlink", "hlinkClick", "hlinkHover", "hlinkMouseOver")
_SHOWN = ("blip", "imagedata", "videoFile", "audioFile", "quickTimeFile")


class _Package:
    def __init__(self, body: bytes) -> None:
        try:
            self._zip = ZipFile(io.BytesIO(body))
        except (BadZipFile, ValueError):
            raise UnreadableError("It is no Office file, or one that is damaged or needs a password.") from None
        self._names = set(self._zip.namelist())
        self._left = _MOST_XML

    def xml(self, part: str) -> Element:
        try:
            self._left -= self._zip.getinfo(part).file_size
            if self._left < 0:
                raise UnreadableError(f"It unpacks to more than {_MOST_XML // 10**6} MB of text.")
            return etree.fromstring(self._zip.read(part), etree.XMLParser(resolve_entities=False, no_network=True))
        except (BadZipFile, zlib.error, KeyError, ValueError, etree.XMLSyntaxError):
            raise UnreadableError(f"It is damaged: its part {excerpt(part)} can't be read.") from None

    def _relations(self, part: str) -> list[Element]:
        folder, name = posixpath.split(part)
        listed = posixpath.join(folder, "_rels", name + ".rels")
        return list(self.xml(listed).iter("{*}Relationship")) if listed in self._names else []

    def links(self, part: str) -> dict[str, str]:
        return {
            each.get("Id", ""): each.get("Target", "")
            for each in self._relations(part)
            if each.get("TargetMode") == "External" and each.get("Target") != "NULL"  # PowerPoint's word for no target
        }

    def parts(self, part: str, *kinds: str) -> dict[str, str]:
        """The parts of those kinds that `part` refers to, by their ids."""
        folder = posixpath.dirname(part)
        return {
            each.get("Id", ""): posixpath.normpath(posixpath.join("/", folder, each.get("Target", ""))).lstrip("/")
            for each in self._relations(part)
            if each.get("Type", "").rpartition("/")[2] in kinds
        }

    def main_part(self) -> str:
        for part in self.parts("", "officeDocument").values():
            return part
        raise UnreadableError("It is a zip archive, and no Office file.")

    def link_base(self) -> str:
        """The document's "Hyperlink base" property, as a folder."""
        parts = self._names.intersection(self.parts("", "extended-properties", "extendedProperties").values())
        base = next((self.xml(part).findtext("{*}HyperlinkBase", "").strip() for part in parts), "")
        return base and base.rstrip("/\\") + "/"


def read_docx(url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    package = _Package(body)
    main, base = package.main_part(), package.link_base()
    pages_of_notes: dict[tuple[str, str], int] = {}
    parts = [main, *package.parts(main, "footnotes", "endnotes", "header", "footer").values()]
    found = (each for part in parts for each in _in_text(package, part, pages_of_notes))
    return paged_document(url, "page", (each._replace(base=base) for each in found))


def read_pptx(url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    package = _Package(body)
    main, base = package.main_part(), package.link_base()
    slides, found = package.parts(main, "slide"), []
    text_of = cache(_text)  # one run may hold any number of links
    listed = package.xml(main).iterfind("{*}sldIdLst/{*}sldId")
    for number, slide in enumerate((slides[_attribute(each, "id")] for each in listed), 1):
        for part in (slide, *package.parts(slide, "notesSlide").values()):
            links = package.links(part)
            for element in package.xml(part).iter(*("{*}" + tag for tag in (*_CLICKED, *_SHOWN))) if links else ():
                run = next(element.iterancestors("{*}r"), element)
                found.append(Found(_target(element, links), number, text_of(run), base))
    return paged_document(url, "slide", found)


def _target(element: Element, links: dict[str, str]) -> str:
    """Empty if what the element shows is stored in the file, even if its source is named too."""
    target = links.get(_attribute(element, "embed") or _attribute(element, "id") or _attribute(element, "link"), "")
    anchor = _attribute(element, "anchor")
    return f"{target}#{anchor}" if target and anchor else target


def _attribute(element: Element, name: str) -> str:
    """An attribute in any namespace, since strict and transitional Office files use different ones."""
    return next((str(value) for key, value in element.items() if str(key).endswith("}" + name)), "")


def _text(element: Element) -> str:
    return "".join(each.text or "" for each in element.iter("{*}t"))


def _in_text(package: _Package, part: str, pages_of_notes: dict[tuple[str, str], int]) -> Iterator[Found]:
    """A part's links. Page numbers come from Word's last layout if it was saved, or else from manual page breaks."""
    root, links = package.xml(part), package.links(part)
    was_laid_out = root.find(".//{*}lastRenderedPageBreak") is not None
    page, fields = 1, list[Field]()
    for element in root.iter(etree.Element):
        tag = str(element.tag).rpartition("}")[2]
        is_typed_break = tag == "br" and _attribute(element, "type") == "page"
        if tag == "lastRenderedPageBreak" or (is_typed_break and not was_laid_out):
            page += 1
        elif tag in ("footnoteReference", "endnoteReference"):
            pages_of_notes[tag.removesuffix("Reference"), _attribute(element, "id")] = page
        elif tag in ("footnote", "endnote"):
            page = pages_of_notes.get((tag, _attribute(element, "id")), 1)
        elif tag in _CLICKED or tag in _SHOWN:
            yield Found(target := _target(element, links), page, _text(element))
            if fields and tag in _SHOWN and not target:
                fields[-1].has_stored_picture = True
        elif tag == "fldSimple":
            is_stored = any(not _target(each, links) for each in element.iter("{*}blip", "{*}imagedata"))
            simple = Field(page, [_attribute(element, "instr")], has_stored_picture=is_stored)
            yield Found(simple.target(), page, _text(element))
        elif tag in ("fldChar", "instrText", "t") and (ended := _add_to_fields(fields, tag, element, page)):
            yield Found(ended.target(), ended.page, "".join(ended.result or ()))
    yield from (Found(each.target(), each.page) for each in fields)  # those that never end


def _add_to_fields(fields: list[Field], tag: str, element: Element, page: int) -> Field | None:
    """`fields` are those that have begun, the innermost last. Returns the one that ends here, if any."""
    step = _attribute(element, "fldCharType") if tag == "fldChar" else ""
    if step == "begin":
        if fields and fields[-1].result is None:
            fields[-1].is_computed = True
        fields.append(Field(page))
    elif not fields:
        return None
    elif step == "end":
        ended = fields.pop()
        if fields and ended.has_stored_picture:  # Word wraps a picture's field in another each time that it is saved
            fields[-1].has_stored_picture = True
        return ended
    elif step == "separate":
        fields[-1].result = []
    else:
        (fields[-1].instruction if fields[-1].result is None else fields[-1].result).append(element.text or "")
    return None
