"""Finds the files (parts) in an XLSX archive, and reads hyperlinks, hidden cells and formulas from a sheet's XML."""

import posixpath
import re
import zipfile
from collections import defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from lxml import etree

from linkcheck.inputs.columns import letters_to_index
from linkcheck.inputs.limits import MOST_COLUMNS

Links = dict[int, dict[int, str]]  # by row and column

WORKBOOK = "xl/workbook.xml"
PARSER = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)

_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?([0-9]{1,7})")
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})([0-9]+)"[^<>]*(?<!/)>')
_HIDDEN_COLUMNS = re.compile(rb'<(?:\w+:)?col\s[^<>]*hidden="(?:1|true)"[^<>]*>')
_HIDDEN_ROW = re.compile(rb'row r="([0-9]+)"[^<>]*hidden="(?:1|true)"')
# A formula with no saved value, as libraries write it. One that evaluated to empty text has t="str" instead.
_UNCOMPUTED = re.compile(
    rb'c r="([A-Z]{1,3})([0-9]+)"(?![^<>]*t="str")[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)
_FORMULA = re.compile(r'\s*=?HYPERLINK\(\s*"((?:[^"]|"")*)"\s*[,;)]', re.I)
_MOST_CELLS_A_LINK = 100_000
_LONGEST_CELL = 10_000  # bytes, with its formula


@dataclass
class Survey:
    """What one pass over a sheet's XML shows. Rows and columns count from 0."""

    filled_columns: set[int] = field(default_factory=set)
    filled_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    hidden_rows: set[int] = field(default_factory=set)
    uncomputed: set[tuple[int, int]] = field(default_factory=set)  # formulas that were saved without a value
    links: Links = field(default_factory=dict)

    @property
    def width(self) -> int:
        return max(self.filled_columns, default=-1) + 1

    def with_columns_moved(self, moved: dict[int, int]) -> "Survey":
        if not moved:
            return self
        return replace(
            self,
            filled_columns={moved.get(column, column) for column in self.filled_columns},
            hidden_columns={moved.get(column, column) for column in self.hidden_columns & self.filled_columns},
            uncomputed={(row, moved.get(column, column)) for row, column in self.uncomputed},
            links={row: {moved.get(at, at): url for at, url in each.items()} for row, each in self.links.items()},
        )


def sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Maps each sheet's name to its file in the archive."""
    if WORKBOOK not in archive.namelist():
        return {}
    targets = relations(archive, WORKBOOK)
    listed = etree.fromstring(archive.read(WORKBOOK), PARSER).iter("{*}sheet")
    paths = {sheet.get("name", ""): part_at(WORKBOOK, targets.get(relation(sheet), "")) for sheet in listed}
    return {name: path for name, path in paths.items() if path in archive.namelist()}


def part_at(origin: str, target: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(origin), target)).lstrip("/")


def relations(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    folder, name = posixpath.split(part)
    if (path := f"{folder}/_rels/{name}.rels") not in archive.namelist():
        return {}
    return {each.get("Id", ""): each.get("Target", "") for each in etree.fromstring(archive.read(path), PARSER)}


def relation(element: Any) -> str:
    return next((str(value) for name, value in element.attrib.items() if name.endswith("}id")), "")


def corners(reference: str) -> list[tuple[int, int]]:
    """The row and column of each cell that a reference such as A1:C9 names."""
    return [(int(row) - 1, letters_to_index(letters)) for letters, row in _REFERENCE.findall(reference)]


def survey(archive: zipfile.ZipFile, part: str) -> Survey:
    found, has_links, tail = Survey(), False, b""
    with archive.open(part) as xml:
        while chunk := xml.read(1 << 20):
            window, tail = tail + chunk, chunk[-_LONGEST_CELL:]
            has_links = has_links or b"hyperlink" in window.lower()
            cells = _FILLED_CELL.findall(window)
            found.filled_columns.update(letters_to_index(each.decode()) for each in {each for each, _ in cells})
            found.filled_rows.update(int(row) - 1 for row in {row for _, row in cells})
            for tag in _HIDDEN_COLUMNS.findall(window) if b"hidden=" in window else ():
                span = {name: int(number) for name, number in re.findall(rb'\b(min|max)="([0-9]+)"', tag)}
                found.hidden_columns.update(range(span[b"min"] - 1, min(span[b"max"], MOST_COLUMNS)))
            found.hidden_rows.update(int(row) - 1 for row in _HIDDEN_ROW.findall(window))
            for letters, row in _UNCOMPUTED.findall(window) if b"</f>" in window else ():
                found.uncomputed.add((int(row) - 1, letters_to_index(letters.decode())))
    found.hidden_columns &= set(range(found.width))
    found.links = _links(archive, part) if has_links else {}
    return found


def _links(archive: zipfile.ZipFile, part: str) -> Links:
    links: Links = defaultdict(dict)
    targets = relations(archive, part)
    with archive.open(part) as xml:
        for _, element in etree.iterparse(xml, tag=("{*}f", "{*}hyperlink", "{*}row"), resolve_entities=False):
            reference, url = "", ""
            if str(element.tag).endswith("}f"):
                if match := _FORMULA.match(element.text or ""):
                    reference, url = next(element.iterancestors()).get("r", ""), match[1].replace('""', '"')
            elif target := targets.get(relation(element)):
                # Excel stores a URL's fragment separately, in `location`.
                reference, url = element.get("ref", ""), "#".join(filter(None, (target, element.get("location"))))
            for row, column in _cells(reference) if url else ():
                links[row][column] = url
            element.clear()
    return links


def _cells(reference: str) -> list[tuple[int, int]]:
    ends = corners(reference)
    if not ends:
        return []
    rows, columns = (range(first, last + 1) for first, last in zip(ends[0], ends[-1], strict=True))
    if len(rows) * len(columns) > _MOST_CELLS_A_LINK:
        return ends[:1]
    return [(row, column) for row in rows for column in columns]
