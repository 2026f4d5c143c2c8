"""Reading results from a JSON Lines report, which may have been written in another clone of the repository."""

import io
import json
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from operator import eq
from pathlib import Path
from urllib.parse import unquote

import msgspec

from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.results import Result, result_from_row
from linkcheck.jobs.assessment.source import Baseline

_MOST_WITH_SAME_NAME = 20  # a name as common as index.html says little about where the clone is


def names_a_file(given: str) -> bool:
    return os.path.exists(given) or "/" in given or given.lower().endswith((".jsonl", ".ndjson", ".json"))


def read(path: str) -> Iterator[Result]:
    try:
        with open(path, "rb") as stream:
            # PowerShell's `>` saves UTF-16.
            encoding = json.detect_encoding(stream.peek(4)[:4])
            for number, line in enumerate(io.TextIOWrapper(stream, encoding, "replace"), 1):
                if line.strip():
                    yield _result(line, number, path)
    except OSError as error:
        raise UsageError(f"can't read the report {path}: {error.strerror}") from None


def _result(line: str, number: int, path: str) -> Result:
    try:
        result = result_from_row(json.loads(line))
        for text in (result.url, result.reason, result.failing_since or "", result.checked_at or "", *result.pages):
            text.encode()  # raises unless it is a valid string
        result.referrer_count = int(result.referrer_count)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        problem = f"line {number:,} of {path} is no row of a JSON Lines report, as `-o NAME.jsonl` writes"
        raise UsageError(problem) from None
    return result


def baseline(path: str, present: Iterable[str]) -> Baseline:
    """Reads a report as a baseline. `present` are the current job's URLs, to which the report's paths are mapped."""
    faults, files, latest = [], set[str](), ""
    for result in read(path):
        files.update(url for url in (result.url, *result.pages) if url.startswith("file:"))
        latest = max(latest, result.checked_at or "")
        if result.is_broken:
            faults.append(result)
    move = _relocation(files, present)
    moved = (
        replace(_moved(fault, move), failing_since=fault.failing_since or fault.checked_at, change=None, accepted=None)
        for fault in faults
    )
    return Baseline(path, {fault.url: fault for fault in moved}, ran_at=latest or None)


def in_this_clone(path: str) -> list[Result]:
    """Reads a report. If its pages are not on this machine (say it came from CI), maps them to the working folder."""
    results = list(read(path))
    pages = {page for result in results for page in result.pages if page.startswith("file:///")}
    places = [Path(unquote(page.removeprefix("file://"))) for page in pages]
    if any(map(os.path.exists, places)):
        return results
    ours = (Path.cwd().joinpath(*place.parts[cut:]) for place in places for cut in range(1, len(place.parts)))
    move = _relocation(pages, (each.as_uri() for each in ours if os.path.isfile(each)))
    return [_moved(result, move) for result in results]


def _moved(result: Result, move: Callable[[str], str]) -> Result:
    referrers = [msgspec.structs.replace(place, url=move(place.url)) for place in result.referrers]
    return replace(result, url=move(result.url), referrers=referrers)


def _relocation(old: set[str], present: Iterable[str]) -> Callable[[str], str]:
    """Returns a function that maps the other clone's file URLs to ours, using the two roots that match most files."""
    by_name = defaultdict(list)
    for url in present if old else ():
        if url.startswith("file:"):
            by_name[url.rpartition("/")[2]].append(url.split("/"))
    votes = Counter[tuple[str, str]]()
    for url in sorted(old):
        theirs = url.split("/")
        same_name = by_name[theirs[-1]]
        for ours in same_name[:_MOST_WITH_SAME_NAME]:
            shared = len(list(takewhile(bool, map(eq, reversed(theirs), reversed(ours)))))
            votes["/".join(theirs[:-shared]), "/".join(ours[:-shared])] += 1
    was, now = max(votes, key=lambda pair: (votes[pair], -len(pair[0])), default=("", ""))
    return lambda url: now + url.removeprefix(was) if url.startswith(was + "/") else url
