"""Recognises a linkcheck report used as input, so that its old verdicts are dropped and the same columns checked."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from linkcheck.core import urls
from linkcheck.core.model import report_columns
from linkcheck.core.model.findings import REASONS, Verdict
from linkcheck.inputs.columns import HEADER_WITHIN, Row

_VERDICTS = {"", *Verdict}
_BY_PLAN = re.compile(r"wrong_(?:target|status)$|As planned, |Status \d+, as planned")


@dataclass(frozen=True)
class Appended:
    """The columns that an earlier report added."""

    header: int  # the index of the row with their headings
    start: int  # the index of the first added column
    places: dict[tuple[str, str], int]  # column indexes, by the result field and the label of the checked column

    @property
    def end(self) -> int:
        return self.start + len(self.places)

    def without(self, row: Row) -> Row:
        def moved(column: int) -> int:
            return column if column < self.start else column - len(self.places)

        links = {moved(at): url for at, url in (row.links or {}).items() if not self.start <= at < self.end}
        return replace(row, cells=row.cells[: self.start] + row.cells[self.end :], links=links)

    def hyperlink(self, row: Row, label: str) -> str:
        """The target of a cell's hyperlink, which a CSV or XLSX report gives in a separate column."""
        return row.text(self.places["hyperlink", label]) if ("hyperlink", label) in self.places else ""

    def is_ours(self, sample: Sequence[Row]) -> bool:
        """Whether linkcheck wrote these columns. Users overwrite verdicts, so known reasons also count as proof."""
        rows = sample[self.header + 1 :]
        reasons = {row.text(at) for (name, _), at in self.places.items() if name == "reason" for row in rows} - {""}
        are_our_reasons = bool(reasons - _VERDICTS) and reasons <= REASONS.keys()
        return are_our_reasons or all(row.text(self.start) in _VERDICTS for row in rows)

    def is_of_a_map(self, sample: Sequence[Row]) -> bool:
        """Whether the earlier job checked the rows as a redirect map."""
        explaining = [at for (name, _), at in self.places.items() if name in ("reason", "detail")]
        return any(_BY_PLAN.match(row.text(at)) for row in sample[self.header + 1 :] for at in explaining)

    @property
    def labels(self) -> list[str]:
        return [label for name, label in self.places if name == "verdict"]

    def checked_column(self, sample: Sequence[Row]) -> int | None:
        """The column that the earlier job checked, found by matching cells with the URLs in its results."""
        votes = Counter[int]()
        for row in sample[self.header + 1 :]:
            told = {name: row.text(at) for (name, _), at in self.places.items()}
            asked = told.get("redirects", "").partition(" (")[0] or told.get("final_url")
            matching = [at for at in range(self.start) if asked and _normalised(row.url(at)) == asked]
            votes.update(matching[:1] if len(matching) == 1 else ())
        return votes.most_common(1)[0][0] if votes else None


def _normalised(text: str) -> str:
    try:
        return urls.split_fragment(urls.normalise(text))[0]
    except urls.InvalidUrlError:
        return ""


def is_our_own_sheet(sample: Sequence[Row]) -> bool:
    """Whether this is a report's "Summary" or "Where to fix" sheet, which only repeat the other sheets."""
    top = [row.text(0) for row in sample[:3]]
    headings = tuple(str(cell).lower() for cell in sample[0].cells) if sample else ()
    is_summary = top == [report_columns.SUMMARY_TITLE, "Input", "Started"]
    return is_summary or headings[: len(report_columns.PLACE_HEADINGS)] == report_columns.PLACE_HEADINGS


def appended(sample: Sequence[Row]) -> Appended | None:
    for index, row in enumerate(sample[:HEADER_WITHIN]):
        headings = [report_columns.read_heading(row.text(column)) for column in range(len(row.cells))]
        blocks = [
            Appended(index, start, _block_from(headings, start))
            for start, heading in enumerate(headings)
            if start and heading and heading[0] == "verdict"
        ]
        blocks = [block for block in blocks if block.is_ours(sample)]
        # A single `verdict` column may be the user's own. When linkcheck adds only that one, it prefixes the heading.
        blocks = [block for block in blocks if len(block.places) > 1 or row.text(block.start).startswith("linkcheck_")]
        if blocks:
            return max(blocks, key=lambda block: (block.end, -block.start))
    return None


def _block_from(headings: Sequence[tuple[str, str] | None], start: int) -> dict[tuple[str, str], int]:
    places: dict[tuple[str, str], int] = {}
    for column, heading in enumerate(headings[start:], start):
        if heading is None or heading in places:
            break
        places[heading] = column
    return places
