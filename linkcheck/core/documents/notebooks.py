"""The Markdown cells of a Jupyter notebook. Offsets are those in the JSON file, and no cell is run."""

import json
import re
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import msgspec

from linkcheck.core.documents import markdown
from linkcheck.core.documents.registry import UnreadableError
from linkcheck.core.documents.scans import Dialect, Place, Scan

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*:)?')
_ESCAPE = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.")
_CELL_BREAK = "\n\n"
_decoder = json.JSONDecoder()


class _Cell(msgspec.Struct):
    cell_type: str
    source: str | list[str] | None = None


class _Sheet(msgspec.Struct):
    cells: list[_Cell]


class _OldNotebook(msgspec.Struct):
    worksheets: list[_Sheet]


def _markdown_cells(source: str) -> list["_Text"]:
    # Replace each string value by its offset, since the JSON parser does not report positions.
    with_offsets = _STRING.sub(lambda match: match[0] if match[1] else f'"{match.start()}"', source)
    try:
        notebook = json.loads(with_offsets)
        is_old = isinstance(notebook, dict) and "worksheets" in notebook and "cells" not in notebook
        sheets = msgspec.convert(notebook, _OldNotebook).worksheets if is_old else [msgspec.convert(notebook, _Sheet)]
        cells = (cell for sheet in sheets for cell in sheet.cells)
        return [_Text(source, cell.source or []) for cell in cells if _Text(source, cell.cell_type).text == "markdown"]
    except json.JSONDecodeError as error:
        cause = f"its JSON is not valid at line {error.lineno}"
    except msgspec.ValidationError as error:
        cause = str(error)
    raise UnreadableError(f"It is no Jupyter notebook, or a damaged one: {cause}.")


def scan(source: str, dialect: Dialect) -> Scan:
    dialect = replace(dialect, slugs=(*dialect.slugs, "jupyter"))
    found, prose = Scan(), []
    for joined in _markdown_cells(source):
        scanned = markdown.scan(joined.text, dialect)
        linked = [place for place in scanned.places if place.target and not place.target.startswith("attachment:")]
        found.places += map(joined.in_file, linked)
        found.undefined += map(joined.in_file, scanned.undefined)
        found.anchors += scanned.anchors
        prose.append(scanned.prose)
    found.prose = _CELL_BREAK.join(prose)
    return found


class _Text:
    """One string of the file, or a list of them joined."""

    def __init__(self, source: str, strings: str | list[str]) -> None:
        self._source = source
        self._starts = [int(each) for each in (strings if isinstance(strings, list) else [strings])]
        decoded = [_decoder.raw_decode(source, start) for start in self._starts]
        self._ends = [end for _, end in decoded]
        self.text = "".join(text for text, _ in decoded).encode(errors="replace").decode()

    def in_file(self, place: Place) -> Place:
        start, end = self._span(place.start)[0], self._span(place.end - 1)[1]
        used_at = None if place.used_at is None else self._span(place.used_at)[0]
        return place._replace(start=start, end=end, used_at=used_at)

    def _span(self, offset: int) -> tuple[int, int]:
        """Where the character at this offset of the text stands in the file."""
        in_text, in_file = self._runs
        run = bisect_right(in_text, offset) - 1
        start = in_file[run] + offset - in_text[run]
        escape = _ESCAPE.match(self._source, start)
        return start, escape.end() if escape else start + 1

    @cached_property
    def _runs(self) -> tuple[Sequence[int], Sequence[int]]:
        """The offsets in the text and in the file after each opening quote and escape. In between, they keep step."""
        in_text, in_file, offset = array("q"), array("q"), 0
        for start, end in zip(self._starts, self._ends, strict=True):
            at = start + 1
            in_text.append(offset)
            in_file.append(at)
            for escape in _ESCAPE.finditer(self._source, start, end):
                offset, at = offset + escape.start() - at + 1, escape.end()
                in_text.append(offset)
                in_file.append(at)
            offset += end - 1 - at
        return in_text, in_file
