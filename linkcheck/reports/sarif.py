"""SARIF 2.1.0, for code scanning: a result for each place where a finding stands."""

from collections.abc import Iterator
from typing import IO, Any
from urllib.parse import quote

from linkcheck.core import urls
from linkcheck.core.model.findings import REASONS, Referrer
from linkcheck.core.version import VERSION
from linkcheck.reports.json_document import write_array
from linkcheck.reports.json_lines import encode
from linkcheck.reports.source import Report, shown


def write(report: Report, out: IO[str]) -> None:
    rules = [{"id": reason, "shortDescription": {"text": meaning}} for reason, (_, meaning) in REASONS.items()]
    tool = {"driver": {"name": "linkcheck", "version": VERSION, "rules": rules}}
    notes = [{"message": _message(notice)} for notice in report.notices]
    invocation = {
        "executionSuccessful": report.status.is_over and not report.status.incomplete,
        "toolExecutionNotifications": notes,
    }
    out.write('{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{')
    out.write(f'"tool":{encode(tool)},"invocations":[{encode(invocation)}],"results":')
    write_array(_results(report), out)
    out.write("}]}\n")


def _message(text: str) -> dict[str, str]:
    # Square brackets would make a link of it.
    return {"text": text.replace("[", "\\[").replace("]", "\\]")}


def _results(report: Report) -> Iterator[dict[str, Any]]:
    listed_in = Referrer(report.status.sources[0])
    for result in report.findings(all_referrers=True):
        for place in result.referrers or [listed_in]:
            name = shown(place.url)
            location: dict[str, Any] = {
                "artifactLocation": {"uri": quote(name, safe=":/?&=%+,;@" if urls.is_web(name) else "/")}
            }
            if place.line:
                location["region"] = {"startLine": place.line}
            yield {
                "ruleId": result.reason,
                "level": "error" if result.is_broken else "warning",
                "message": _message(f"{shown(result.url)}: {result.detail}"),
                "locations": [{"physicalLocation": location}],
            }
