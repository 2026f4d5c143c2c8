"""Excel workbooks. Calamine reads the values but not hyperlinks, so those come from the sheets' XML."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import IO, Any

from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from linkcheck.core.model.seeds import Value
from linkcheck.inputs import excel_parts
from linkcheck.inputs.columns import Row, index_to_letters
from linkcheck.inputs.excel_parts import Survey
from linkcheck.inputs.limits import MOST_CELLS, InputError
from linkcheck.inputs.tables import LONGEST_GAP, Sheet

_PLACE = re.compile(rb'((?:c|row) r=")([A-Z]{0,3})([0-9]+)"')
_MANY_EMPTY_ROWS = 10_000
_MANY_EMPTY_COLUMNS = 100


def sheets(stream: IO[bytes], archive: zipfile.ZipFile | None, keeps_columns: bool) -> Iterator[Sheet]:
    """`archive` is None for the old binary XLS format. With `keeps_columns`, none is moved to close a gap."""
    parts = excel_parts.sheet_parts(archive) if archive else {}
    surveys = {name: excel_parts.survey(archive, part) for name, part in parts.items()} if archive else {}
    # Calamine allocates a sheet's whole rectangle, so long gaps between its cells are removed before it reads the file.
    moved = {name: {} if keeps_columns else _columns_to_move(survey) for name, survey in surveys.items()}
    surveys = {name: survey.with_columns_moved(moved[name]) for name, survey in surveys.items()}
    kept = {name: _rows_to_keep(survey) for name, survey in surveys.items()}
    if archive and (changes := {parts[name]: (kept[name], moved[name]) for name in parts if kept[name] or moved[name]}):
        stream = _without_gaps(archive, changes)
    stream.seek(0)
    book = CalamineWorkbook.from_filelike(stream)
    for sheet in book.sheets_metadata:
        survey = surveys.get(sheet.name, Survey())
        rows = _rows(book.get_sheet_by_name(sheet.name, load_merged_cells=False), survey, kept.get(sheet.name))
        is_hidden = sheet.visible != SheetVisibleEnum.Visible
        uncomputed = Counter(column for row, column in survey.uncomputed if column not in survey.links.get(row, ()))
        is_very_hidden = sheet.visible == SheetVisibleEnum.VeryHidden
        yield Sheet(sheet.name, rows, is_hidden, tuple(sorted(survey.hidden_columns)), uncomputed, is_very_hidden)


def _columns_to_move(survey: Survey) -> dict[int, int]:
    """The new place of each filled column that has a wide gap somewhere to its left."""
    moved, shift = dict[int, int](), 0
    for left, column in pairwise(sorted(survey.filled_columns)):
        shift += column - left - 2 if column - left > _MANY_EMPTY_COLUMNS else 0
        moved |= {column: column - shift} if shift else {}
    return moved


def _rows_to_keep(survey: Survey) -> list[int] | None:
    """The row numbers left after long gaps are shortened, or None for all. Raises if the sheet is still too large."""
    height, kept = max(survey.filled_rows, default=0) + 1, None
    if height - len(survey.filled_rows) > _MANY_EMPTY_ROWS:
        kept = list[int]()
        for row in sorted(survey.filled_rows):
            kept += range(max(kept[-1] + 1 if kept else 0, row - LONGEST_GAP), row + 1)
    if survey.width * (len(kept) if kept else height) > MOST_CELLS:
        raise InputError(f"a sheet spans {height:,} rows by {survey.width:,} columns, more than {MOST_CELLS:,} cells")
    return kept


def _without_gaps(archive: zipfile.ZipFile, changes: dict[str, tuple[list[int] | None, dict[int, int]]]) -> IO[bytes]:
    with zipfile.ZipFile(copy := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
        for name in archive.namelist():
            content = b"" if "media/" in name else archive.read(name)
            out.writestr(name, _renumbered(content, *changes[name]) if name in changes else content)
    return copy


def _renumbered(xml: bytes, kept: list[int] | None, moved: dict[int, int]) -> bytes:
    numbers = {old + 1: new for new, old in enumerate(kept or (), 1)}
    letters = {index_to_letters(old).encode(): index_to_letters(new).encode() for old, new in moved.items()}

    def place(match: re.Match[bytes]) -> bytes:
        row = numbers.get(int(match[3]), 1) if kept else int(match[3])
        return b'%s%s%d"' % (match[1], letters.get(match[2], match[2]), row)

    return _PLACE.sub(place, xml)


def _rows(sheet: Any, survey: Survey, numbers: list[int] | None) -> Iterator[Row]:
    indent, number = [""] * (sheet.start[1] if sheet.start else 0), -1
    for place, cells in enumerate(sheet.iter_rows(preserve_errors=True) if sheet.start else ()):
        values = [cell if type(cell) is str else _value(cell) for cell in cells]
        number = numbers[place] if numbers else place
        yield _row(indent + values, number, survey)
    # Calamine stops at the last saved value, but HYPERLINK formulas without a value may lie below that.
    for below in sorted({row for row, _ in survey.uncomputed if row > number and row in survey.links}):
        yield _row([], below, survey)


def _value(cell: Value | CellError) -> Value:
    if isinstance(cell, CellError):
        return cell.value
    # Workbooks keep every number as a float.
    return int(cell) if type(cell) is float and cell.is_integer() and abs(cell) < 1e15 else cell


def _row(cells: list[Value], number: int, survey: Survey) -> Row:
    links = survey.links.get(number)
    for column in links or ():
        if (number, column) in survey.uncomputed:
            cells += [""] * (column + 1 - len(cells))
    return Row(cells, links, number=number, hidden=number in survey.hidden_rows)
