"""A job's results as users see them: compared with the baseline, and with the accepted findings applied."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import islice

from linkcheck.core import urls
from linkcheck.core.crawling import groups
from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.changes import Change, Diff, Outline
from linkcheck.core.model.findings import FAILING, REASONS, WARNINGS, Verdict
from linkcheck.core.model.jobs import MOSTLY, JobState, is_next_to_nothing
from linkcheck.core.model.results import Result, shown
from linkcheck.core.text import counted, excerpt
from linkcheck.jobs.assessment import coverage
from linkcheck.jobs.assessment.comparison import NEW, STILL, Comparison
from linkcheck.jobs.assessment.source import Baseline, Source, with_results

SHOWN_REFERRERS = 20
_LINKS_NAMED = 10
_GROUPED = (*FAILING, Verdict.BLOCKED)
# The filter words that only results with certain verdicts can match.
_VERDICTS_BY_WORD: dict[str, Collection[str]] = {
    **{reason: [verdict] for reason, (verdict, _) in REASONS.items() if reason not in WARNINGS},
    **{verdict: [verdict] for verdict in Verdict},
    NEW: FAILING,
    STILL: FAILING,
    "none": [],
}


def verdicts_for(words: Collection[str]) -> set[str] | None:
    """The verdicts that a result may have if it matches one of the words. None stands for any."""
    if not words or any(word not in _VERDICTS_BY_WORD for word in words):
        return None
    return {verdict for word in words for verdict in _VERDICTS_BY_WORD[word]}


class Assessment:
    """The `accepted`, `fail_on` and `baseline` arguments override the job's own."""

    def __init__(
        self,
        source: Source,
        accepted: Sequence[AcceptedLink] | None = None,
        fail_on: Collection[str] | None = None,
        baseline: Baseline | None = None,
    ) -> None:
        self.source, self.status = source, source.status()
        self.fail_on = frozenset(fail_on or source.spec.options.fail_on)
        self.baseline = baseline or source.baseline()
        self._comparison = Comparison(source, self.baseline)
        self._accepted = {entry.url: entry for entry in (source.accepted() if accepted is None else accepted)}
        self._today = self.status.created_at[:10]

    @property
    def has_baseline(self) -> bool:
        return self.baseline is not None

    @property
    def accepts(self) -> bool:
        return bool(self._accepted)

    def marked(self, result: Result, all_referrers: bool = False) -> Result:
        """Returns the result with its standing and its group filled in, and its referrers capped."""
        is_cut = not all_referrers and len(result.referrers) > SHOWN_REFERRERS
        group = self._groups.get(result.url) if result.referrers and result.verdict in _GROUPED else None
        if not (is_cut or group or result.is_broken or self._accepted or result.url in self._comparison.faults):
            return result
        note = self._note_for(result)
        return replace(
            result,
            change=self._comparison.change(result) if self.has_baseline else None,
            failing_since=self._comparison.failing_since(result),
            accepted=note,
            accepted_until=self._accepted[urls.without_userinfo(result.url)].until if note else None,
            group=group,
            referrers=result.referrers[:SHOWN_REFERRERS] if is_cut else result.referrers,
        )

    def results(self, all_referrers: bool = False, verdicts: Collection[str] | None = None) -> Iterator[Result]:
        return (self.marked(result, all_referrers) for result in self.source.results(verdicts))

    def accepted_results(self, all_referrers: bool = False) -> Iterator[Result]:
        if self.status.state is JobState.DONE:
            verdicts = {result.verdict for _, result in self._entries if result and self._note_for(result)}
        else:  # `_entries` lacks the URLs with logins until then
            verdicts = set(Verdict)
        return (each for each in self.results(all_referrers, verdicts) if each.accepted) if self.accepts else iter(())

    @cached_property
    def _groups(self) -> dict[str, str]:
        return groups.of(self.source.with_verdicts(_GROUPED))

    def _note_for(self, result: Result) -> str | None:
        entry = self._accepted.get(urls.without_userinfo(result.url))
        if entry is None or not entry.is_needed_for(result) or entry.lapse(result, self._today):
            return None
        return None if result.reason == "not_checked" else entry.note or "accepted"

    def matches(self, result: Result, words: Collection[str]) -> bool:
        """Whether a `marked` result matches any of the filter words. Without a baseline, every failure is new."""
        return result.matches(words) or (NEW in words and result.is_broken and not self.has_baseline)

    def fails_the_run(self, result: Result) -> bool:
        """`result` must come from `marked`."""
        if result.accepted or self.is_in_grace(result):
            return False
        return (NEW in self.fail_on and self.is_new(result)) or self.matches(result, self.fail_on)

    def is_new(self, result: Result) -> bool:
        """Whether a `marked` result is a new failure. One with a grace period counts as new when that ends."""
        before = self._comparison.faults.get(result.url)
        has_grace_ended = result.is_broken and before is not None and self.is_in_grace(before)
        return not self.is_in_grace(result) and (has_grace_ended or self.matches(result, [NEW]))

    def is_newly_changed(self, result: Result) -> bool:
        """Whether it shows an unrelated page, and did not in the baseline."""
        baseline = self.baseline
        (before,) = baseline.look_up([result.url]) if baseline and result.has_changed else [None]
        return result.has_changed and not (before and before.has_changed)

    def is_in_grace(self, result: Result) -> bool:
        grace = self.source.spec.options.unreachable_grace
        if not grace or result.verdict is not Verdict.UNREACHABLE:
            return False
        try:
            since, checked = (datetime.fromisoformat(each or "") for each in (result.failing_since, result.checked_at))
            return (checked - since).total_seconds() < grace
        except (ValueError, TypeError):
            return False

    @cached_property
    def diff(self) -> Diff:
        def mark(change: Change) -> Change:
            before = change.before and replace(change.before, referrers=change.before.referrers[:SHOWN_REFERRERS])
            return replace(change, before=before, after=change.after and self.marked(change.after))

        raw = self._comparison.diff()
        for changes in (raw.newly_broken, raw.fixed, raw.still_broken):
            changes[:] = map(mark, changes)
        return raw

    @cached_property
    def outline(self) -> Outline | None:
        return self._comparison.outline(self.baseline) if self.baseline else None

    def removed(self) -> list[str]:
        """The baseline's faults that are fixed because their link is no longer there."""
        return self._comparison.removed()

    def new_pages(self, result: Result) -> list[str]:
        """The pages that a link has spread to, if it was broken before and still is."""
        return self._comparison.new_pages(result)

    def unseen(self) -> list[Result]:
        """The baseline's faults that this job shows neither to be fixed nor to be still failing."""
        return self._comparison.unseen()

    @cached_property
    def _entries(self) -> list[tuple[AcceptedLink, Result | None]]:
        return with_results(self.source, list(self._accepted.values()))

    @property
    def accepted_failures(self) -> int:
        return sum(bool(result and result.is_broken and self._note_for(result)) for _, result in self._entries)

    @cached_property
    def unverified(self) -> int:
        """The number of links that were blocked or skipped as actions, if that is at least 90% of all. Otherwise 0."""
        counts, source = self.status.counts, self.source
        failed = counts[Verdict.BROKEN] + counts[Verdict.UNREACHABLE]
        accepted = (result for _, result in self._entries if result and result.verdict is Verdict.BLOCKED)
        unverified = counts[Verdict.BLOCKED] - sum(self._note_for(result) is not None for result in accepted)
        if source.spec.crawls and counts[Verdict.SKIPPED] + unverified >= MOSTLY * (failed + counts[Verdict.OK]) > 0:
            unverified += sum(each.reason == "action_link" for each in source.with_verdicts([Verdict.SKIPPED]))
        if not unverified:
            return 0
        # A local file that nothing links to does not count as a verified link.
        working = (each for each in source.with_verdicts([Verdict.OK]) if each.referrers or urls.is_web(each.url))
        verified = failed + sum(1 for _ in islice(working, unverified // MOSTLY + 1))
        return unverified if is_next_to_nothing(verified, unverified) else 0

    @property
    def notices(self) -> list[str]:
        return [*self.status.notices, *self.final_notices]

    @cached_property
    def final_notices(self) -> list[str]:
        """The notices about the baseline, acceptance and unverified links. Empty until the job is done."""
        if self.status.state is not JobState.DONE:
            return []
        missed = f"{counted(self.unverified, 'link was', 'links were')} blocked or left alone"
        mostly_unverified = [f"This run could verify next to nothing: {missed}."] if self.unverified else []
        return [*mostly_unverified, *self._comparison_notices(), *self._acceptance_notices()]

    def _comparison_notices(self) -> Iterator[str]:
        baseline, spec = self.baseline, self.source.spec
        if baseline is None and NEW in self.fail_on:
            yield "There is no baseline, so all that fails counts as new. --baseline takes a job or a .jsonl report."
        if baseline and baseline.run and not (spec.rechecks or baseline.run.spec.rechecks):
            ours, theirs = coverage.scope(spec.options), coverage.scope(baseline.run.spec.options)
            if ours != theirs:
                yield (
                    f"The baseline ran with {theirs or 'the default options'} and this run with "
                    f"{ours or 'the default options'}, so what seems new may only be newly seen."
                )
        if baseline and baseline.run and baseline.run.status().state is not JobState.DONE:
            yield f"The baseline {baseline.name} has not finished, so what seems new may only be newly seen."
        if unseen := [_name(fault.url) for fault in self.unseen()]:
            yield (
                f"{counted(len(unseen), 'link')} that failed before could not be seen again, and may still be broken: "
                f"{_abridged(sorted(unseen))}."
            )
        if spec.options.unreachable_grace:
            unreachable = map(self.marked, self.source.with_verdicts([Verdict.UNREACHABLE]))
            if waiting := sum(map(self.is_in_grace, unreachable)):
                yield f"{counted(waiting, 'unreachable link')} will fail the run only once --unreachable-grace is over."

    def _acceptance_notices(self) -> Iterator[str]:
        lapsed, needless = [], []
        needed = {entry.url for entry, result in self._entries if result and entry.is_needed_for(result)}
        for entry, result in self._entries:
            name = _name(entry.url)
            if result is None or result.reason == "former_page":
                if self._is_link_removed(entry):
                    needless.append(name)
            elif result.verdict is Verdict.OK and entry.url not in needed:
                needless.append(name)
            elif entry.is_needed_for(result) and (cause := entry.lapse(result, self._today)):
                lapsed.append(f"{name} ({cause})")
        if lapsed:
            yield f"Accepted once, and counting again: {_abridged(lapsed)}."
        if needless:
            yield f"Accepted, and no longer needed: {_abridged(needless)}."

    def _is_link_removed(self, entry: AcceptedLink) -> bool:
        """Being absent from this job does not prove removal, since one accepted file may serve several inputs."""
        seen = self._comparison.coverage
        if entry.pages:
            return seen.is_link_removed(entry.url, set(entry.pages))
        fault = self._comparison.faults.get(entry.url)
        return fault is not None and seen.is_fixed(fault, None)

    def failures(self) -> Iterator[Result]:
        """The marked results that fail the run."""
        verdicts = verdicts_for(self.fail_on)
        if verdicts is None:
            candidates = self.source.results()
        else:
            has_some = any(self.status.counts[verdict] for verdict in verdicts)
            candidates = self.source.with_verdicts(verdicts) if has_some else iter(())
        return filter(self.fails_the_run, (self.marked(result, all_referrers=True) for result in candidates))


def _name(url: str) -> str:
    return excerpt(shown(url), 200)


def _abridged(names: list[str]) -> str:
    more = len(names) - _LINKS_NAMED
    return ", ".join(names[:_LINKS_NAMED]) + (f", and {more:,} more" if more > 0 else "")
