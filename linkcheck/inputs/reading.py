"""The options that say how to read an input."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from linkcheck.core.model.errors import UsageError
from linkcheck.core.options.declarations import Options

Column = str | int  # a heading, a letter or a number


@dataclass(frozen=True)
class Reading:
    columns: tuple[str, ...] = ()  # if empty, the URL column is detected
    expect_column: str | None = None
    expect_status_column: str | None = None
    base_url: str | None = None  # for cells that hold bare paths
    encoding: str | None = None  # if None, it is detected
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

    def with_options(self, options: Options) -> "Reading":
        return replace(self, base_url=options.base_url, encoding=options.encoding)

    @property
    def is_map(self) -> bool:
        return bool(self.expect_column or self.expect_status_column)


PLAINLY = Reading()
