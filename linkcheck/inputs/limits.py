"""Limits on an input, well above real use."""

MOST_ROWS = 10_000_000
MOST_BYTES = 2_000_000_000  # once inflated
MOST_SHEET_BYTES = 1_000_000_000  # of a workbook's uncompressed XML
MOST_CELLS = 50_000_000  # in the rectangle that a sheet spans
MOST_COLUMNS = 16_384  # Excel's own limit
LONGEST_LINE = 1_000_000


class InputError(ValueError):
    """A fault in an input. `files.read_into` adds the file's name to the message."""
