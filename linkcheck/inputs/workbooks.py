"""Excel workbooks, read by calamine. It knows no hyperlinks, so those come from the sheets' XML."""

from __future__ import annotations

import posixpath
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from typing import IO, Any

from lxml import etree
from python_calamine import CalamineError, CalamineWorkbook, PasswordError

from linkcheck.inputs import opendocument
from linkcheck.inputs.columns import Row, letters_to_index
from linkcheck.inputs.limits import MOST_CELLS, MOST_SHEET_BYTES, InputError
from linkcheck.inputs.tables import Sheet

Links = dict[int, dict[int, str]]  # by row and column

_REFERENCE = re.compile(r"\$?([A-Z]{1,3})\$?([0-9]{1,7})")
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})([0-9]+)"[^<>]*(?<!/)>')
_FORMULA = re.compile(r'\s*=?HYPERLINK\(\s*"((?:[^"]|"")*)"\s*[,;)]', re.I)
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True)
_MOST_CELLS_A_LINK = 100_000
_DAMAGED_ARCHIVE = (zipfile.BadZipFile, zlib.error, KeyError, EOFError, RuntimeError, ValueError, OSError)


def sheets(stream: IO[bytes]) -> Iterator[Sheet]:
    try:
        archive = zipfile.ZipFile(stream) if stream.read(2) == b"PK" else None
        parts = _checked_parts(archive) if archive else {}
        if archive and "content.xml" in archive.namelist():
            yield from opendocument.sheets(archive)
            return
        links = {name: _inspect(archive, part) for name, part in parts.items()} if archive else {}
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
        for name in book.sheet_names:
            yield Sheet(name, _rows(book.get_sheet_by_name(name), links.get(name, {})))
    except PasswordError:
        raise InputError("it is protected by a password; save a copy without one") from None
    except InputError:
        raise
    except (CalamineError, etree.XMLSyntaxError, *_DAMAGED_ARCHIVE):
        raise InputError("it is damaged, or is no spreadsheet") from None


def _checked_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """By sheet name, its file in the archive."""
    if sum(each.file_size for each in archive.infolist() if "media/" not in each.filename) > MOST_SHEET_BYTES:
        raise InputError(f"it inflates to more than {MOST_SHEET_BYTES:,} bytes; save it as CSV")
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    targets = _relations(archive, "xl/workbook.xml")
    listed = etree.fromstring(archive.read("xl/workbook.xml"), _PARSER).iter("{*}sheet")
    paths = {sheet.get("name", ""): posixpath.join("xl", targets.get(_relation(sheet), "")) for sheet in listed}
    return {
        name: path
        for name, found in paths.items()
        if (path := posixpath.normpath(found).lstrip("/")) in archive.namelist()
    }


def _relations(archive: zipfile.ZipFile, part: str) -> dict[str, str]:
    folder, name = posixpath.split(part)
    if (path := f"{folder}/_rels/{name}.rels") not in archive.namelist():
        return {}
    return {each.get("Id", ""): each.get("Target", "") for each in etree.fromstring(archive.read(path), _PARSER)}


def _relation(element: Any) -> str:
    return next((str(value) for name, value in element.attrib.items() if name.endswith("}id")), "")


def _inspect(archive: zipfile.ZipFile, part: str) -> Links:
    """Refuses a sheet that would not fit in memory, since calamine fills the whole rectangle, and finds its links."""
    widest, last_row, has_links, tail = 0, 0, False, b""
    with archive.open(part) as xml:
        while chunk := xml.read(1 << 20):
            window, tail = tail + chunk, chunk[-200:]
            has_links = has_links or b"hyperlink" in window.lower()
            if cells := _FILLED_CELL.findall(window):
                widest = max(
                    widest, *(letters_to_index(letters.decode()) + 1 for letters in {cell[0] for cell in cells})
                )
                last_row = max(last_row, int(cells[-1][1]))
    if widest * last_row > MOST_CELLS:
        raise InputError(f"a sheet spans {last_row:,} rows by {widest:,} columns, more than {MOST_CELLS:,} cells")
    return _links(archive, part) if has_links else {}


def _links(archive: zipfile.ZipFile, part: str) -> Links:
    links: Links = defaultdict(dict)
    targets = _relations(archive, part)
    with archive.open(part) as xml:
        for _, element in etree.iterparse(xml, tag=("{*}f", "{*}hyperlink", "{*}row"), resolve_entities=False):
            reference, url = "", ""
            if str(element.tag).endswith("}f"):
                if match := _FORMULA.match(element.text or ""):
                    reference, url = next(element.iterancestors()).get("r", ""), match[1].replace('""', '"')
            elif target := targets.get(_relation(element)):
                # Excel keeps a URL's fragment apart.
                reference, url = element.get("ref", ""), "#".join(filter(None, (target, element.get("location"))))
            for row, column in _cells(reference) if url else ():
                links[row][column] = url
            element.clear()
    return links


def _cells(reference: str) -> list[tuple[int, int]]:
    corners = [(int(row) - 1, letters_to_index(letters)) for letters, row in _REFERENCE.findall(reference)]
    if not corners:
        return []
    rows, columns = (range(first, last + 1) for first, last in zip(corners[0], corners[-1], strict=True))
    return (
        [(row, column) for row in rows for column in columns]
        if len(rows) * len(columns) <= _MOST_CELLS_A_LINK
        else corners[:1]
    )


def _rows(sheet: Any, links: Links) -> Iterator[Row]:
    if sheet.start is None:
        return
    indent = [""] * sheet.start[1]
    for number, cells in enumerate(sheet.iter_rows()):
        # Workbooks keep every number as a float.
        values = [
            int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e15 else cell for cell in cells
        ]
        yield Row(indent + values, links.get(number))
