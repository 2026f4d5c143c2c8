"""The user's own workbook with result columns appended, for --keep-workbook.

No library preserves everything that a workbook may hold, so none is used: cells are added to the XML of the checked
sheets, styles and table ranges are extended, and every other part of the archive is copied byte for byte.
"""

import copy
import io
import zipfile
from collections.abc import Iterable
from typing import IO, Any

from lxml import etree

from linkcheck.inputs import excel_parts
from linkcheck.reports.grids import Grid
from linkcheck.reports.kept_sheet import KeptSheet, as_xml, child
from linkcheck.reports.sheets import COLOURS


def write(original: bytes, grids: Iterable[Grid], out: IO[bytes]) -> None:
    archive = zipfile.ZipFile(io.BytesIO(original))
    parts, changed = excel_parts.sheet_parts(archive), {}
    styles: dict[str, int] = {}
    for target in excel_parts.relations(archive, excel_parts.WORKBOOK).values():
        if target.endswith("styles.xml"):
            part = excel_parts.part_at(excel_parts.WORKBOOK, target)
            root = etree.fromstring(archive.read(part), excel_parts.PARSER)
            styles = _verdict_styles(root)
            changed[part] = as_xml(root)
    sheets = {
        parts[grid.head.name]: KeptSheet(archive.read(parts[grid.head.name]), grid, styles)
        for grid in grids
        if grid.is_input
    }
    for part, sheet in sheets.items():
        for target in excel_parts.relations(archive, part).values():
            table = excel_parts.part_at(part, target)
            if "tables/" in table and table in archive.namelist():
                root = etree.fromstring(archive.read(table), excel_parts.PARSER)
                if _widen_table(root, sheet):
                    changed[table] = as_xml(root)
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as written:
        for name in dict.fromkeys(archive.namelist()):
            if name in sheets:
                with written.open(name, "w") as xml:
                    sheets[name].write(xml)
            else:
                written.writestr(name, changed.get(name) or archive.read(name))


def _verdict_styles(root: Any) -> dict[str, int]:
    """Adds a cell format for each verdict, unless an earlier report did. Returns each verdict's format index."""
    fills, formats = root.find("{*}fills"), root.find("{*}cellXfs")
    if fills is None or formats is None or not len(formats):
        return {}
    styles = {}
    for verdict, colour in COLOURS.items():
        fill = child(fills, "fill")
        child(child(fill, "patternFill", patternType="solid"), "fgColor", rgb=f"FF{colour}")
        cell_format = copy.deepcopy(formats[0])
        cell_format.attrib.update({"fillId": str(_deduplicated(fills, fill)), "applyFill": "1"})
        formats.append(cell_format)
        styles[verdict] = _deduplicated(formats, cell_format)
    return styles


def _deduplicated(parent: Any, added: Any) -> int:
    """Returns the index of the child just added. If an equal child exists, removes the new one and returns that."""
    written = [etree.tostring(each, with_tail=False) for each in parent]
    index = written.index(written[-1])
    if index < len(parent) - 1:
        parent.remove(added)
    parent.set("count", str(len(parent)))
    return index


def _widen_table(root: Any, sheet: KeptSheet) -> bool:
    """Extends an Excel table over the result columns. Otherwise sorting it would leave verdicts in the wrong rows."""
    reference, columns = sheet.widened(root.get("ref", "")), root.find("{*}tableColumns")
    if reference is None or columns is None or root.get("headerRowCount") == "0" or root.get("tableType"):
        return False
    own = sheet.start - excel_parts.corners(reference)[0][1]
    del columns[own:]
    first_id = max((int(each.get("id", 0)) for each in columns), default=0) + 1
    for number, heading in enumerate(sheet.headings, first_id):
        child(columns, "tableColumn", id=str(number), name=heading)
    columns.set("count", str(len(columns)))
    root.set("ref", reference)
    for each in root.iterfind("{*}autoFilter"):
        each.set("ref", sheet.widened(each.get("ref", "")) or reference)
    return True
