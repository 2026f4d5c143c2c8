"""What comparisons, reports and the exit status read of a run, whether it is stored or held in memory."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.jobs import JobSpec, JobState, JobStatus
from linkcheck.core.model.results import Result, iso_time
from linkcheck.core.model.seeds import Piece
from linkcheck.core.urls import has_userinfo, without_userinfo


class Source(Protocol):
    """One run. Its results have all their referrers, and say nothing yet of changes or acceptance."""

    @property
    def spec(self) -> JobSpec: ...
    def status(self) -> JobStatus: ...
    def results(self) -> Iterator[Result]:
        """One for every URL, in the order of the input."""

    def with_verdicts(self, verdicts: Collection[str]) -> Iterator[Result]: ...
    def look_up(self, urls: Sequence[str]) -> list[Result | None]:
        """None for a URL that the run does not have."""

    def with_logins(self) -> Sequence[str]:
        """The URLs of a finished run that have a user or a password written into them."""

    def tables(self, start: int = 0) -> Iterator[Piece]: ...
    def of_rows(self, piece: Piece) -> list[list[Result | None]]:
        """For each column of a table that was checked, the results of its rows."""

    def workbook(self) -> bytes | None:
        """The input file itself, if the run was asked to keep it."""

    def baseline(self) -> Baseline | None: ...
    def accepted(self) -> list[AcceptedLink]: ...
    def met_page_limit(self) -> bool: ...


def with_results(source: Source, entries: Sequence[AcceptedLink]) -> list[tuple[AcceptedLink, Result | None]]:
    """An entry is kept without a login, so it may stand for other URLs than its own, and for several."""
    spellings: dict[str, list[str]] = {entry.url: [] for entry in entries}
    for url in source.with_logins() if entries else ():
        spellings.get(without_userinfo(url), []).append(url)
    wanted = [(entry, url) for entry in entries for url in (entry.url, *spellings[entry.url])]
    found = source.look_up([url for _, url in wanted])
    pairs = zip((entry for entry, _ in wanted), found, strict=True)
    return [(entry, result) for entry, result in pairs if result or not spellings[entry.url]]


@dataclass(frozen=True)
class Baseline:
    """What was known before a run."""

    name: str
    # Each link that had failed and had not been seen to be mended, with its `failing_since` and its referrers.
    faults: dict[str, Result]
    run: Source | None = None  # None for a report that was read from a file, and for a job that has been deleted

    def look_up(self, urls: Sequence[str]) -> list[Result | None]:
        return self.run.look_up(urls) if self.run else [self.faults.get(url) for url in urls]


class MemorySource:
    """A finished run that is not stored."""

    def __init__(
        self, status: JobStatus, spec: JobSpec, results: Sequence[Result], baseline: Baseline | None = None
    ) -> None:
        self.spec, self._status, self._baseline = spec, status, baseline
        self._results = {result.url: result for result in results}

    @classmethod
    def of_run(
        cls,
        results: Sequence[Result],
        spec: JobSpec,
        started: float,
        notices: Sequence[str] = (),
        incomplete: bool = False,
    ) -> MemorySource:
        """For a run that ends now. It has no id, and its `baseline` option must name a JSON Lines report."""
        tally, now = Counter(result.verdict for result in results), time.time()
        baseline = None
        if spec.options.baseline:
            from linkcheck.jobs import report_files

            if not report_files.names_a_file(spec.options.baseline):
                raise UsageError("baseline: without --job an offline audit opens no store, so name a .jsonl report")
            baseline = report_files.baseline(spec.options.baseline, (result.url for result in results))
        status = JobStatus(
            id="",
            state=JobState.DONE,
            kind="audit" if spec.audit else "list",
            sources=spec.sources,
            total=len(results),
            finished=len(results),
            counts={verdict.value: tally[verdict] for verdict in Verdict},
            created_at=iso_time(started),
            finished_at=iso_time(now),
            elapsed_s=round(now - started, 1),
            schedule=None,
            baseline=baseline.name if baseline else None,
            notices=list(notices),
            incomplete=incomplete,
            proxy_bytes={},
            waiting=[],
        )
        return cls(status, spec, results, baseline)

    def status(self) -> JobStatus:
        return self._status

    def results(self) -> Iterator[Result]:
        return iter(self._results.values())

    def with_verdicts(self, verdicts: Collection[str]) -> Iterator[Result]:
        return (result for result in self.results() if result.verdict in verdicts)

    def look_up(self, urls: Sequence[str]) -> list[Result | None]:
        return [self._results.get(url) for url in urls]

    def with_logins(self) -> Sequence[str]:
        return [url for url in self._results if has_userinfo(url)]

    def tables(self, start: int = 0) -> Iterator[Piece]:
        return iter(())

    def of_rows(self, piece: Piece) -> list[list[Result | None]]:
        return [self.look_up(column) for column in (piece.urls, *piece.further)]

    def workbook(self) -> bytes | None:
        return None

    def baseline(self) -> Baseline | None:
        return self._baseline

    def accepted(self) -> list[AcceptedLink]:
        return []

    def met_page_limit(self) -> bool:
        return False
