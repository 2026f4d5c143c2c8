"""Marks the action links, such as sign-out, in an audit report used as input, so that they are not fetched."""

from collections.abc import Sequence

from linkcheck.core.model import report_columns
from linkcheck.inputs.columns import HEADER_WITHIN, Row

REASONS = ("action_link", "sign_out", "only_on_views")  # views have action links too, which are not told apart


def reason_columns(sample: Sequence[Row]) -> set[int]:
    """Finds the `reason` columns by heading alone, since an edited report may not be recognised as a report."""
    cells = ((column, row.text(column)) for row in sample[:HEADER_WITHIN] for column in range(len(row.cells)))
    return {column for column, text in cells if (report_columns.read_heading(text) or ("",))[0] == "reason"}


def marked(row: Row, columns: set[int]) -> Row:
    row.left_alone = next((row.text(column) for column in columns if row.text(column) in REASONS), None)
    return row
