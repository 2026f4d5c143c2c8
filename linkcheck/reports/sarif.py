"""SARIF 2.1.0, within the limits of GitHub's code scanning. Each location of a finding is one SARIF result."""

import hashlib
import heapq
import os
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any
from urllib.parse import quote

from linkcheck.core.model.findings import REASONS
from linkcheck.core.model.results import Result, shown
from linkcheck.core.text import counted
from linkcheck.core.version import VERSION
from linkcheck.reports import code_places
from linkcheck.reports.code_places import CodePlace
from linkcheck.reports.json_document import write_array
from linkcheck.reports.json_lines import encode
from linkcheck.reports.source import Report

MOST_RESULTS = 25_000  # GitHub rejects a file with more
_LEVELS = ("error", "warning", "note")
_BASELINE_STATES = {"new": "new", "still": "unchanged"}


def write(report: Report, out: IO[str]) -> None:
    levels = Counter[str]()
    kept = heapq.nsmallest(MOST_RESULTS, _ranked(report, levels), key=lambda entry: entry[0])
    notices = report.notices
    if levels.total() > MOST_RESULTS:
        notices.append(
            f"Only the first {MOST_RESULTS:,} of {levels.total():,} results are here, as GitHub takes no more."
        )
    if "accepted" not in report.only and (accepted := sum(1 for _ in report.accepted_findings())):
        notices.append(f"{counted(accepted, 'accepted finding')} left out; --only accepted lists them.")
    rules = [_rule(reason, meaning) for reason, (_, meaning) in REASONS.items()]
    tool = {"driver": {"name": "linkcheck", "version": VERSION, "rules": rules}}
    invocation = {
        "executionSuccessful": report.status.is_over and not report.status.incomplete,
        "toolExecutionNotifications": [{"message": _message(notice)} for notice in notices],
    }
    out.write('{"$schema":"https://json.schemastore.org/sarif-2.1.0.json","version":"2.1.0","runs":[{')
    out.write(f'"tool":{encode(tool)},"invocations":[{encode(invocation)}],"columnKind":"unicodeCodePoints","results":')
    write_array((result for _, result in kept), out)
    out.write("}]}\n")


def _rule(reason: str, meaning: str) -> dict[str, Any]:
    advice = {"text": "Mend or remove the link, or accept the finding with `linkcheck accept`."}
    return {
        "id": reason,
        "shortDescription": {"text": meaning},
        "fullDescription": {"text": f"{meaning}."},
        "help": advice,
    }


def _message(text: str) -> dict[str, str]:
    # SARIF reads square brackets as link syntax.
    return {"text": text.replace("[", "\\[").replace("]", "\\]")}


def _ranked(report: Report, levels: Counter[str]) -> Iterator[tuple[tuple[int, bool], dict[str, Any]]]:
    """Yields each result with a sort key for truncation: errors first, and first locations before further ones."""
    # GitHub ignores `suppressions`, and would raise an alert for each accepted finding.
    accepted = report.accepted_findings(all_referrers=True) if "accepted" in report.only else ()
    for result in chain(report.findings(all_referrers=True), accepted):
        level = "note" if result.accepted else "error" if result.is_broken else "warning"
        repeats = Counter[str]()
        for number, place in enumerate(code_places.of(result)):
            uri, is_file = _uri(place, report.status.sources)
            repeats[uri] += 1
            levels[level] += 1
            yield (_LEVELS.index(level), number > 0), _result(result, level, place, uri, is_file, repeats[uri])


def _uri(place: CodePlace, sources: list[str]) -> tuple[str, bool]:
    """The URI, and whether it is a file's. GitHub accepts only relative ones, so a web page loses its scheme."""
    name = place.path or place.where or sources[0]
    if place.path is None and os.path.isfile(name):
        name = code_places.from_root("file://" + quote(os.path.realpath(name), errors="replace"))
    elif place.path is None:
        return quote(name.split("://", 1)[-1].lstrip("/"), safe="/%", errors="replace"), False
    return quote(name, errors="replace"), True


def _result(result: Result, level: str, place: CodePlace, uri: str, is_file: bool, repeat: int) -> dict[str, Any]:
    location: dict[str, Any] = {"artifactLocation": {"uri": uri}}
    is_on_a_line = is_file and (place.line > 1 or place.column is not None)
    if is_on_a_line or not is_file:
        location["region"] = {"startLine": place.line, **({"startColumn": place.column} if place.column else {})}
    # GitHub's upload action hashes a file's line itself, and warns of any other value. The rest it leaves to us.
    fingerprint = "linkAndPlace/v1" if is_on_a_line else "primaryLocationLineHash"
    is_ours = result.url.startswith("file:///") and result.reason != "local_path"
    target = code_places.from_root(result.url) if is_ours else shown(result.url)
    identity = f"{uri} {target} {result.url.partition('#')[2]}".encode(errors="replace")
    entry = {
        "ruleId": result.reason,
        "level": level,
        "message": _message(code_places.message(result, place)),
        "locations": [{"physicalLocation": location}],
        # The fingerprint has no line number, so an alert keeps its identity when lines are added above it.
        "partialFingerprints": {fingerprint: f"{hashlib.sha256(identity).hexdigest()[:16]}:{repeat}"},
    }
    if result.change in _BASELINE_STATES:
        entry["baselineState"] = _BASELINE_STATES[result.change]
    if result.accepted:
        entry["suppressions"] = [{"kind": "external", "justification": result.accepted}]
    return entry
