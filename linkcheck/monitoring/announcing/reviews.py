"""The review of a finished job, which decides what to announce. A schedule's run takes up to three steps:

1. Count the run: which links fail, and for how many runs in a row.
2. After `confirm_after`, start the second look at the failures that nobody has been told of.
3. When that has ended, write the messages.

Each step is stored at once, with its messages, so any worker can take the next one and none is made twice. A later run
ends the review of an earlier one, and takes over what that had not announced.
"""

import logging
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from functools import cached_property

from linkcheck.core import urls
from linkcheck.core.model.announcements import Watch
from linkcheck.core.model.errors import JobExistsError, LinkCheckError
from linkcheck.core.model.findings import FAILING, Verdict
from linkcheck.core.model.history import OF_LATE
from linkcheck.core.model.results import Result, shown
from linkcheck.core.model.schedules import RunSummary
from linkcheck.jobs.assessment import stored_source
from linkcheck.jobs.assessment.assessment import Assessment
from linkcheck.jobs.assessment.comparison import NEW, STILL
from linkcheck.monitoring import audiences, troubles
from linkcheck.monitoring.announcing import rules, second_look, sight, wording
from linkcheck.monitoring.schedules import firing
from linkcheck.store import announcements, history, jobs, keys, recording, results, schedules
from linkcheck.store.announcements import Review
from linkcheck.store.connection import OUTAGES, Store
from linkcheck.store.due_queue import DueQueue
from linkcheck.store.jobs import Job
from linkcheck.store.vault import LockedError

logger = logging.getLogger(__name__)

_LOOK_POLL = 0.5
_RETRY_WAIT = 300
_EXAMPLES = 3


def review_due(store: Store) -> None:
    for uid in DueQueue(store, keys.REVIEWS).due():
        take_step(store, uid)


def take_step(store: Store, uid: str) -> None:
    """Does nothing unless the job's review is due. One that fails is postponed, so that it blocks no other."""
    queue = DueQueue(store, keys.REVIEWS)
    with queue.turn(uid) as is_ours:
        if not is_ours:
            return
        try:
            recording.catch_up(store)
            if job := jobs.by_uid(store, uid):
                with announcements.review(job, job.spec().schedule) as step:
                    _Reviewer(job, step).take_step()
            else:
                queue.drop(uid)
            if queue.due_in(uid) is None:
                second_look.discard(store, uid)
        except OUTAGES:
            raise
        except Exception as error:
            is_a_bug = not isinstance(error, LinkCheckError)
            logger.error("A job's findings could not be announced yet: %s", error, exc_info=is_a_bug)
            queue.postpone(uid, _RETRY_WAIT)


def _key(url: str) -> bytes:
    return history.digest(urls.without_userinfo(url))


class _Reviewer:
    def __init__(self, job: Job, step: Review) -> None:
        self._job, self._store, self._step, self._state = job, job.store, step, step.state
        self._source = stored_source.of(job)
        self._schedule, self._options, self._now = (
            self._source.spec.schedule,
            self._source.spec.options,
            job.store.now(),
        )
        self._audiences = audiences.of_job(self._source.spec)
        if self._schedule:
            self._audiences = audiences.of_schedule(job.store, schedules.find(job.store, self._schedule))
        if self._audiences.is_locked:
            raise LockedError(f"job {job.name}")

    @cached_property
    def _run(self) -> Assessment:
        return Assessment(self._source)

    @cached_property
    def _failing(self) -> list[Result]:
        """With the links that now show an unrelated page, which are announced in the same way."""
        found = results.all_findings(self._job)  # far cheaper to read than whole results
        warned = [url for url, each in found if any(notice.code == "content_changed" for notice in each.warnings)]
        changed = (result for result in self._source.look_up(warned) if result and result.has_changed)
        return [self._run.marked(each, all_referrers=True) for each in (*self._source.with_verdicts(FAILING), *changed)]

    @cached_property
    def _places(self) -> dict[str, wording.Places]:
        return wording.places(self._source, self._open, self._audiences)

    @cached_property
    def _open(self) -> list[Result]:
        """The failures that may be announced. A start page that fails is a trouble of the schedule."""
        starts = self._source.spec.starts if self._schedule else ()
        return [result for result in self._failing if not result.accepted and result.url not in starts]

    def take_step(self) -> None:
        if not self._schedule:
            self._announce_at_once()
        elif self._step.is_first and not self._is_overtaken(self._schedule):
            self._begin(self._schedule)
        elif self._state.run == self._job.name and self._state.awaits == "run":
            self._run_again(self._schedule)
        elif self._state.run == self._job.name and self._state.awaits == "links":
            self._look_again()

    def _is_overtaken(self, schedule: str) -> bool:
        """Whether a later run has been reviewed, as when this one was cancelled and resumed. Its results are stale."""
        names = schedules.runs(self._store, schedule)
        return self._job.name in names and self._state.run in names[: names.index(self._job.name)]

    def _announce_at_once(self) -> None:
        """A job without a schedule has no later time at which to look again."""
        news = defaultdict(list)
        for result in self._open if self._step.is_first else ():
            if self._run.is_new(result) or self._run.is_newly_changed(result):
                for audience in self._places[result.url]:
                    news[audience].append(result)
        self._step.messages += wording.messages(self._source, news, self._places, self._audiences, {})

    def _begin(self, schedule: str) -> None:
        state, may_wait = self._state, bool(self._options.confirm_after and self._audiences.by_audience)
        awaited, state.run, state.awaits, state.looks = state.awaits, self._job.name, "", 0
        blindness = sight.why_blind(self._job, self._run, schedules.usual_size(self._store, schedule))
        self._step.summary, self._step.blindness = self._summary(bool(blindness)), blindness
        if not blindness:
            troubles.clear(self._store, schedule, "sight")
        elif may_wait and awaited != "run" and not troubles.is_known(self._store, schedule, "sight"):
            state.awaits, self._step.again_in = "run", self._options.confirm_after
            return
        else:
            troubles.report(self._store, schedule, "sight", blindness)
        self._count(bool(blindness))
        # News that needs no second look waits for it too, to make one message. If the last run's second look never
        # came, as where runs are more frequent than `confirm_after`, it must not wait again.
        if awaited == "links" or not (may_wait and self._to_look_at()):
            self._announce({})
        if may_wait and self._to_look_at():
            state.awaits, self._step.again_in = "links", self._options.confirm_after

    def _summary(self, is_blind: bool) -> RunSummary:
        status, is_compared = self._run.status, self._run.has_baseline and not is_blind
        found = [each for each in self._open if is_compared and each.change == NEW and not each.matches(["flaky"])]
        failing, fixed = status.failing - self._run.accepted_failures, len(self._run.diff.fixed) if is_compared else 0
        examples = [shown(result.url)[:200] for result in found[:_EXAMPLES]]
        return RunSummary(
            status.id,
            status.created_at,
            sight.links_in(self._job, status),
            failing,
            is_blind,
            len(found),
            fixed,
            examples,
        )

    def _count(self, is_blind: bool) -> None:
        links, failing = self._state.links, {_key(result.url): result for result in self._failing}
        if others := links.keys() - failing.keys():
            seen = {_key(result.url): result.verdict for result in self._source.results()}
            unseen = {_key(fault.url) for fault in self._run.unseen()}
            for key in others:
                if seen.get(key) is Verdict.OK or not (is_blind or key in seen or key in unseen):
                    rules.has_worked(links[key])
                    if self._now - links[key].last_told > OF_LATE:
                        del links[key]
        for key, result in failing.items():
            if key not in links and result.change == STILL:  # it failed in a run that was not reviewed
                links[key] = Watch(1, datetime.fromisoformat(result.failing_since or "").timestamp())
            watch = links.setdefault(key, Watch())
            rules.note_kind(watch, result)
            watch.since, watch.runs = watch.since if watch.runs else self._now, watch.runs + 1
            if result.accepted:
                watch.told = []  # so that it is announced when the acceptance ends

    def _untold(self) -> list[tuple[Watch, Result]]:
        pairs = ((self._state.links[_key(result.url)], result) for result in self._open)
        return [(watch, result) for watch, result in pairs if self._places[result.url].keys() - watch.told]

    def _to_look_at(self) -> list[Result]:
        then = self._now + (self._options.confirm_after if self._step.is_first else 0)
        return [
            result
            for watch, result in self._untold()
            if rules.can_look_again(result) and (watch.runs == 1 or rules.is_due(watch, result, self._options, then))
        ]

    def _run_again(self, schedule: str) -> None:
        """The second look at a site that could not be seen is a whole run. Any later run will do."""
        with suppress(JobExistsError):
            if not schedules.find(self._store, schedule).paused:
                firing.run_now(self._store, schedule, f"{self._job.name.removesuffix('-again')}-again")

    def _look_again(self) -> None:
        state = self._state
        state.looks = state.looks or second_look.start(self._job, self._to_look_at())
        if (looks := second_look.results(self._job)) is None:
            self._step.again_in = _LOOK_POLL
        else:
            state.awaits = ""
            self._announce(looks)

    def _announce(self, looks: Mapping[str, Result]) -> None:
        news = defaultdict(list)
        still_open = defaultdict(list)
        for result in self._open:
            for audience in self._state.links[_key(result.url)].told if result.is_broken else ():
                still_open[audience].append(result)
        for watch, result in self._untold():
            look = looks.get(result.url)
            if told := rules.confirmed(watch, result, look, self._options, self._now):
                for audience in self._places[result.url].keys() - watch.told:
                    news[audience].append(told)
                    watch.told, watch.last_told = [*watch.told, audience], self._now
                    watch.change_told = self._now if told.has_changed else watch.change_told
            elif look and look.verdict is Verdict.OK and result.verdict is Verdict.UNREACHABLE:
                rules.has_worked(watch)
        self._step.messages += wording.messages(self._source, news, self._places, self._audiences, still_open)
