"""Appends cells to a sheet's XML. Rows are edited as bytes, since a parsed tree would take ten times the memory."""

import copy
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import IO, Any
from xml.sax.saxutils import escape

from lxml import etree
from xlsxwriter.utility import xl_col_to_name, xl_range

from linkcheck.core.model.errors import RunError
from linkcheck.core.model.seeds import Value
from linkcheck.core.text import printable
from linkcheck.inputs import excel_parts
from linkcheck.inputs.columns import letters_to_index
from linkcheck.inputs.limits import MOST_COLUMNS
from linkcheck.reports import grids
from linkcheck.reports.sheets import LONGEST_TEXT, WIDTHS

_DATA = re.compile(rb"<(\w+:|)sheetData\b[^<>]*>")
_ROW = re.compile(rb"<(?:\w+:)?row\b([^<>]*?)(?:/>|>(.*?)</(?:\w+:)?row>)", re.S)
_CELL = re.compile(rb"<(?:\w+:)?c\b([^<>]*?)(?:/>|>(.*?)</(?:\w+:)?c>)", re.S)
_PLACED_CELL = re.compile(rb"""<(?:\w+:)?c\b[^<>]*?\sr=["']([A-Z]+)[^<>/]*(/?)>""")
_CELL_WITHOUT_PLACE = re.compile(rb"<(?:\w+:)?c\b(?![^<>]*\sr=)")
_POSITION = re.compile(rb"""\sr=["']([A-Z]*)([0-9]+)""")
_STYLE = re.compile(rb"""\ss=["']([0-9]+)""")
_SPANS = re.compile(rb"""\sspans=["'][^"']*["']""")
_ROWS_GO_HERE = b"<!--rows-->"
_FORMATTED_MARGIN = 10  # our columns go after empty but formatted ones, unless there are more of those than this


def child(parent: Any, name: str, /, **attributes: str) -> Any:
    return etree.SubElement(parent, etree.QName(etree.QName(parent).namespace, name), attributes)


def as_xml(root: Any) -> bytes:
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))


class KeptSheet:
    """One checked sheet. Rows and columns count from 0. The result columns are `range(start, end)`."""

    def __init__(self, xml: bytes, grid: grids.Grid, verdict_styles: dict[str, int]) -> None:
        self._grid, self._styles = grid, verdict_styles
        data = _DATA.search(xml)
        assert data is not None  # its rows were read
        self._prefix, rows_end = data[1].decode(), xml.rindex(b"</%ssheetData>" % data[1])
        self._rows = xml[data.end() : rows_end]
        self._frame = etree.fromstring(xml[: data.end()] + _ROWS_GO_HERE + xml[rows_end:], excel_parts.PARSER)
        self._header_row, self._old = grid.head.header_row, range(*grid.head.replaced or (0, 0))
        self.headings = [*map(printable, grids.headings(grid.appended, grid.head.columns))]
        self._are_placed = not _CELL_WITHOUT_PLACE.search(self._rows)
        self._used = self._used_columns()
        own_width = self._width_without_old_verdicts()
        fits_in_place = self._old and (len(self.headings) <= len(self._old) or own_width <= self._old.start)
        self.start = self._old.start if fits_in_place else own_width
        self.end = self.start + len(self.headings)
        if self.end > MOST_COLUMNS:
            raise RunError(f"the sheet {grid.head.name!r} has no room for more columns")

    def _used_columns(self) -> set[tuple[int, bool]]:
        """Pairs of a used column and whether a cell in it has content, rather than only a format."""
        if self._are_placed:
            found = {cell.groups() for cell in _PLACED_CELL.finditer(self._rows)}
            return {(letters_to_index(letters.decode()), not slash) for letters, slash in found}
        return {(column, bool(cell[2])) for _, row in self._numbered_rows() for column, cell in _cells(row[2])}

    @cached_property
    def _replaced_cells(self) -> re.Pattern[bytes] | None:
        """Matches where a row's old result cells begin, or else its end. None if rows can't simply be cut there."""
        is_sound = all((column in self._old) == (column >= self.start) for column, _ in self._used)
        letters = "|".join(map(xl_col_to_name, self._old))
        pattern = rf"""<(?:\w+:)?c\b[^<>]*?\sr=["'](?:{letters})[0-9]|\Z""" if letters else r"\Z"
        return re.compile(pattern.encode()) if is_sound and self._are_placed else None

    def _numbered_rows(self) -> Iterator[tuple[int, re.Match[bytes]]]:
        number = -1
        for row in _ROW.finditer(self._rows):
            position = _POSITION.search(row[1])
            number = int(position[2]) - 1 if position else number + 1
            yield number, row

    def _width_without_old_verdicts(self) -> int:
        own = [(column, is_filled) for column, is_filled in self._used if column not in self._old]
        formatted = max((column + 1 for column, _ in own), default=0)
        filled = max((column + 1 for column, is_filled in own if is_filled), default=0)
        for merged in self._frame.iterfind("{*}mergeCells/{*}mergeCell"):
            filled = max(filled, excel_parts.corners(merged.get("ref", "A1"))[-1][1] + 1)
        return max(filled, formatted) if formatted <= filled + _FORMATTED_MARGIN else filled

    def widened(self, reference: str) -> str | None:
        """Extends a range that starts in the header row and touches the result columns to cover them. Else None."""
        corners = excel_parts.corners(reference)
        if len(corners) != 2 or corners[0][0] != self._header_row:
            return None
        (top, left), (bottom, right) = corners
        if not left < self.start <= right + 1 or right >= max(self.start, self._old.stop):
            return None
        return str(xl_range(top, left, bottom, self.end - 1))

    def write(self, out: IO[bytes]) -> None:
        self._adjust_frame()
        before, after = as_xml(self._frame).split(_ROWS_GO_HERE)
        out.write(before)
        lines, batch = iter(self._grid.lines), []
        line = next(lines, None)
        for number, row in self._numbered_rows():
            while line and line.number < number:
                line = next(lines, None)
            if number == self._header_row:
                batch.append(self._extended(number, row, self.headings, is_header=True))
            elif line and line.number == number and any(line.results):
                batch.append(self._extended(number, row, self._grid.our_cells(line)))
            else:
                is_below_header = number > (self._header_row or 0)
                batch.append(self._extended(number, row, ()) if self._old and is_below_header else row[0])
            if len(batch) == 1000:
                out.write(b"".join(batch))
                batch.clear()
        out.write(b"".join(batch) + after)

    def _extended(self, number: int, row: re.Match[bytes], values: Sequence[Value], is_header: bool = False) -> bytes:
        before, after = self._own_cells(row[2] or b"")
        # The new headings get the style of the user's last heading.
        looks = [_STYLE.search(cell[1]) for _, cell in _cells(before) if cell[2]] if is_header else []
        heading_style = int(looks[-1][1]) if looks and looks[-1] else None
        ours = []
        for (letters, name), value in zip(self._our_columns, values, strict=False):
            if value is not None and value != "":
                style = heading_style if is_header else self._styles.get(str(value)) if name == "verdict" else None
                ours.append(self._cell(f"{letters}{number + 1}", value, style))
        prefix, cells = self._prefix.encode(), before + "".join(ours).encode() + after
        return b"<%srow%s>%s</%srow>" % (prefix, _SPANS.sub(b"", row[1]), cells, prefix)

    @cached_property
    def _our_columns(self) -> list[tuple[str, str]]:
        return [(xl_col_to_name(column), name) for column, (name, _) in enumerate(self._grid.appended, self.start)]

    def _own_cells(self, content: bytes) -> tuple[bytes, bytes]:
        """The XML of the user's cells before and after the result columns. Most sheets need only one search for it."""
        if self._replaced_cells and (first := self._replaced_cells.search(content, 0 if self._old else len(content))):
            return content[: first.start()], b""
        own = [(column, cell[0]) for column, cell in _cells(content) if column not in self._old]
        return b"".join(xml for at, xml in own if at < self.start), b"".join(xml for at, xml in own if at >= self.end)

    def _cell(self, reference: str, value: Value, style: int | None) -> str:
        p = self._prefix
        opening = f'<{p}c r="{reference}"' if style is None else f'<{p}c r="{reference}" s="{style}"'
        if isinstance(value, int):
            kind = "b" if isinstance(value, bool) else "n"
            return f'{opening} t="{kind}"><{p}v>{int(value)}</{p}v></{p}c>'
        text = escape(printable(str(value))[:LONGEST_TEXT])
        return f'{opening} t="inlineStr"><{p}is><{p}t xml:space="preserve">{text}</{p}t></{p}is></{p}c>'

    def _adjust_frame(self) -> None:
        for dimension in self._frame.iterfind("{*}dimension"):
            bottom, right = excel_parts.corners("A1:" + dimension.get("ref", ""))[-1]
            dimension.set("ref", xl_range(0, 0, bottom, max(right, self.end - 1)))
        for each in self._frame.iterfind("{*}autoFilter"):
            each.set("ref", self.widened(each.get("ref", "")) or each.get("ref", ""))
        columns = self._frame.find("{*}cols")
        if columns is None:
            columns = child(self._frame, "cols")
            self._frame.findall("{*}sheetData")[0].addprevious(columns)
        self._set_widths(columns)

    def _set_widths(self, columns: Any) -> None:
        """Column ranges may not overlap, so existing ones are split around the result columns. They count from 1."""
        for column in list(columns):
            first, last = int(column.get("min")), int(column.get("max"))
            columns.remove(column)
            for low, high in ((first, min(last, self.start)), (max(first, self.end + 1), last)):
                if low <= high:
                    columns.append(part := copy.deepcopy(column))
                    part.attrib.update({"min": str(low), "max": str(high)})
        ours = zip(self._grid.appended, self.headings, strict=True)
        for number, ((name, _), heading) in enumerate(ours, self.start + 1):
            width = max(WIDTHS.get(name, 0), len(heading) + 4)
            child(columns, "col", min=str(number), max=str(number), width=str(width), customWidth="1")
        columns[:] = sorted(columns, key=lambda column: int(column.get("min")))


def _cells(content: bytes | None) -> Iterator[tuple[int, re.Match[bytes]]]:
    column = -1
    for cell in _CELL.finditer(content or b""):
        position = _POSITION.search(cell[1])
        column = letters_to_index(position[1].decode()) if position else column + 1
        yield column, cell
