"""OpenDocument spreadsheets, streamed with their hyperlinks."""

import datetime as dt
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from lxml import etree

from linkcheck.core.model.seeds import Value
from linkcheck.inputs.columns import Row
from linkcheck.inputs.limits import MOST_COLUMNS, MOST_ROWS, InputError
from linkcheck.inputs.tables import LONGEST_GAP, Sheet

_TABLE, _OFFICE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text", "style")
)
_HREF = "{http://www.w3.org/1999/xlink}href"
_FORMULA = re.compile(r'HYPERLINK\(\s*"([^"]*)"\s*[,;)]', re.I)


def sheets(archive: zipfile.ZipFile) -> Iterator[Sheet]:
    for head, rows in groupby(_rows(archive), key=lambda placed: placed[0]):
        yield Sheet(head.name, (row for _, row in rows), head.hidden, head.hidden_columns)


class _Head(NamedTuple):
    name: str
    hidden: bool
    hidden_columns: tuple[int, ...]


def _rows(archive: zipfile.ZipFile) -> Iterator[tuple[_Head, Row]]:
    # Sheets often end with a million empty rows, so empty rows are yielded only when a filled one follows.
    empty, last_table, sheet = 0, None, _Head("", False, ())
    hidden_styles = set()
    try:
        with archive.open("content.xml") as xml:
            tags = (f"{_TABLE}table-row", "{*}table-properties")
            for _, element in etree.iterparse(xml, tag=tags, resolve_entities=False):
                parent = next(element.iterancestors())
                if element.tag != f"{_TABLE}table-row":
                    if element.get(f"{_TABLE}display") == "false":
                        hidden_styles.add(parent.get(f"{_STYLE}name", ""))
                    continue
                table = next(element.iterancestors(f"{_TABLE}table"))
                if table is not last_table:
                    is_hidden = table.get(f"{_TABLE}style-name") in hidden_styles
                    sheet = _Head(table.get(f"{_TABLE}name", ""), is_hidden, tuple(_hidden_columns(table)))
                    empty, last_table = 0, table
                row, times = _row(element), int(element.get(f"{_TABLE}number-rows-repeated", 1))
                parent.remove(element)
                if not row.cells:
                    empty += times
                    continue
                if times > MOST_ROWS:
                    raise InputError(f"it has more than {MOST_ROWS:,} rows; split it")
                yield from ((sheet, Row([])) for _ in range(min(empty, LONGEST_GAP)))
                yield from ((sheet, Row(row.cells, row.links, hidden=row.hidden)) for _ in range(times))
                empty = 0
    except InputError:
        raise
    except (etree.XMLSyntaxError, zipfile.BadZipFile, zlib.error, ValueError, StopIteration):
        raise InputError("it is damaged, protected by a password, or no spreadsheet") from None


def _is_hidden(element: Any) -> bool:
    return bool(element.get(f"{_TABLE}visibility", "visible") != "visible")


def _hidden_columns(table: Any) -> Iterator[int]:
    start = 0
    for column in table.iter(f"{_TABLE}table-column"):
        end = min(start + int(column.get(f"{_TABLE}number-columns-repeated", 1)), MOST_COLUMNS)
        yield from range(start, end) if _is_hidden(column) else ()
        start = end


def _row(element: Any) -> Row:
    cells: list[Value] = []
    links: dict[int, str] = {}
    column = 0
    for cell in element:
        times = min(int(cell.get(f"{_TABLE}number-columns-repeated", 1)), MOST_COLUMNS)
        value, link = _value(cell), _link(cell)
        if (value != "" or link) and column < MOST_COLUMNS:
            cells += [""] * (column - len(cells)) + [value] * times
            links |= dict.fromkeys(range(column, column + times), link) if link else {}
        column += times
    return Row(cells, links, hidden=_is_hidden(element))


def _value(cell: Any) -> Value:
    kind = cell.get(f"{_OFFICE}value-type")
    if kind in ("float", "currency", "percentage"):
        number = float(cell.get(f"{_OFFICE}value", 0))
        return int(number) if number.is_integer() and abs(number) < 1e15 else number
    if kind == "boolean":
        return bool(cell.get(f"{_OFFICE}boolean-value") == "true")
    if kind == "date":
        written = cell.get(f"{_OFFICE}date-value", "")
        return dt.datetime.fromisoformat(written) if "T" in written else dt.date.fromisoformat(written)
    for space in cell.iter(f"{_TEXT}s"):
        space.text = " " * min(int(space.get(f"{_TEXT}c", 1)), 1000)
    return "\n".join("".join(paragraph.itertext()) for paragraph in cell.iterchildren(f"{_TEXT}p"))


def _link(cell: Any) -> str:
    if match := _FORMULA.search(cell.get(f"{_TABLE}formula", "")):
        return match[1]
    href = next((str(anchor.get(_HREF, "")) for anchor in cell.iter(f"{_TEXT}a")), "")
    return "" if href.startswith("#") else href
