"""`FrontierClient`: holds a worker's leases.

A background task makes one exchange with Redis after another. Each reports the visits that have ended, and leases new
tasks into a local buffer, from which the scheduler takes them. So the event loop never waits for Redis.
"""

import asyncio
import contextlib
import logging
import time
from collections import deque
from collections.abc import Callable
from itertools import groupby

import msgspec
from cachetools import TTLCache

from linkcheck.core.hosts import pacing
from linkcheck.core.model.outcome import Outcome
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier import settling
from linkcheck.crawl.frontier.cadence import MOST_LEASES, POLL, Cadence
from linkcheck.crawl.frontier.clock import Clock
from linkcheck.crawl.frontier.host_states import HostStates
from linkcheck.crawl.frontier.job_context import JobContext
from linkcheck.crawl.frontier.proxy_pool import ProxyPool
from linkcheck.crawl.frontier.side_requests import Fetched, SideRequest, SideRequests
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.http.network_monitor import NetworkMonitor
from linkcheck.store import jobs
from linkcheck.store.connection import Store, StoreError, public_name
from linkcheck.store.frontier import LEASE_SECONDS, SUSPECT_CRASHES, Frontier
from linkcheck.store.history import History
from linkcheck.store.jobs import UnreadableJobError
from linkcheck.store.messages import (
    RENDER_QUEUE,
    ExchangeReply,
    ExchangeRequest,
    HostUpdate,
    Lease,
    Requeue,
    Settlement,
)
from linkcheck.store.vault import LockedError

logger = logging.getLogger(__name__)

_MOST_WEIGHT = 1000  # of the settlements in one exchange, so that the script does not block Redis for long
_LEAVING_PATIENCE = 5.0
_JOBS_KEPT_FOR = 60.0  # seconds after a job's last lease, when its caches are freed


class FrontierClient:
    def __init__(
        self,
        store: Store,
        name: str,
        only_job: jobs.Job | None,
        concurrency: int,
        tabs: int | None,
        network: NetworkMonitor,
    ) -> None:
        """`tabs` is how many pages the worker can render at once, or None if it has no browser."""
        self._store, self._name, self._only_job, self._network = store, name, only_job, network
        self._concurrency, self._tabs, self._clock = concurrency, tabs, Clock()
        self.hosts, self.proxies = HostStates(self._clock), ProxyPool(store)
        self._jobs: TTLCache[str, JobContext] = TTLCache(2048, _JOBS_KEPT_FOR)
        self._side_requests = SideRequests()
        self._held: dict[int, Visit] = {}  # by token, from the lease until Redis has confirmed the settlement
        self._working: set[int] = set()  # the tokens of those that have no outcome yet
        self._ready: deque[Visit] = deque()  # those that the scheduler has not taken yet
        self._settlements: deque[Settlement] = deque()
        self._answered: list[int] = []
        self._host_updates: list[HostUpdate] = []
        self._next_token = 1
        self._cadence = Cadence()
        self._in_doubt = False  # an exchange failed, so Redis may have leased out tasks that never arrived
        self._leaving = self._renders = False
        self._news, self._idle = asyncio.Event(), asyncio.Event()  # each ends a pause between exchanges early
        self.job_is_over = False
        self.last_lease_at = time.monotonic()

    def start(self, wake: Callable[[], None], takes_work: Callable[[], bool]) -> None:
        """`wake` is called when visits are ready. No task is leased while `takes_work` is false."""
        self._wake, self._takes_work = wake, takes_work
        self._frontier = Frontier(self._store.url, self._store.vault)
        self._exchanging = asyncio.ensure_future(self._run())

    @property
    def holds_leases(self) -> bool:
        return bool(self._held)

    def pop(self) -> Visit | None:
        return self._ready.popleft() if self._ready else None

    def under_way(self) -> list[Visit]:
        """The visits that Scrapy has taken, and that have no outcome yet."""
        waiting = {visit.lease.token for visit in self._ready}
        return [self._held[token] for token in self._working - waiting]

    def is_open(self, visit: Visit) -> bool:
        return visit.lease.token in self._working

    async def fetch_aside(self, request: SideRequest) -> Fetched:
        result = self._side_requests.add(request)
        self._news.set()
        self._idle.set()  # a page is waiting, so don't pause to collect results
        return await result

    def free_slot(self, visit: Visit) -> None:
        """Lets a host that is being asked in parallel have its next request now, and not only once this reply is
        judged."""
        if visit.lease.in_parallel:
            self._answered.append(visit.lease.token)
            self._news.set()

    def settle(self, visit: Visit, outcome: Outcome, reply: Reply) -> None:
        """Queues the report on an open visit for the next exchange."""
        self._settlements.extend(list(settling.settlement(visit, outcome).parts()))
        if (request := visit.side_request) and request.result and not request.result.done():
            request.result.set_result((outcome, reply, visit.task))
        if reply.trouble:  # other workers must soon learn of a pause
            self._cadence.hurry()
        self._working.remove(visit.lease.token)
        self._network.leave(visit.location.host)
        self._news.set()
        if not self._working:
            self._idle.set()

    async def leave(self) -> None:
        """Reports the visits that have ended, and returns the tasks of all others to their queues."""
        unfinished, self._leaving = self.under_way(), True
        self._working.clear()
        self._ready.clear()
        for visit in unfinished:
            if visit.runner:
                visit.runner.cancel()
        self._news.set()
        with contextlib.suppress(TimeoutError, StoreError):
            await asyncio.wait_for(self._exchanging, _LEAVING_PATIENCE)
            await asyncio.to_thread(jobs.dismiss_node, self._store, self._name, False)
            await self.proxies.share()
        await self._frontier.close()

    async def _run(self) -> None:
        while True:
            self._news.clear()
            self._idle.clear()
            try:
                due = await self._exchange()
            except Exception as error:
                await self._wait_for_redis(error)
                continue
            if self._settlements:
                continue
            if self._leaving:
                return
            await self._pause(due)

    async def _pause(self, due: float) -> None:
        """Waits until Redis may have work, or there is something to report."""
        pause = min(due - self._clock.now(), POLL) if self._room() or self._renders else POLL
        while self._working and not self._idle.is_set():
            if not (gather := self._cadence.gather(len(self._working), len(self._settlements))):
                break
            await _wait(self._idle, gather)
            pause -= gather
        await _wait(self._news, max(pause, 0.001))

    async def _wait_for_redis(self, error: Exception) -> None:
        if not self._in_doubt:
            is_outage = isinstance(error, StoreError | OSError)
            name = public_name(self._store.url)
            logger.warning("Waiting for Redis at %s: %s", name, error, exc_info=not is_outage)
        self._in_doubt = True
        for job in self._jobs.values():
            job.offered.clear()  # a Redis that restarts may have lost its last second
        await asyncio.sleep(0.5)

    def _room(self) -> int:
        if self._leaving or not self._takes_work():
            return 0
        return max(0, min(self._concurrency - len(self._working), MOST_LEASES))

    def _free_tabs(self) -> int | None:
        if self._tabs is None:
            return None
        rendering = (
            sum(self._held[token].lease.queue == RENDER_QUEUE for token in self._working) if self._renders else 0
        )
        return max(0, self._tabs - rendering)

    def _next_request(self) -> ExchangeRequest:
        batch, weight = list[Settlement](), 0
        for settlement in self._settlements:
            weight += settlement.weight
            if batch and weight > _MOST_WEIGHT:
                break
            batch.append(settlement)
        self._host_updates += self.hosts.take_updates()
        request = ExchangeRequest(
            self._name,
            LEASE_SECONDS,
            want=self._room(),
            new_queues=self._cadence.new_queues(),
            first_token=self._next_token,
            holds_suspect=any(visit.lease.crashes >= SUSPECT_CRASHES for visit in self._held.values()),
            job=self._only_job.uid if self._only_job else None,
            known=list(self._held) if self._in_doubt else None,
            hosts=self._host_updates,
            settlements=batch,
            answered=[token for token in self._answered if token in self._working],
            free_tabs=self._free_tabs(),
            permits=self._side_requests.wanted_permits(),
        )
        self._answered = []
        self._next_token += request.want + len(request.permits)
        return request

    async def _exchange(self) -> float:
        request, sent = self._next_request(), time.monotonic()
        reply = await self._frontier.exchange(request)
        self._cadence.note_round_trip(time.monotonic() - sent)
        self._clock.set(reply.now)
        self._jobs.expire()
        self._host_updates = []
        self._confirm(request.settlements, {*reply.dropped, *reply.put_off})
        if not self._leaving:
            visits = await self._visits(reply)
            await self._recall(visits)
            for visit in () if self._leaving else visits:
                self._accept(visit)
        if self._in_doubt:
            logger.info("Redis answers again")
        self._in_doubt, self.job_is_over = False, reply.job_is_over
        if self._ready or self.job_is_over:
            self._wake()
        return reply.due

    def _confirm(self, settlements: list[Settlement], not_taken: set[int]) -> None:
        for settlement in settlements:
            self._settlements.popleft()
            visit = None if settlement.partial else self._held.pop(settlement.token, None)
            if visit and visit.offered and settlement.token not in not_taken:
                visit.job.confirm_offered(visit.offered)

    async def _visits(self, reply: ExchangeReply) -> list[Visit]:
        facts, visits = {(uid, f"~{name}"): value for uid, name, value in reply.facts}, []
        for lease in reply.leases:
            try:
                job = self._jobs.get(lease.job) or await self._load_job(lease.job)
                fact = facts.get((lease.job, lease.queue), "")
                visit = Visit(job, lease, fact, self.hosts, self._clock) if job else None
            except (UnreadableJobError, msgspec.DecodeError) as error:
                notice = f"The worker {self._name} can't read this job ({error}). Upgrade it, and resume the job."
                await self._stop_job(lease, notice)
                continue
            if visit is None:
                self._settlements.append(Settlement(lease.token))  # its job has been deleted
            elif visit.job.spec.locked:
                await self._stop_job(lease, f"{LockedError('This job')}.")
            else:
                visits.append(visit)
        return visits

    async def _recall(self, visits: list[Visit]) -> None:
        """Gives each link its memory. The script can't, since memories are binary."""
        links = (visit for visit in visits if visit.task.kind is Kind.LINK)
        for job, group in groupby(links, lambda visit: visit.job):
            book, of_job = History(self._store, job.spec.schedule, job.options.hosts), list(group)
            # A page is filed under its target, but its spells under the listed URL, which may have a fragment.
            wanted = [(visit, url) for visit in of_job for url in (visit.target, *visit.spellings[:1])]
            memories = await self._frontier.memories(book, [url for _, url in wanted])
            for (visit, url), memory in zip(wanted, memories, strict=True):
                if url == visit.target:
                    visit.memory = memory
                elif memory.last_checked >= visit.memory.last_checked or not visit.memory.spells:
                    visit.memory = msgspec.structs.replace(visit.memory, spells=memory.spells)

    def _accept(self, visit: Visit) -> None:
        lease = visit.lease
        if lease.is_permit:
            visit.side_request = self._side_requests.take(visit.task)
            if visit.side_request is None:
                self._settlements.append(Settlement(lease.token))  # its page has closed
                return
        self._renders |= lease.queue == RENDER_QUEUE
        self._cadence.note_lease(lease)
        if lease.paced:
            self.hosts.adopt(visit.host_key, lease.host_state, pacing.START_RATE)
        self._jobs[lease.job], self.last_lease_at = visit.job, time.monotonic()
        self._held[lease.token] = visit
        self._working.add(lease.token)
        self._network.enter(visit.location.host)
        self._ready.append(visit)

    async def _load_job(self, uid: str) -> JobContext | None:
        found = await self._frontier.job(uid)
        return self._jobs.setdefault(uid, JobContext(uid, *found)) if found else None

    async def _stop_job(self, lease: Lease, notice: str) -> None:
        """Cancels a job that this worker can't read. It keeps its tasks, so that another worker can resume it."""
        job = jobs.Job(self._store, lease.job, lease.job)
        await asyncio.to_thread(job.note, "unreadable", notice)
        await asyncio.to_thread(job.cancel)
        logger.error("%s", notice)
        self._settlements.append(Settlement(lease.token, requeue=Requeue(*lease.target_and_state(), lease.queue)))


async def _wait(event: asyncio.Event, seconds: float) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
