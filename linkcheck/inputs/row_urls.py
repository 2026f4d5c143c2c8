"""The URLs that a table's row has in a checked column. Comments, totals and repeated headers have none."""

import re

from linkcheck.core import urls
from linkcheck.core.text import encodable, excerpt
from linkcheck.inputs.columns import Row
from linkcheck.inputs.limits import InputError

# A URL and, on the next line, a cell that would fit at its end: more of a query, of a number, or of a path.
_GOES_ON = re.compile(r"[^?]*\?.*\n\S+|.*[0-9]\n[0-9]\S*|.*\n(?!http)[^\s/=&]*[/=&]\S*")
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")
_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?totals?|sum|count|average|(?:gesamt|zwischen)?summe|gesamt(?:ergebnis)?|ergebnis|anzahl"
    r"|totale|totaal|somme|suma|soma|razem|итого|всего|合計|合计|总计)(?:[ :(][^/]{0,40})?",
    re.I,
)


def of(row: Row, column: int, header: Row) -> list[str]:
    """A single blank if there is none."""
    column = _after_shift(row, column) if row.surplus else 0 if row.stray else column
    found = row.urls(column)
    is_no_entry = not found[0].startswith("http") and (
        _is_a_comment(row, column) or row.cells == header.cells or _is_a_total(row, found[0])
    )
    return [""] if is_no_entry else [*map(encodable, found)]


def _after_shift(row: Row, column: int) -> int:
    """Where the URL stands in a row that has too many cells, since a separator within one was not quoted."""
    last = column + row.surplus
    found = next((each for each in range(column, last + 1) if urls.looks_like_url(row.url(each))), column)
    after = row.text(found + 1)
    if found != last and row.delimiter in ",;" and _GOES_ON.fullmatch(f"{row.text(found)}\n{after}"):
        raise InputError(
            f"row {row.number + 1:,} has more cells than the others, so {excerpt(after, 30)!r} may be the rest of its "
            f"URL. Put quotes around each cell that holds a {row.delimiter!r}"
        )
    return found


def _is_a_comment(row: Row, column: int) -> bool:
    opening = row.text(0)
    if not opening.startswith("#") or _SPREADSHEET_ERROR.fullmatch(opening) or urls.looks_like_url(row.url(column)):
        return False
    return column == 0 or opening[1:2] == " "


def _is_a_total(row: Row, url: str) -> bool:
    """Whether this is a totals row: it has a word such as "Total", and no URL or path in the URL column."""
    if urls.looks_like_url(url) or "/" in url:
        return False
    return any(_TOTAL.fullmatch(row.text(column)) for column in range(len(row.cells)))
