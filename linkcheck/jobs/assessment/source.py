"""What comparisons, reports and the exit status read of a run, whether it is stored or held in memory."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.jobs import JobStatus
from linkcheck.core.model.results import Result
from linkcheck.core.model.seeds import Chunk
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.core.urls import without_userinfo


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

    def tables(self, start: int = 0) -> Iterator[Chunk]: ...
    def of_rows(self, chunk: Chunk) -> list[list[Result | None]]:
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
