"""The links that act, in an audit's report that is an input. Whoever checks it again has not chosen to fetch them."""

from collections.abc import Sequence

from linkcheck.core.model import report_columns
from linkcheck.inputs.columns import HEADER_WITHIN, Row

REASONS = ("action_link", "sign_out")


def reason_columns(sample: Sequence[Row]) -> set[int]:
    """By their headings alone, since a report that has been edited may no longer be known as ours."""
    cells = ((column, row.text(column)) for row in sample[:HEADER_WITHIN] for column in range(len(row.cells)))
    return {column for column, text in cells if (report_columns.read_heading(text) or ("",))[0] == "reason"}


def marked(row: Row, columns: set[int]) -> Row:
    row.left_alone = next((row.text(column) for column in columns if row.text(column) in REASONS), None)
    return row
