"""The interface through which comparisons and reports read a job, whether it is in Redis or in memory."""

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
    """One job's raw results. They have all their referrers, but no `change` or `accepted` yet."""

    @property
    def spec(self) -> JobSpec: ...
    def status(self) -> JobStatus: ...
    def urls(self) -> Iterator[str]: ...
    def results(self, verdicts: Collection[str] | None = None) -> Iterator[Result]:
        """Yields one result for each URL, or for each with one of the `verdicts`, in input order."""

    def with_verdicts(self, verdicts: Collection[str]) -> Iterator[Result]:
        """Yields them in the order in which they finished, so the first comes sooner than with `results`."""

    def look_up(self, urls: Sequence[str]) -> list[Result | None]:
        """Returns each URL's result, or None for a URL that is not in the job."""

    def with_logins(self) -> Sequence[str]:
        """Returns the URLs that contain a user name or password. Empty until the job is done."""

    def tables(self, start: int = 0) -> Iterator[Chunk]: ...
    def of_rows(self, chunk: Chunk) -> list[list[Result | None]]:
        """Returns, for each checked column of the table chunk, the result of each row."""

    def workbook(self) -> bytes | None:
        """Returns the input workbook, if the job was asked to keep it."""

    def logo(self) -> bytes | None: ...
    def baseline(self) -> Baseline | None: ...
    def accepted(self) -> list[AcceptedLink]: ...
    def met_page_limit(self) -> bool: ...
    def is_blind(self) -> bool:
        """Whether its schedule found that it had not seen the real site, as when that shows a holding page."""


def with_results(source: Source, entries: Sequence[AcceptedLink]) -> list[tuple[AcceptedLink, Result | None]]:
    """Pairs each accepted entry with its results. Entries are stored without logins, so one may match several URLs."""
    spellings: dict[str, list[str]] = {entry.url: [] for entry in entries}
    for url in source.with_logins() if entries else ():
        spellings.get(without_userinfo(url), []).append(url)
    wanted = [(entry, url) for entry in entries for url in (entry.url, *spellings[entry.url])]
    found = source.look_up([url for _, url in wanted])
    pairs = zip((entry for entry, _ in wanted), found, strict=True)
    return [(entry, result) for entry, result in pairs if result or not spellings[entry.url]]


@dataclass(frozen=True)
class Baseline:
    """The earlier state that a job is compared with."""

    name: str
    # By URL, each link that failed and has not been seen fixed since, with its `failing_since` and referrers.
    faults: dict[str, Result]
    run: Source | None = None  # None for a report that was read from a file, and for a job that has been deleted
    ran_at: str | None = None

    def look_up(self, urls: Sequence[str]) -> list[Result | None]:
        return self.run.look_up(urls) if self.run else [self.faults.get(url) for url in urls]
