"""A worker's end of the leased frontier.

Scrapy takes visits from a local buffer. One background task fills it, in the same round trip that reports what
became of earlier ones, so the event loop never waits for Redis.
"""

from __future__ import annotations

import asyncio
import contextlib
import logging
import time
from collections import deque
from collections.abc import Callable

import msgspec

from linkcheck.core.hosts import pacing
from linkcheck.core.model.outcome import Outcome
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Task
from linkcheck.core.recent import Recent
from linkcheck.crawl.frontier import settling
from linkcheck.crawl.frontier.browser_requests import Errand, Errands
from linkcheck.crawl.frontier.job_context import JobContext
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.browser.chromium import TABS
from linkcheck.crawl.worker.node import WorkerNode
from linkcheck.store import jobs
from linkcheck.store.connection import StoreError, public_name
from linkcheck.store.frontier import LEASE_SECONDS, SUSPECT_STRIKES, Frontier
from linkcheck.store.jobs import UnreadableJobError
from linkcheck.store.messages import RENDER_LANE, Answer, Claim, HostUpdate, Offer, Onward, Settlement
from linkcheck.store.vault import LockedError

logger = logging.getLogger(__name__)

_GATHER = 0.01  # seconds in which results gather for one exchange
_MANY = 16
_POLL = 0.25
_MOST_CLAIMS = 128
_MOST_WEIGHT = 1000  # of the settlements in one exchange, which bounds the script's work
_BUSY_LAG = 0.04  # a worker that is this late for its exchanges opens few new hosts
_FRESH_LANES, _FRESH_LANES_WHEN_BUSY = 32, 4
_LEAVING_PATIENCE = 5.0
_JOBS_KEPT_FOR = 60.0  # seconds since a job's last claim, after which its caches are let go


class FrontierQueue:
    """Holds the worker's leases. `wake` is called when visits are ready, and none is claimed unless `may_claim`."""

    def __init__(self, node: WorkerNode, wake: Callable[[], None], may_claim: Callable[[], bool]) -> None:
        self._node, self._wake, self._may_claim = node, wake, may_claim
        self._frontier = Frontier(node.store.url, node.store.vault)
        self._jobs: Recent[JobContext] = Recent(2048)
        self._errands = Errands()
        self._ready: deque[Visit] = deque()
        self._held: dict[int, Visit] = {}  # from the claim until Redis has confirmed the settlement
        self._working: set[int] = set()
        self._settlements: deque[Settlement] = deque()
        self._answered: list[int] = []
        self._host_updates: list[HostUpdate] = []
        self._next_token = 1
        self._lag, self._best_round_trip = 0.0, 1.0
        self._in_doubt = False  # an exchange failed, so Redis may have leased out tasks that never arrived
        self._leaving = False
        self._renders = False
        self._news, self._idle = asyncio.Event(), asyncio.Event()
        self.job_is_over = False
        self.last_claim_at = time.monotonic()
        self._pump = asyncio.ensure_future(self._run())

    def __len__(self) -> int:
        return len(self._held)

    def pop(self) -> Visit | None:
        return self._ready.popleft() if self._ready else None

    def under_way(self) -> list[Visit]:
        """The visits that Scrapy has taken, and that have no outcome yet."""
        waiting = {visit.claim.token for visit in self._ready}
        return [self._held[token] for token in self._working - waiting]

    def is_open(self, visit: Visit) -> bool:
        return visit.claim.token in self._working

    async def run(self, errand: Errand) -> tuple[Outcome, Reply | None, Task]:
        result = self._errands.add(errand)
        self._news.set()
        self._idle.set()  # a page is waiting, so nothing is left to gather
        return await result

    def free_slot(self, visit: Visit) -> None:
        """Where the worker is busy, a page waits longer to be judged than it took to fetch."""
        if visit.claim.in_parallel:
            self._answered.append(visit.claim.token)
            self._news.set()

    def settle(self, visit: Visit, outcome: Outcome) -> None:
        """Only a visit's first outcome counts."""
        if self.is_open(visit):
            parts = list(settling.settlement(visit, outcome).parts())
            if visit.errand and visit.errand.result and not visit.errand.result.done():
                visit.errand.result.set_result((outcome, visit.reply, visit.task))
            self._working.remove(visit.claim.token)
            self._node.lookout.leave(visit.location.host)
            visit.reply = visit.wire = visit.runner = None  # frees the body
            self._settlements.extend(parts)
            self._news.set()
            if not self._working:
                self._idle.set()

    def forget_idle_jobs(self) -> None:
        self._jobs.drop(lambda job: self._node.clock.now() - job.last_claim_at > _JOBS_KEPT_FOR)

    async def leave(self) -> None:
        """Reports what is finished, and returns the other leases."""
        self._leaving = True
        self._working -= {visit.claim.token for visit in self._ready}
        self._ready.clear()
        self._news.set()
        with contextlib.suppress(TimeoutError, StoreError):
            await asyncio.wait_for(self._pump, _LEAVING_PATIENCE)
            await asyncio.to_thread(jobs.dismiss_node, self._node.store, self._node.name, False)
            await self._node.proxies.share()
        await self._frontier.close()

    async def _run(self) -> None:
        while True:
            self._news.clear()
            self._idle.clear()
            try:
                due = await self._exchange()
            except Exception as error:
                await self._ride_out(error)
                continue
            if self._settlements:
                continue
            if self._leaving:
                return
            await self._rest(due)

    async def _rest(self, due: float) -> None:
        """Until something is due or settled. While other requests are open, their results get time to gather."""
        pause = min(due - self._node.clock.now(), _POLL) if self._room() or self._renders else _POLL
        if self._working:
            gather = _GATHER if len(self._working) < _MANY else 2 * _GATHER
            await _wait(self._idle, gather)
            pause -= gather
        await _wait(self._news, max(pause, 0.001))

    async def _ride_out(self, error: Exception) -> None:
        if not self._in_doubt:
            is_outage = isinstance(error, StoreError | OSError)
            name = public_name(self._node.store.url)
            logger.warning("Waiting for Redis at %s: %s", name, error, exc_info=not is_outage)
        self._in_doubt = True
        for job in self._jobs.values():
            job.offered.clear()  # a Redis that restarts may have lost its last second
        await asyncio.sleep(0.5)

    def _room(self) -> int:
        if self._leaving or not self._may_claim():
            return 0
        return max(0, min(self._node.concurrency - len(self._working), _MOST_CLAIMS))

    def _free_tabs(self) -> int | None:
        if self._node.browser is None:
            return None
        rendering = sum(self._held[token].claim.lane == RENDER_LANE for token in self._working) if self._renders else 0
        return max(0, TABS - rendering)

    def _offer(self) -> Offer:
        node, batch, weight = self._node, list[Settlement](), 0
        for settlement in self._settlements:
            weight += settlement.weight
            if batch and weight > _MOST_WEIGHT:
                break
            batch.append(settlement)
        self._host_updates += node.hosts.take_updates()
        offer = Offer(
            node.name,
            LEASE_SECONDS,
            want=self._room(),
            fresh=_FRESH_LANES if self._lag < _BUSY_LAG else _FRESH_LANES_WHEN_BUSY,
            first_token=self._next_token,
            holds_suspect=any(visit.claim.strikes >= SUSPECT_STRIKES for visit in self._held.values()),
            job=node.only_job.uid if node.only_job else None,
            held=list(self._held) if self._in_doubt else None,
            hosts=self._host_updates,
            settlements=batch,
            answered=[token for token in self._answered if token in self._working],
            free_tabs=self._free_tabs(),
            permits=self._errands.wishes(),
        )
        self._answered = []
        self._next_token += offer.want + len(offer.permits)
        return offer

    async def _exchange(self) -> float:
        offer, sent = self._offer(), time.monotonic()
        answer = await self._frontier.exchange(offer)
        round_trip = time.monotonic() - sent
        self._best_round_trip = min(self._best_round_trip, round_trip)
        self._lag = 0.7 * self._lag + 0.3 * (round_trip - self._best_round_trip)
        self._node.clock.set(answer.now)
        self._host_updates = []
        self._confirm(offer.settlements, set(answer.dropped))
        await self._accept(answer)
        if self._in_doubt:
            logger.info("Redis answers again")
        self._in_doubt, self.job_is_over = False, answer.job_is_over
        if self._ready or self.job_is_over:
            self._wake()
        return answer.due

    def _confirm(self, settlements: list[Settlement], dropped: set[int]) -> None:
        for settlement in settlements:
            self._settlements.popleft()
            visit = None if settlement.partial else self._held.pop(settlement.token, None)
            if visit and visit.offered and settlement.token not in dropped:
                visit.job.confirm_offered(visit.offered)

    async def _accept(self, answer: Answer) -> None:
        facts = {(uid, f"~{name}"): value for uid, name, value in answer.facts}
        node = self._node
        for claim in answer.claims:
            try:
                job = self._jobs.get(claim.job) or await self._load_job(claim.job)
                fact = facts.get((claim.job, claim.lane), "")
                visit = Visit(job, claim, fact, node.hosts, node.clock) if job else None
            except (UnreadableJobError, msgspec.DecodeError) as error:
                notice = f"The worker {node.name} can't read this job ({error}). Upgrade it, and resume the job."
                await self._stop_job(claim, notice)
                continue
            if visit and visit.job.spec.locked:
                await self._stop_job(claim, f"{LockedError('This job')}.")
                continue
            if visit and claim.is_permit:
                visit.errand = self._errands.take(visit.task)
            if visit is None or (claim.is_permit and visit.errand is None):
                self._settlements.append(Settlement(claim.token))  # its job has been deleted, or its page closed
                continue
            self._renders |= claim.lane == RENDER_LANE
            if claim.paced:
                node.hosts.adopt(visit.host_key, claim.host_state, pacing.START_RATE)
            visit.job.last_claim_at, self.last_claim_at = answer.now, time.monotonic()
            self._held[claim.token] = visit
            self._working.add(claim.token)
            node.lookout.enter(visit.location.host)
            self._ready.append(visit)

    async def _load_job(self, uid: str) -> JobContext | None:
        found = await self._frontier.job(uid)
        return self._jobs.put(uid, JobContext(uid, *found)) if found else None

    async def _stop_job(self, claim: Claim, notice: str) -> None:
        """For a job that this worker can't read. It keeps its tasks, so that one that can may resume it."""
        job = jobs.Job(self._node.store, claim.job, claim.job)
        await asyncio.to_thread(job.note, "unreadable", notice)
        await asyncio.to_thread(job.cancel)
        logger.error("%s", notice)
        self._settlements.append(Settlement(claim.token, onward=Onward(*claim.target_and_state(), claim.lane)))


async def _wait(event: asyncio.Event, seconds: float) -> None:
    if not event.is_set():
        timer = asyncio.get_running_loop().call_later(seconds, event.set)
        await event.wait()
        timer.cancel()
