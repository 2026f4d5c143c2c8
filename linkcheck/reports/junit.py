"""JUnit XML: a test case for each URL."""

from collections import Counter
from typing import IO
from xml.sax.saxutils import escape, quoteattr

from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.results import Result, position, shown
from linkcheck.core.text import printable
from linkcheck.reports.source import Report

_TAGS = {
    Verdict.BROKEN: "failure",
    Verdict.UNREACHABLE: "failure",
    Verdict.UNKNOWN: "error",
    Verdict.BLOCKED: "skipped",
    Verdict.SKIPPED: "skipped",
}


def _tag(result: Result) -> str | None:
    tag = _TAGS.get(result.verdict)
    return "skipped" if tag and result.accepted else tag


def _attribute(text: str) -> str:
    return quoteattr(printable(text))


def write(report: Report, out: IO[str]) -> None:
    tally = Counter(_tag(result) for result in report.results())
    totals = (
        f'tests="{tally.total()}" failures="{tally["failure"]}" errors="{tally["error"]}" skipped="{tally["skipped"]}"'
    )
    out.write(f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="linkcheck" {totals}>\n')
    out.write(f'<testsuite name={_attribute(report.status.id)} {totals} time="{report.status.elapsed_s}">\n')
    for result in report.results():
        out.write(
            f'<testcase classname="linkcheck" name={_attribute(shown(result.url))} time="{result.elapsed_ms / 1000}">'
        )
        if tag := _tag(result):
            places = "\n".join(
                printable(f"Found on {shown(each.url)}, {position(each) or 'line ?'}") for each in result.referrers
            )
            kind = "" if tag == "skipped" else f' type="{result.reason}"'
            message = f"{result.detail} Accepted: {result.accepted}" if result.accepted else result.detail
            out.write(f"<{tag}{kind} message={_attribute(message)}>{escape(places)}</{tag}>")
        out.write("</testcase>\n")
    out.write("</testsuite>\n</testsuites>\n")
