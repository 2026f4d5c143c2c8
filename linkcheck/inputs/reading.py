"""The options that say how to read an input."""

from collections.abc import Sequence
from dataclasses import dataclass

from linkcheck.core.model.errors import UsageError

Column = str | int  # a heading, a letter or a number


@dataclass(frozen=True)
class Reading:
    columns: tuple[str, ...] = ()  # if empty, the URL column is detected
    expect_column: str | None = None
    expect_status_column: str | None = None
    base_url: str | None = None  # for cells that hold bare paths
    keep_workbook: bool = False
    headings_only: bool = False  # yield only each table's head, with every URL column listed as checked

    @classmethod
    def of(
        cls,
        column: Column | Sequence[Column] | None = None,
        expect_column: Column | None = None,
        expect_status_column: Column | None = None,
        keep_workbook: bool = False,
    ) -> "Reading":
        named = [column] if isinstance(column, str | int) else column or ()
        columns = tuple(dict.fromkeys(str(each) for each in named if each != ""))
        target, status = (None if each in (None, "") else str(each) for each in (expect_column, expect_status_column))
        if (target or status) and len(columns) > 1:
            raise UsageError("column: a redirect map has one column of old URLs")
        return cls(columns, target, status, keep_workbook=keep_workbook)

    @property
    def is_map(self) -> bool:
        return bool(self.expect_column or self.expect_status_column)


PLAINLY = Reading()
