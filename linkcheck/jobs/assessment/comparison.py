"""Comparing a job with its baseline."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import islice

from linkcheck.core.model.changes import KINDS, Change, Diff, Outline
from linkcheck.core.model.findings import FAILING
from linkcheck.core.model.history import OF_LATE
from linkcheck.core.model.results import Result, iso_time
from linkcheck.jobs.assessment.coverage import Coverage
from linkcheck.jobs.assessment.source import Baseline, Source

NEW, STILL, FIXED = "new", "still", "fixed"
_BATCH = 1000


class Comparison:
    """Classifies results as new, still failing or fixed. Without a baseline, every failure is new."""

    def __init__(self, source: Source, baseline: Baseline | None) -> None:
        self._source, self.baseline = source, baseline
        self.faults = baseline.faults if baseline else {}

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self._source, self.baseline)

    @cached_property
    def _started(self) -> str:
        return self._source.status().created_at

    def change(self, result: Result) -> str | None:
        fault = self.faults.get(result.url)
        if result.is_broken:
            # A dead link is a nuisance, but one that turns to spam does harm.
            is_worse = fault is not None and result.reason == "taken_over" != fault.reason
            return NEW if fault is None or is_worse or _has_spread(fault, result) else STILL
        return FIXED if fault and self.coverage.is_fixed(fault, result) else None

    def failing_since(self, result: Result) -> str | None:
        if not result.is_broken:
            return None
        fault = self.faults.get(result.url)
        return (fault and fault.failing_since) or result.failing_since or result.checked_at or self._started

    def diff(self) -> Diff:
        old, old_at = (self.baseline.name, self.baseline.ran_at) if self.baseline else (None, None)
        changes = Diff(old, self._source.status().id, old_at=old_at)
        failing = list(self._source.with_verdicts(FAILING))
        earlier = self.baseline.look_up([each.url for each in failing]) if self.baseline else [None] * len(failing)
        for now, before in zip(failing, earlier, strict=True):
            kind = changes.newly_broken if self.change(now) == NEW else changes.still_broken
            known = self.faults.get(now.url)
            kind.append(Change(now.url, self.failing_since(now), known or before, now, self.new_pages(now)))
        for fault, present in self._not_failing_now:
            if self.coverage.is_fixed(fault, present):
                changes.fixed.append(Change(fault.url, fault.failing_since, fault, present))
        for found in (changes.newly_broken, changes.fixed, changes.still_broken):
            found.sort(key=lambda change: change.url)
        return changes

    def outline(self, baseline: Baseline) -> Outline:
        outline = Outline(baseline.name, baseline.ran_at, dict.fromkeys(KINDS, 0))
        for now in self._source.with_verdicts(FAILING):
            outline.counts["newly_broken" if self.change(now) == NEW else "still_broken"] += 1
            if pages := self.new_pages(now):
                outline.new_pages[now.url] = pages
        outline.counts["fixed"] = sum(self.coverage.is_fixed(*pair) for pair in self._not_failing_now)
        return outline

    @cached_property
    def _not_failing_now(self) -> list[tuple[Result, Result | None]]:
        faults, found = iter(self.faults.values()), []
        while batch := list(islice(faults, _BATCH)):
            pairs = zip(batch, self._source.look_up([fault.url for fault in batch]), strict=True)
            found += [(fault, now) for fault, now in pairs if not (now and now.is_broken)]
        return found

    def removed(self) -> list[str]:
        absent = (fault for fault, now in self._not_failing_now if now is None)
        return sorted(fault.url for fault in absent if self.coverage.is_fixed(fault, None))

    def new_pages(self, result: Result) -> list[str]:
        """The pages that a known fault has spread to. They can be named only if all its earlier pages are known."""
        fault = self.faults.get(result.url) if result.is_broken else None
        return sorted(result.pages - fault.pages) if fault and 0 < fault.referrer_count <= len(fault.pages) else []

    def unseen(self) -> list[Result]:
        """Returns the baseline's faults that this job shows neither to be fixed nor to be still failing."""
        return [fault for fault, now in self._not_failing_now if not self.coverage.is_fixed(fault, now)]

    def open_faults(self) -> Iterator[Result]:
        """Yields the faults for the next job's baseline, including old faults and referrers that this job missed.

        A fault that no run has seen for 90 days is forgotten, without counting as fixed.
        """
        oldest = iso_time(datetime.fromisoformat(self._started).timestamp() - OF_LATE)
        yield from (fault for fault in self.unseen() if (fault.checked_at or fault.failing_since or oldest) >= oldest)
        for result in self._source.with_verdicts(FAILING):
            fault = self.faults.get(result.url)
            missed = {page for page in fault.pages - result.pages if not self.coverage.has_seen(page)} if fault else ()
            referrers = result.referrers + [each for each in (fault.referrers if fault else ()) if each.url in missed]
            count = result.referrer_count + len(missed)
            yield replace(result, failing_since=self.failing_since(result), referrers=referrers, referrer_count=count)


def _has_spread(fault: Result, now: Result) -> bool:
    """Whether a link that was already broken now appears on an additional page."""
    if not fault.referrers:
        return False
    known = fault.pages
    if len(known) < fault.referrer_count:  # a report file lists only the first referrers
        return now.referrer_count > fault.referrer_count
    return not now.pages <= known


def as_baseline(source: Source) -> Baseline:
    faults = Comparison(source, source.baseline()).open_faults()
    status = source.status()
    return Baseline(status.id, {fault.url: fault for fault in faults}, source, status.created_at)
