"""GitHub Actions annotations."""

from typing import IO

from linkcheck.core.text import printable
from linkcheck.reports.source import Report, shown


def _message(text: str) -> str:
    return printable(text).replace("%", "%25")


def _property(text: str) -> str:
    return _message(text).replace(":", "%3A").replace(",", "%2C")


def write(report: Report, out: IO[str]) -> None:
    out.writelines(f"::warning title=linkcheck::{_message(notice)}\n" for notice in report.notices)
    for result in report.findings(all_referrers=True):
        level, title = "error" if result.is_broken else "warning", f"title={result.verdict} link ({result.reason})"
        message = f"{shown(result.url)}: {result.detail}"
        in_files = [place for place in result.referrers if place.url.startswith("file:")]
        for place in in_files:
            out.write(
                f"::{level} file={_property(shown(place.url))},line={place.line or 1},{title}::{_message(message)}\n"
            )
        if not in_files:
            where = f" Found on {shown(result.referrers[0].url)}" if result.referrers else ""
            out.write(f"::{level} {title}::{_message(message + where)}\n")
