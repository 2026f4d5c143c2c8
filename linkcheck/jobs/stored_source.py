"""A stored job as a source of results."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache

import msgspec

from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.errors import JobNotFoundError
from linkcheck.core.model.findings import FAILING
from linkcheck.core.model.jobs import JobSpec, JobState, JobStatus
from linkcheck.core.model.results import Result
from linkcheck.core.model.seeds import Piece
from linkcheck.jobs import extras
from linkcheck.jobs.source import Baseline
from linkcheck.store import pieces, results, schedules
from linkcheck.store.jobs import Job

_BATCH = 1000


class StoredSource:
    def __init__(self, job: Job) -> None:
        self.job = job

    @cached_property
    def spec(self) -> JobSpec:
        return self.job.spec()

    def status(self, with_hosts: bool = False) -> JobStatus:
        return self.job.status(with_hosts)

    def results(self) -> Iterator[Result]:
        return results.in_order(self.job, all_referrers=True)

    def with_verdicts(self, verdicts: Collection[str]) -> Iterator[Result]:
        cursor = 0
        while True:
            found, onward = self.after(cursor, _BATCH, verdicts)
            if onward == cursor:
                return
            cursor = onward
            yield from found

    def after(
        self, cursor: int, most: int, verdicts: Collection[str] = (), search: str = ""
    ) -> tuple[list[Result], int]:
        """Results in the order in which they finished, and the cursor to go on from."""
        found, onward = results.after(self.job, cursor, most, verdicts, search)
        cut = [result.url for result in found if len(result.referrers) >= results.SHOWN_REFERRERS]
        whole = {result.url: result for result in results.for_urls(self.job, cut, all_referrers=True)}
        return [whole.get(result.url, result) for result in found], onward

    def look_up(self, urls: Sequence[str]) -> list[Result | None]:
        found: list[Result | None] = []
        for start in range(0, len(urls), _BATCH):
            batch = results.for_urls(self.job, urls[start : start + _BATCH], all_referrers=True)
            without_finding = [result.url for result in batch if result.reason == "not_checked"]
            stored = zip(without_finding, self.job.look_up("rows", without_finding), strict=True)
            absent = {url for url, row in stored if row in (None, b"-")}
            found += [None if result.url in absent else result for result in batch]
        return found

    def tables(self, start: int = 0) -> Iterator[Piece]:
        return pieces.tables(self.job, start)

    def workbook(self) -> bytes | None:
        return extras.read(self.job, extras.WORKBOOK)

    def accepted(self) -> list[AcceptedLink]:
        """A schedule's findings count as they are now, in its old runs too."""
        entries = msgspec.json.decode(extras.read(self.job, extras.ACCEPTED) or b"[]", type=list[AcceptedLink])
        if self.spec.schedule:
            with suppress(JobNotFoundError):
                return schedules.find(self.job.store, self.spec.schedule).accepted
        return entries

    def met_page_limit(self) -> bool:
        return self.job.field("met_page_limit") is not None

    def baseline(self) -> Baseline | None:
        name, old = self.job.field("baseline_name"), self.job.baseline()
        if name is None or (old is None and self.job.field("baseline")):  # none, or deleted
            return None
        is_settled = old is None or old.state() is JobState.DONE
        return (_remembered_baseline if is_settled else _baseline)(self.job, old, name)

    def remember(self, baseline: Baseline) -> None:
        """Stores what the baseline's own rows don't say, so that it outlives the runs before."""
        faults = list(baseline.faults.values())
        self.job.write("since", ((fault.url, fault.failing_since or "") for fault in faults))
        own = baseline.run.look_up(list(baseline.faults)) if baseline.run else [None] * len(faults)
        self.job.write(
            "before",
            (
                (fault.url, msgspec.json.encode(fault).decode())
                for fault, row in zip(faults, own, strict=True)
                if not (row and row.is_broken and row.referrer_count == fault.referrer_count)
            ),
        )


def _baseline(job: Job, old: Job | None, name: str) -> Baseline:
    run = StoredSource(old) if old else None
    faults = {result.url: result for result in run.with_verdicts(FAILING)} if run else {}
    faults |= {url: msgspec.json.decode(stored, type=Result) for url, stored in job.read("before")}
    since = {url: stored.decode() for url, stored in job.read("since")}
    dated = {url: replace(fault, failing_since=since.get(url) or fault.checked_at) for url, fault in faults.items()}
    return Baseline(name, dated, run)


# A client that follows a job asks for each page of results by itself.
_remembered_baseline = lru_cache(maxsize=2)(_baseline)
