"""The Markdown cells of a Jupyter notebook. Offsets are those in the JSON file, and no cell is run."""

import json
import re
from dataclasses import replace
from typing import Any

from linkcheck.core.documents import markdown
from linkcheck.core.documents.registry import UnreadableError
from linkcheck.core.documents.scans import Dialect, Place, Scan

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"(\s*:)?')
_CHARACTER = re.compile(r"\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\u....|\\.|.", re.S)
_CELL_BREAK = "\n\n"


def scan(source: str, dialect: Dialect) -> Scan:
    # Replace each string value by its span, since the JSON parser does not report positions.
    with_spans = _STRING.sub(lambda match: match[0] if match[1] else f'{{"at":{[*match.span()]}}}', source)
    try:
        notebook = json.loads(with_spans)
        sheets = [notebook] if "cells" in notebook else notebook["worksheets"]
    except (ValueError, KeyError, TypeError):
        raise UnreadableError("It is no Jupyter notebook, or a damaged one.") from None
    dialect = replace(dialect, slugs=(*dialect.slugs, "jupyter"))
    found, prose = Scan(), []
    for cell in (cell for sheet in sheets for cell in sheet["cells"]):
        if _joined(source, cell["cell_type"])[0] != "markdown":
            continue
        text, starts, ends = _joined(source, cell["source"])
        scanned = markdown.scan(text, dialect)
        linked = [place for place in scanned.places if place.target and not place.target.startswith("attachment:")]
        found.places += (_in_file(place, starts, ends) for place in linked)
        found.undefined += (_in_file(place, starts, ends) for place in scanned.undefined)
        found.anchors += scanned.anchors
        prose.append(scanned.prose)
    found.prose = _CELL_BREAK.join(prose)
    return found


def _joined(source: str, strings: Any) -> tuple[str, list[int], list[int]]:
    """The text of one string or a list of them, and where each of its characters starts and ends in the file."""
    spans = [each["at"] for each in (strings if isinstance(strings, list) else [strings])]
    characters = [match.span() for start, end in spans for match in _CHARACTER.finditer(source, start + 1, end - 1)]
    text = "".join(json.loads(source[start:end]) for start, end in spans).encode(errors="replace").decode()
    return text, [start for start, _ in characters], [end for _, end in characters]


def _in_file(place: Place, starts: list[int], ends: list[int]) -> Place:
    used_at = None if place.used_at is None else starts[place.used_at]
    return place._replace(start=starts[place.start], end=ends[place.end - 1], used_at=used_at)
