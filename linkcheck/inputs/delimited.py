"""CSV and TSV, with the delimiter detected from the first rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from linkcheck.core import urls
from linkcheck.inputs.columns import Row
from linkcheck.inputs.decoding import Text
from linkcheck.inputs.limits import LONGEST_LINE, InputError
from linkcheck.inputs.tables import Sheet

_DELIMITERS = "\t;,|"
_NONE = "\x1f"  # a delimiter that never occurs, for a one-column table whose URLs may hold unquoted commas
_EXCELS_HINT = re.compile(r'"?sep=(.)"?\r?\n', re.I)
_SAMPLE = 200

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))


def sheet(text: Text, name: str, is_table: bool) -> Sheet | None:
    """The table in the text, or None where it is a plain list."""
    hint = _EXCELS_HINT.match(text.opening)
    delimiter = hint[1] if hint else _delimiter(text, is_table)
    if delimiter is None and not is_table:
        return None
    return Sheet(name, _rows(text, delimiter or _NONE, 1 if hint else 0))


def _delimiter(text: Text, is_table: bool) -> str | None:
    scores = {delimiter: _score(text, delimiter, is_table) for delimiter in _DELIMITERS if delimiter in text.opening}
    best = max(scores, key=lambda delimiter: scores[delimiter], default=None)
    return best if best and scores[best] > (0, 0.0, 0) else None


def _score(text: Text, delimiter: str, is_table: bool) -> tuple[int, float, int]:
    """Ranks a delimiter by whether it isolates URLs, how evenly it splits rows, and how many columns it makes."""
    reader = csv.reader(io.StringIO(text.opening, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = list(islice(reader, _SAMPLE))
    except csv.Error:
        return 0, 0.0, 0
    rows = [row for row in rows if any(row) and not (row[0].startswith("#") and len(row) == 1)]
    with_url = [row for row in rows if any(map(_is_just_a_url, row))]
    split = [row for row in with_url or rows if len(row) > 1]
    if not split:
        return 0, 0.0, 0
    width, regular = Counter(map(len, split)).most_common(1)[0]
    above = rows[: rows.index(with_url[0])] if with_url else rows[:1]
    has_header = any(len(row) > 1 and not row[0].startswith("# ") and (is_table or len(row) == width) for row in above)
    is_even = regular >= 0.9 * max(len(with_url or rows), sum("://" in "".join(row) for row in rows))
    # Commas and semicolons occur within URLs too, so a list of bare lines is split only on better evidence.
    has_other_cells = any(not urls.looks_like_url(row[0]) or " " in delimiter.join(row) for row in split)
    if not (has_header or (is_even and (delimiter == "\t" or has_other_cells or (is_table and not above)))):
        return 0, 0.0, 0
    return bool(with_url) + has_header, round(regular / len(with_url or rows), 1), width


def _is_just_a_url(cell: str) -> bool:
    return urls.looks_like_url(cell) and "\t" not in cell.strip()


def _rows(text: Text, delimiter: str, skipped: int) -> Iterator[Row]:
    records = _records(islice(text.lines(), skipped, None), delimiter)
    sample = list(islice(records, _SAMPLE))
    widths = Counter(len(cells) for cells, _ in sample if any(cells))
    width = max(widths, key=lambda each: (widths[each], each == len(sample[0][0])), default=0)
    for cells, written in chain(sample, records):
        if '"' in written and (len(cells) != width or '"' in "".join(cells)):
            cells = _with_bare_quotes(written, delimiter, width) or cells
        if len(cells) > width > 1 and any(cells[width:]):
            # A comma that a space follows is part of a cell's text, where the others have none.
            tight = _well_quoted([written.replace(f"{delimiter} ", f"{_NONE} ")], delimiter) or []
            cells = [cell.replace(_NONE, delimiter) for cell in tight] if len(tight) == width else cells
        yield Row([*cells], surplus=len(cells) - width if width > 1 and any(cells[width:]) else 0, delimiter=delimiter)


def _records(lines: Iterator[str], delimiter: str) -> Iterator[tuple[list[str], str]]:
    """Each record's cells, and its text."""
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    try:
        for cells in csv.reader(remembered(), delimiter=delimiter, skipinitialspace=delimiter != "\t"):
            if len(taken) > 1 and _well_quoted(taken, delimiter) is None:
                # A cell may span lines, but a quote that was never closed has swallowed the rows below it.
                for line in taken:
                    yield _well_quoted([line], delimiter) or line.rstrip("\r\n").split(delimiter), line
            else:
                yield cells, "".join(taken)
            taken.clear()
    except csv.Error:
        raise InputError(f"a quote that is never closed swallows the rows from {taken[0][:60].strip()!r} on") from None


def _well_quoted(lines: list[str], delimiter: str) -> list[str] | None:
    """A record's cells, or None if its quotes break the rules."""
    try:
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return None


def _with_bare_quotes(written: str, delimiter: str, width: int) -> list[str] | None:
    """Reads a record whose writer did not double the quotes within its cells. None if that isn't the fault."""
    if _well_quoted([written], delimiter):
        return None
    cells: list[list[str]] = []
    is_open = False
    for part in written.rstrip("\r\n").split(delimiter):
        is_open = is_open or (bool(cells) and part.startswith(" ") and cells[-1][0].startswith('"'))
        cells += [] if is_open else [[]]
        cells[-1].append(part)
        is_open = cells[-1][0].startswith('"') and not (part if is_open else part[1:]).endswith('"')
    joined = (delimiter.join(parts) for parts in cells)
    return [cell[1:-1] if cell[:1] == '"' == cell[-1:] else cell for cell in joined] if len(cells) == width else None
