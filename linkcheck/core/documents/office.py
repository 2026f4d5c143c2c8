"""The links of DOCX and PPTX files, each with its page or slide. No macro runs, and no entity is loaded."""

from __future__ import annotations

import io
import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

from lxml import etree

from linkcheck.core.documents.paged import paged_document
from linkcheck.core.documents.registry import Document, UnreadableError
from linkcheck.core.documents.scans import Dialect

if TYPE_CHECKING:
    from lxml.etree import _Element as Element

_MOST_XML = 100_000_000  # bytes, unpacked
_FIELD = re.compile(r'HYPERLINK\s+"([^"]+)"(?:.*?\\l\s+"([^"]+)")?')
_Target = tuple[str, str, int]  # the target, its text, and its page or slide


class _Package:
    def __init__(self, body: bytes) -> None:
        try:
            self._zip = ZipFile(io.BytesIO(body))
        except BadZipFile:
            raise UnreadableError("It is no Office file, or one that is damaged or needs a password.") from None
        self._names = set(self._zip.namelist())
        self._left = _MOST_XML

    def xml(self, part: str) -> Element:
        self._left -= self._zip.getinfo(part).file_size
        if self._left < 0:
            raise UnreadableError(f"It unpacks to more than {_MOST_XML // 10**6} MB of text.")
        return etree.fromstring(self._zip.read(part), etree.XMLParser(resolve_entities=False, no_network=True))

    def _relations(self, part: str) -> list[Element]:
        folder, name = posixpath.split(part)
        listed = posixpath.join(folder, "_rels", name + ".rels")
        return list(self.xml(listed).iter("{*}Relationship")) if listed in self._names else []

    def links(self, part: str) -> dict[str, str]:
        return {
            each.get("Id", ""): each.get("Target", "")
            for each in self._relations(part)
            if each.get("TargetMode") == "External"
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


def read_docx(url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    package = _Package(body)
    main = package.main_part()
    pages_of_notes: dict[tuple[str, str], int] = {}
    parts = [main, *package.parts(main, "footnotes", "endnotes", "header", "footer").values()]
    return paged_document(url, "page", (each for part in parts for each in _in_text(package, part, pages_of_notes)))


def read_pptx(url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    package = _Package(body)
    main = package.main_part()
    slides, found = package.parts(main, "slide"), []
    listed = package.xml(main).iterfind("{*}sldIdLst/{*}sldId")
    for number, slide in enumerate((slides[_attribute(each, "id")] for each in listed), 1):
        for part in (slide, *package.parts(slide, "notesSlide").values()):
            links = package.links(part)
            for element in package.xml(part).iter("{*}hlinkClick") if links else ():
                run = next(element.iterancestors("{*}r"), element)
                found.append((links.get(_attribute(element, "id"), ""), _text(run), number))
    return paged_document(url, "slide", found)


def _attribute(element: Element, name: str) -> str:
    """An attribute in any namespace, since strict and transitional Office files use different ones."""
    return next((str(value) for key, value in element.items() if str(key).endswith("}" + name)), "")


def _text(element: Element) -> str:
    return "".join(each.text or "" for each in element.iter("{*}t"))


def _in_text(package: _Package, part: str, pages_of_notes: dict[tuple[str, str], int]) -> Iterator[_Target]:
    """A part's links. Page numbers come from Word's last layout if it was saved, or else from manual page breaks."""
    root, links = package.xml(part), package.links(part)
    was_laid_out = root.find(".//{*}lastRenderedPageBreak") is not None
    page, instruction = 1, ""
    for element in root.iter(etree.Element):
        tag = str(element.tag).rpartition("}")[2]
        is_typed_break = tag == "br" and _attribute(element, "type") == "page"
        if tag == "lastRenderedPageBreak" or (is_typed_break and not was_laid_out):
            page += 1
        elif tag in ("footnoteReference", "endnoteReference"):
            pages_of_notes[tag.removesuffix("Reference"), _attribute(element, "id")] = page
        elif tag in ("footnote", "endnote"):
            page = pages_of_notes.get((tag, _attribute(element, "id")), 1)
        elif tag in ("hyperlink", "hlinkClick") and (target := links.get(_attribute(element, "id"))):
            anchor = _attribute(element, "anchor")
            yield f"{target}#{anchor}" if anchor else target, _text(element), page
        elif tag == "instrText":
            instruction += element.text or ""
        elif tag in ("fldChar", "fldSimple"):
            if field := _FIELD.search(instruction + _attribute(element, "instr")):
                yield "#".join(filter(None, field.groups())), _text(element), page
            instruction = ""
