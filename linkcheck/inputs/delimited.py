"""CSV and TSV, with the delimiter detected from the first rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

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
    if delimiter is None:
        return Sheet(name, _rows(text, _NONE, 0)) if is_table else None
    return Sheet(name, _rows(text, delimiter, 1 if hint else 0))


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
    is_even = regular >= 0.9 * len(with_url or rows)
    # Commas and semicolons occur within URLs too, so a list of bare lines is split only on better evidence.
    has_other_cells = any(not urls.looks_like_url(row[0]) or " " in delimiter.join(row) for row in split)
    if not (has_header or (is_even and (delimiter == "\t" or has_other_cells or (is_table and not above)))):
        return 0, 0.0, 0
    return bool(with_url) + has_header, round(regular / len(with_url or rows), 1), width


def _is_just_a_url(cell: str) -> bool:
    return urls.looks_like_url(cell) and "\t" not in cell.strip()


def _rows(text: Text, delimiter: str, skipped: int) -> Iterator[Row]:
    lines = islice(text.lines(), skipped, None)
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    try:
        for cells in csv.reader(remembered(), delimiter=delimiter, skipinitialspace=delimiter != "\t"):
            if len(taken) > 1 and _has_a_stray_quote(taken, delimiter):
                yield from (Row([*line.rstrip("\r\n").split(delimiter)]) for line in taken)
            else:
                yield Row([*cells])
            taken.clear()
    except csv.Error:
        raise InputError(f"a quote that is never closed swallows the rows from {taken[0][:60].strip()!r} on") from None


def _has_a_stray_quote(lines: list[str], delimiter: str) -> bool:
    """A cell may span lines, but a quote that was never closed would swallow the rows below it."""
    try:
        next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    return False
