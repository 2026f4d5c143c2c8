"""Writing sheets with XlsxWriter. Text is only ever written as a string, so none can become a formula."""

import datetime as dt
import io
import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from linkcheck.core import urls
from linkcheck.core.model.seeds import Value
from linkcheck.reports.look import SVG, Logo

COLOURS = {"ok": "D9F2E0", "broken": "FBD9D6", "unreachable": "FDE5C8", "blocked": "E6DFF7", "unknown": "FFF4C2"}
WIDTHS = {"verdict": 13, "reason": 20, "detail": 55, "final_url": 45, "suggestion": 45, "checked_at": 21}
WIDTHS |= {"failing_since": 21, "warnings": 40, "url": 60, "link": 50, "page": 50}
LONGEST_TEXT = 32_766

# Excel's limits.
_MOST_ROWS = 1_048_576
_MOST_LINKS = 65_000
_LONGEST_LINK = 2000
_LONGEST_NAME = 31

_NOT_IN_NAMES = re.compile(r"[\[\]:*?/\\\x00-\x1f]|^'|'$")
_TIMES = {dt.datetime: "yyyy-mm-dd hh:mm:ss", dt.date: "yyyy-mm-dd", dt.time: "hh:mm:ss", dt.timedelta: "[h]:mm:ss"}
_LOGO_HEIGHT = 60  # pixels


@dataclass
class Table:
    name: str
    headings: list[str]
    rows: Iterator[list[Value]]
    verdicts_at: Sequence[int] = ()
    links_at: Collection[int] = ()  # the columns whose URLs can be clicked
    titles: Sequence[list[Value]] = ()
    hidden: bool = False
    very_hidden: bool = False
    hidden_columns: Collection[int] = ()


class Book:
    def __init__(self, workbook: Any) -> None:
        self._workbook = workbook
        self._heading = workbook.add_format(
            {"bold": True, "bg_color": "#1F2937", "font_color": "#FFFFFF", "align": "left"}
        )
        self._times = {kind: workbook.add_format({"num_format": pattern}) for kind, pattern in _TIMES.items()}
        self._fills = {verdict: workbook.add_format({"bg_color": f"#{colour}"}) for verdict, colour in COLOURS.items()}
        self._has_shown_a_sheet = False

    def new_sheet(self, wanted: str, hidden: bool = False) -> Any:
        taken = {sheet.name.lower() for sheet in self._workbook.worksheets()}
        base = _NOT_IN_NAMES.sub("_", _cut(wanted, _LONGEST_NAME)) or "Links"
        names = chain([base], (f"{_cut(base, 25)} {number}" for number in range(2, 100_000)))
        sheet = self._workbook.add_worksheet(next(name for name in names if name.lower() not in taken))
        if hidden:
            sheet.hide()
        elif not self._has_shown_a_sheet:
            # Excel shows the active sheet even if it is hidden, and the first sheet is active by default.
            sheet.activate()
            self._has_shown_a_sheet = True
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        return sheet

    def add_table(self, table: Table) -> None:
        """Writes the table, continuing on further sheets if it exceeds Excel's row limit."""
        while True:
            sheet, top = self.new_sheet(table.name, table.hidden), len(table.titles)
            if table.very_hidden:
                sheet.very_hidden()
            first = list(islice(table.rows, 20))
            for column, heading in enumerate(table.headings):
                longest = max((len(str(row[column] or "")) for row in first), default=0)
                width = WIDTHS.get(heading.lower().replace(" ", "_")) or min(max(longest, len(heading) + 2, 8) + 2, 60)
                sheet.set_column(column, column, width, None, {"hidden": column in table.hidden_columns})
            for number, title in enumerate(table.titles):
                self._write(sheet, number, title)
            self._write(sheet, top, table.headings, self._heading)
            last = top
            for last, row in enumerate(islice(chain(first, table.rows), _MOST_ROWS - top - 1), top + 1):
                self._write(sheet, last, row, links_at=table.links_at)
            sheet.freeze_panes(top + 1, 0)
            sheet.autofilter(top, 0, last, len(table.headings) - 1)
            for column in table.verdicts_at:
                for verdict, fill in self._fills.items():
                    rule = {"type": "cell", "criteria": "==", "value": f'"{verdict}"', "format": fill}
                    sheet.conditional_format(top, column, last, column, rule)
            if last < _MOST_ROWS - 1:
                return

    def fill_summary(self, sheet: Any, rows: Iterable[tuple[bool, Sequence[Value]]], logo: Logo | None) -> None:
        sheet.set_column(0, 1, 28, self._workbook.add_format({"align": "left"}))
        sheet.set_column(2, 2, 55)
        for number, (is_heading, row) in enumerate(rows):
            self._write(sheet, number, row, self._heading if is_heading else None)
        if logo and logo.media_type != SVG:
            from xlsxwriter.image import Image

            picture = Image(io.BytesIO(logo.content))
            scale = _LOGO_HEIGHT / (picture.height * 96 / picture.y_dpi)
            sheet.insert_image(0, 3, picture, {"x_scale": scale, "y_scale": scale, "x_offset": 12})

    def _write(
        self, sheet: Any, number: int, row: Sequence[Value], style: Any = None, links_at: Collection[int] = ()
    ) -> None:
        for column, value in enumerate(row):
            if isinstance(value, str):
                if column in links_at and _is_clickable(value) and sheet.hlink_count < _MOST_LINKS:
                    sheet.write_url(number, column, value, string=value)
                elif value:
                    # XlsxWriter would pass text in <r> tags on as markup.
                    padding = " " if value.endswith("</r>") else ""
                    sheet.write_string(number, column, value[:LONGEST_TEXT] + padding, style)
            elif isinstance(value, bool):
                sheet.write_boolean(number, column, value)
            elif isinstance(value, int | float):
                sheet.write_number(number, column, value if math.isfinite(value) else 0)
            elif value is not None:
                sheet.write_datetime(number, column, value, self._times[type(value)])


def _is_clickable(text: str) -> bool:
    is_plain = text.isascii() and text.isprintable() and not re.search(r'[ "<>^`{}\[\]]', text)
    return urls.is_web(text) and is_plain and len(text) <= _LONGEST_LINK and not urls.has_userinfo(text)


def _cut(name: str, most: int) -> str:
    """Excel counts UTF-16 units, of which an emoji has two."""
    return name.encode("utf-16-le", "replace")[: 2 * most].decode("utf-16-le", "ignore")
