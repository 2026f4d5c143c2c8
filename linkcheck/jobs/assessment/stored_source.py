"""The `Source` for a job that is stored in Redis."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import chain

import msgspec

from linkcheck.core.documents.link_index import Referrers
from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.errors import JobNotFoundError
from linkcheck.core.model.findings import FAILING
from linkcheck.core.model.jobs import JobState, JobStatus
from linkcheck.core.model.results import Result, severity
from linkcheck.core.model.seeds import Chunk, Plan
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.core.urls import has_userinfo
from linkcheck.jobs.assessment import redirect_maps
from linkcheck.jobs.assessment.referrers import CrawlIndex
from linkcheck.jobs.assessment.source import Baseline, with_results
from linkcheck.store import attachments, input_chunks, results, schedules
from linkcheck.store.jobs import Job, UnreadableJobError
from linkcheck.store.messages import to_json

_BATCH = 1000
_result_decoder = msgspec.json.Decoder(Result)
_plans_decoder = msgspec.json.Decoder(list[Plan | None])


def of(job: Job) -> StoredSource:
    return RedirectMapSource(job) if job.spec().planned else StoredSource(job)


def so_far(job: Job) -> StoredSource:
    """Like `of`, but a crawl that has not ended gets the referrers that it has. That reads all of its links."""
    spec = job.spec()
    return (
        UnfinishedCrawlSource(job) if spec.crawls and not spec.planned and job.state() is not JobState.DONE else of(job)
    )


def for_pages(job: Job) -> StoredSource:
    """Like `so_far`, but a running crawl has no referrers, which would have to be worked out anew for each page."""
    return so_far(job) if job.state() is JobState.CANCELLED else of(job)


def status_of(job: Job, with_hosts: bool = False) -> JobStatus:
    """Returns the job's status, with counts adjusted for its redirect map and its accepted findings."""
    try:
        source = of(job)
    except UnreadableJobError:  # the job must still be listed, so that it can be deleted
        return job.status()
    status = source.status(with_hosts)
    entries = source.accepted() if status.failing else []
    pairs = ((entry, result) for entry, result in with_results(source, entries) if result and result.is_broken)
    return replace(status, accepted=sum(not entry.lapse(result, status.created_at[:10]) for entry, result in pairs))


class StoredSource:
    """Create one with `of`, which picks the subclass for a redirect map."""

    def __init__(self, job: Job) -> None:
        self.job = job

    @cached_property
    def spec(self) -> JobSpec:
        return self.job.spec()

    def status(self, with_hosts: bool = False) -> JobStatus:
        return self.job.status(with_hosts)

    def revision(self, status: JobStatus) -> str:
        """Changes whenever results that were read earlier may have changed."""
        # Results get their referrers and moves when the job ends or is cancelled.
        ending = self.spec.has_final_step and (status.state, status.finished_at)
        facts = self.job.uid, self.accepted(), ending, self.is_blind()
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def urls(self) -> Iterator[str]:
        return chain.from_iterable(results.url_batches(self.job))

    def results(self, verdicts: Collection[str] | None = None) -> Iterator[Result]:
        return results.in_order(self.job, all_referrers=True, verdicts=verdicts)

    def with_verdicts(self, verdicts: Collection[str]) -> Iterator[Result]:
        return results.from_all_pages(lambda cursor: self.after(cursor, _BATCH, verdicts))

    def after(
        self, cursor: int, most: int, verdicts: Collection[str] = (), search: str = ""
    ) -> tuple[list[Result], int]:
        """Returns results in the order in which they finished, and the next cursor."""
        return results.after(self.job, cursor, most, verdicts, search, all_referrers=True)

    def look_up(self, urls: Sequence[str]) -> list[Result | None]:
        found: list[Result | None] = []
        for start in range(0, len(urls), _BATCH):
            batch = results.for_urls(self.job, urls[start : start + _BATCH], all_referrers=True)
            without_finding = [result.url for result in batch if result.reason == "not_checked"]
            stored = zip(without_finding, self.job.look_up("rows", without_finding), strict=True)
            absent = {url for url, row in stored if row in (None, b"-")}
            found += [None if result.url in absent else result for result in batch]
        return found

    def with_logins(self) -> Sequence[str]:
        return _with_logins(self.job) if self.job.state() is JobState.DONE else ()

    def tables(self, start: int = 0) -> Iterator[Chunk]:
        return input_chunks.tables(self.job, start)

    def of_rows(self, chunk: Chunk) -> list[list[Result | None]]:
        return [self.look_up(column) for column in (chunk.urls, *chunk.further)]

    def listed(self) -> list[str]:
        """Returns the input's entries in order, including repeats. An empty cell is an empty string, and one with
        several URLs is the worst of them."""
        if stored := attachments.read(self.job, attachments.LISTED):
            return msgspec.json.decode(stored, type=list[str])
        in_tables: list[str] = []
        for chunk in self.tables():
            cells = chunk.firsts.copy()
            for place, later in chunk.several.items():
                worst = max(filter(None, self.look_up([cells[place], *later])), key=severity, default=None)
                cells[place] = worst.url if worst else cells[place]
            in_tables += cells
        return in_tables or list(self.urls())

    def workbook(self) -> bytes | None:
        return attachments.read(self.job, attachments.WORKBOOK)

    def logo(self) -> bytes | None:
        return attachments.read(self.job, attachments.LOGO)

    def accepted(self) -> list[AcceptedLink]:
        """For a scheduled job, even an old one, the schedule's current entries apply."""
        if self.spec.schedule:
            with suppress(JobNotFoundError):
                return schedules.find(self.job.store, self.spec.schedule).accepted
        return msgspec.json.decode(attachments.read(self.job, attachments.ACCEPTED) or b"[]", type=list[AcceptedLink])

    def is_blind(self) -> bool:
        return self.job.field("is_blind") is not None

    def met_page_limit(self) -> bool:
        return self.job.field("met_page_limit") is not None

    def baseline(self) -> Baseline | None:
        name, old = self.job.field("baseline_name"), self.job.baseline()
        if name is None:
            return None
        is_final = old is None or old.state() is JobState.DONE
        return (_cached_baseline if is_final else _baseline)(self.job, old, name)

    def remember(self, baseline: Baseline) -> None:
        """Copies the baseline's faults into this job, so that the comparison survives the deletion of older jobs."""
        faults = baseline.faults.values()
        self.job.write("since", ((fault.url, fault.failing_since or "") for fault in faults))
        self.job.write("before", ((fault.url, to_json(replace(fault, history=[]))) for fault in faults))


class UnfinishedCrawlSource(StoredSource):
    def results(self, verdicts: Collection[str] | None = None) -> Iterator[Result]:
        return map(self._with_referrers, super().results(verdicts))

    def after(
        self, cursor: int, most: int, verdicts: Collection[str] = (), search: str = ""
    ) -> tuple[list[Result], int]:
        found, next_cursor = super().after(cursor, most, verdicts, search)
        return [*map(self._with_referrers, found)], next_cursor

    def look_up(self, urls: Sequence[str]) -> list[Result | None]:
        return [result and self._with_referrers(result) for result in super().look_up(urls)]

    @cached_property
    def _referrers(self) -> dict[str, Referrers]:
        return _referrers_after(self.job, self.job.status().finished)

    def _with_referrers(self, result: Result) -> Result:
        if found := self._referrers.get(result.url):
            result.referrer_count, result.referrers = found.count, found.places
        return result


class RedirectMapSource(StoredSource):
    """A job that checks a redirect map. Workers store ordinary findings; the plans are applied on reading."""

    def status(self, with_hosts: bool = False) -> JobStatus:
        """Redis counts verdicts without the plans, so this keeps its own tally, and extends it on each call."""
        status = super().status(with_hosts)
        stored = attachments.read(self.job, attachments.TALLY)
        cursor, counts = msgspec.json.decode(stored) if stored else (0, dict.fromkeys(status.counts, 0))
        while cursor < status.finished:
            found, cursor = self.after(cursor, min(_BATCH, status.finished - cursor))
            for result in found:
                counts[result.verdict] += 1
            if cursor >= status.finished or not found:
                attachments.write(self.job, attachments.TALLY, msgspec.json.encode([cursor, counts]))
                break
        return replace(status, counts=counts, finished=cursor)

    def results(self, verdicts: Collection[str] | None = None) -> Iterator[Result]:
        for urls in results.url_batches(self.job):
            yield from (each for each in self.look_up(urls) if each and (verdicts is None or each.verdict in verdicts))

    def after(
        self, cursor: int, most: int, verdicts: Collection[str] = (), search: str = ""
    ) -> tuple[list[Result], int]:
        found, next_cursor = super().after(cursor, most, (), search)
        return [
            each for each in self._judged(found) if each and (not verdicts or each.verdict in verdicts)
        ], next_cursor

    def look_up(self, urls: Sequence[str]) -> list[Result | None]:
        return self._judged(super().look_up(urls))

    def of_rows(self, chunk: Chunk) -> list[list[Result | None]]:
        if not chunk.plans:
            return super().of_rows(chunk)
        pairs = zip(super().look_up(chunk.urls), chunk.plans, strict=True)
        return [[result and redirect_maps.judged(result, plan) for result, plan in pairs]]

    def _judged(self, found: Sequence[Result | None]) -> list[Result | None]:
        """Applies the plans. A URL that appears in several rows fails if it fails any row's plan."""

        def worst(result: Result, stored: bytes | None) -> Result:
            judged = [redirect_maps.judged(result, plan) for plan in _plans_decoder.decode(stored or b"[null]")]
            return max(judged, key=lambda each: each.is_broken)

        plans = self.job.look_up("plans", [result.url if result else "" for result in found])
        return [result and worst(result, stored) for result, stored in zip(found, plans, strict=True)]


@lru_cache(maxsize=1)
def _referrers_after(job: Job, _finished: int) -> dict[str, Referrers]:
    """Cached, since a stopped job is read page by page."""
    return CrawlIndex(job).referrers


@lru_cache(maxsize=256)
def _with_logins(job: Job) -> list[str]:
    """Cached, since it reads every URL, and the dashboard polls every second."""
    return [url for batch in results.url_batches(job) for url in batch if has_userinfo(url)]


def _baseline(job: Job, old: Job | None, name: str) -> Baseline | None:
    run = of(old) if old else None
    faults = {url: _result_decoder.decode(stored) for url, stored in job.read("before")}
    for result in run.with_verdicts(FAILING) if run else ():
        faults.setdefault(result.url, result)
    since = {url: stored.decode() for url, stored in job.read("since")}
    if not since.keys() <= faults.keys():
        return None  # before format 3, most faults were stored only in the baseline job, which has been deleted
    for url, fault in faults.items():
        fault.failing_since = since.get(url) or fault.checked_at
    return Baseline(name, faults, run, job.field("baseline_at") or (old.status().created_at if old else None))


# A client that streams a job needs the baseline again for each page of results.
_cached_baseline = lru_cache(maxsize=2)(_baseline)
