"""Limits on an input, well above real use."""

MOST_ROWS = 10_000_000
MOST_BYTES = 2_000_000_000  # once inflated
MOST_SHEET_BYTES = 1_000_000_000  # of a workbook's XML
MOST_CELLS = 50_000_000  # in the rectangle that a sheet spans
LONGEST_LINE = 1_000_000


class InputError(ValueError):
    """What is wrong with an input. The caller adds which one."""
