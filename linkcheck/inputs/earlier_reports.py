"""Our own report as an input. Its old verdicts are taken out, and it is checked in the same columns as before."""

from __future__ import annotations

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
    start: int
    places: dict[tuple[str, str], int]  # by name and label

    @property
    def end(self) -> int:
        return self.start + len(self.places)

    def without(self, row: Row) -> Row:
        def moved(column: int) -> int:
            return column if column < self.start else column - len(self.places)

        links = {moved(at): url for at, url in (row.links or {}).items() if not self.start <= at < self.end}
        return replace(row, cells=row.cells[: self.start] + row.cells[self.end :], links=links)

    def hyperlink(self, row: Row, label: str) -> str:
        """The URL that stood behind a cell's text, which a plain report gives in a column of its own."""
        return row.text(self.places["hyperlink", label]) if ("hyperlink", label) in self.places else ""

    def is_ours(self, sample: Sequence[Row]) -> bool:
        """People write over a verdict that they have dealt with. The reasons beside it then still tell."""
        rows = sample[self.header + 1 :]
        reasons = {row.text(at) for (name, _), at in self.places.items() if name == "reason" for row in rows} - {""}
        are_our_reasons = bool(reasons - _VERDICTS) and reasons <= REASONS.keys()
        return are_our_reasons or all(row.text(self.start) in _VERDICTS for row in rows)

    def is_of_a_map(self, sample: Sequence[Row]) -> bool:
        """Whether the old verdicts were by a redirect map's plan."""
        telling = [at for (name, _), at in self.places.items() if name in ("reason", "detail")]
        return any(_BY_PLAN.match(row.text(at)) for row in sample[self.header + 1 :] for at in telling)

    @property
    def labels(self) -> list[str]:
        return [label for name, label in self.places if name == "verdict"]

    def checked_column(self, sample: Sequence[Row]) -> int | None:
        """The one whose URLs the old results are about, where those tell."""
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
    """The summary and the places to fix repeat what the other sheets hold."""
    top = [row.text(0) for row in sample[:3]]
    headings = tuple(str(cell).lower() for cell in sample[0].cells) if sample else ()
    is_summary = top == [report_columns.SUMMARY_TITLE, "Input", "Started"]
    return is_summary or headings[: len(report_columns.PLACE_HEADINGS)] == report_columns.PLACE_HEADINGS


def appended(sample: Sequence[Row]) -> Appended | None:
    for index, row in enumerate(sample[:HEADER_WITHIN]):
        headings = [report_columns.read_heading(row.text(column)) for column in range(len(row.cells))]
        runs = [
            Appended(index, start, _run_from(headings, start))
            for start, heading in enumerate(headings)
            if start and heading and heading[0] == "verdict"
        ]
        runs = [run for run in runs if run.is_ours(sample)]
        # A lone `verdict` may be the client's own, so ours then bears our name.
        runs = [run for run in runs if len(run.places) > 1 or row.text(run.start).startswith("linkcheck_")]
        if runs:
            return max(runs, key=lambda run: (run.end, -run.start))
    return None


def _run_from(headings: Sequence[tuple[str, str] | None], start: int) -> dict[tuple[str, str], int]:
    places: dict[tuple[str, str], int] = {}
    for column, heading in enumerate(headings[start:], start):
        if heading is None or heading in places:
            break
        places[heading] = column
    return places
