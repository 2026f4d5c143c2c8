"""How many workers one Redis feeds: runs one job on a Redis of its own, with light workers that only claim and settle.

The intake, the scripts and the messages are the real ones. Nothing is fetched: a light worker takes as long over a URL
as a real one, and makes up the result. A tenth of the workers die with their leases, and are replaced.
"""

import argparse
import asyncio
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from array import array
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from linkcheck.core.hosts import pacing
from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.crawl.frontier import cadence
from linkcheck.store import compaction, jobs, keys, recording, results
from linkcheck.store.connection import Store, StoreError
from linkcheck.store.frontier import LEASE_SECONDS, Frontier
from linkcheck.store.messages import ExchangeRequest, Helper, HostUpdate, Lease, Requeue, Row, Settlement, to_json

SETTINGS = Path(__file__).resolve().parent.parent / "docker/redis.conf"
CONCURRENCY, HOST_RATE = 256, 30.0  # a worker's defaults
LATENCY = 0.1  # seconds in which a site answers
PROBE, WAITING = (
    '{"kind":"probe"}',
    to_json({"inquiry": "x" * 1100}),
)  # tasks; the second is as large as one with a sketch
COLUMNS = (
    "Workers", "URLs", "URLs a second", "Redis: CPU a URL, µs", "Share of a core", "Memory, MB", "Longest script, ms"
)  # fmt: skip


def write_list(path: Path, size: int) -> None:
    """Most hosts have one or two URLs, and a few have very many. The largest is small enough that its own rate does
    not decide how long the job takes. Each URL ends in its number."""
    chance, hosts, host = random.Random(1), array("I"), 0
    while len(hosts) < size:
        hosts.extend([host := host + 1] * min(int(chance.paretovariate(0.8)), max(size // 2000, 20)))
    del hosts[size:]
    chance.shuffle(hosts)
    with path.open("w") as file:
        file.writelines(f"https://www.site-{host}.org/articles/a-page-about/{n}\n" for n, host in enumerate(hosts))


class Worker:
    """Keeps to a real worker's cadence of exchanges."""

    def __init__(self, fleet: "Fleet") -> None:
        self.fleet, self.name, self.cadence = fleet, jobs.new_node_name(), cadence.Cadence()
        self.visits: deque[tuple[float, Lease]] = deque()  # with the times at which they end
        self.settlements: list[Settlement] = []
        self.hosts: list[HostUpdate] = []
        self.is_alive, self.task = True, asyncio.create_task(self.run())

    async def run(self) -> None:
        frontier, token, leg = Frontier(self.fleet.store.url, self.fleet.store.vault), 1, self.fleet.delay / 2
        try:
            while self.is_alive:
                want, sent = min(CONCURRENCY - len(self.visits), cadence.MOST_LEASES), time.monotonic()
                request = ExchangeRequest(self.name, LEASE_SECONDS, want, self.cadence.new_queues(), token)
                request.hosts, request.settlements, self.hosts, self.settlements = self.hosts, self.settlements, [], []
                await asyncio.sleep(leg)
                reply = await frontier.exchange(request)
                await asyncio.sleep(leg)
                self.cadence.note_round_trip(time.monotonic() - sent)
                if links := [lease.task for lease in reply.leases if lease.task[-1] == "\n"]:
                    await asyncio.sleep(2 * leg)
                    await frontier.memories(Digests, links)
                token += want
                self.fleet.exchanges += 1
                self.accept(reply.leases)
                await self.pause(time.monotonic() + min(reply.due - reply.now, cadence.POLL))
        finally:
            await frontier.close()

    def accept(self, leases: list[Lease]) -> None:
        now = time.monotonic()
        for lease in leases:
            free_at = self.visits[-1][0] if self.visits else 0
            self.visits.append((max(now + LATENCY * lease.paced, free_at + self.fleet.cost), lease))
            self.cadence.note_lease(lease)

    async def pause(self, due: float) -> None:
        while self.visits and (seconds := self.cadence.gather(len(self.visits), len(self.settlements))):
            await asyncio.sleep(seconds)
            self.end_visits()
        if not self.settlements:
            await asyncio.sleep(max(min(due, self.visits[0][0] if self.visits else due) - time.monotonic(), 0.001))
            self.end_visits()

    def end_visits(self) -> None:
        now = time.monotonic()
        while self.visits and self.visits[0][0] <= now:
            lease = self.visits.popleft()[1]
            self.settlements.append(self.settlement(lease))
            if lease.paced:
                self.hosts.append(self.host_update(lease))

    def settlement(self, lease: Lease) -> Settlement:
        """A host's first page waits for a probe, and every tenth link is dead."""
        url, state = lease.target_and_state()
        if state == PROBE:
            answer = f'{{"status":404,"url":"{url}"}}'
            return Settlement(lease.token, facts={f"probe:{lease.queue}": answer, f"probe:{url}": answer})
        if lease.paced and not lease.host_state:
            probe = Helper(f"probe:{lease.queue}", f"{lease.queue}/articles/qwertzuiopasdfghjkl", lease.queue, PROBE)
            return Settlement(lease.token, requeue=Requeue(url, WAITING, lease.queue, awaits=probe))
        if url[-1] == "0":
            return Settlement(lease.token, rows=[Row(url, "broken", self.fleet.dead)])
        return Settlement(lease.token, rows=[Row(url, "ok", self.fleet.ok)], fingerprints={url: self.fleet.page})

    def host_update(self, lease: Lease) -> HostUpdate:
        state = self.fleet.decode_host(lease.host_state or self.fleet.new_host)
        state.serial += 1
        state.pace.rate = min(state.pace.rate + pacing.step_for(HOST_RATE), HOST_RATE)
        return HostUpdate(lease.queue.partition("//")[2], state.version, to_json(state), state.pace.delay, 900)


class Digests:
    """Stands in for a `History`. It asks Redis for as much, without the worker's cost of normalising each URL."""

    key = keys.HISTORY

    @staticmethod
    def field(task: str) -> str:
        return task[-10:]


@dataclass
class Fleet:
    store: Store
    size: int
    delay: float
    cost: float
    exchanges: int = 0
    workers: deque[Worker] = field(default_factory=deque)

    def __post_init__(self) -> None:
        now = time.time()
        checked = {"attempts": 1, "elapsed_ms": 412, "checked_at": int(now) + 3600}
        self.ok = to_json(Finding("ok", "", 200, **checked))
        self.dead = to_json(Finding("not_found", "The server answers with 404 Not Found.", 404, **checked))
        self.page = to_json(Fingerprint(now, "A page about something in particular | The site", os.urandom(90)))
        pace = pacing.Pace(latency_delay=0.025, usual_latency=LATENCY, answered_at=now, served=1, serving_since=now)
        self.new_host, self.decode_host = to_json(HostState(pace=pace)), msgspec.json.Decoder(HostState).decode

    async def watch(self, seconds: float) -> None:
        """Raises a worker's error."""
        self.workers.extend([Worker(self) for _ in range(self.size - len(self.workers))])
        await asyncio.sleep(seconds)
        for worker in self.workers:
            if worker.task.done():
                worker.task.result()

    async def stop(self) -> None:
        for worker in self.workers:
            worker.is_alive = False
        await asyncio.gather(*(worker.task for worker in self.workers))
        self.workers.clear()

    async def idle(self) -> None:
        await self.watch(1)
        before = sample(self.store)
        await self.watch(3)
        after = sample(self.store)
        print(f"idle: {(after.cpu - before.cpu) / (after.at - before.at):.1%} of a core")
        await self.stop()
        for node in jobs.live_nodes(self.store):
            jobs.dismiss_node(self.store, node.id, died=False)

    async def work(self, job: jobs.Job) -> tuple[float, float]:
        """Returns URLs a second and Redis's share of a core, from 10% of the results to 80%. The job's end is set by
        its largest host, and by how long dead workers' leases last."""
        deaths, died, marks, self.exchanges = max(self.size // 10, 1), 0, [], 0
        while not (status := await asyncio.to_thread(job.status)).is_over:
            done = status.finished / status.total
            if len(marks) < 2 and done >= (0.1, 0.8)[len(marks)]:
                marks.append((status.finished, sample(self.store)))
            while died < deaths and done > 0.5 * (died + 1) / deaths:
                self.workers.popleft().is_alive = False
                died += 1
            await self.watch(0.25)
        await self.stop()
        if len(marks) < 2:
            sys.exit("The job was too short to measure: give it more URLs.")
        (first, before), (last, after) = marks
        print(f"{died} workers died; {status.total / self.exchanges:.0f} URLs an exchange")
        return (last - first) / (after.at - before.at), (after.cpu - before.cpu) / (after.at - before.at)


@dataclass
class Cost:
    at: float
    cpu: float
    longest_ms: float = 0.0


def sample(store: Store) -> Cost:
    cpu = store.redis.info("cpu")
    return Cost(time.monotonic(), cpu["used_cpu_sys"] + cpu["used_cpu_user"])


@contextmanager
def step(name: str, store: Store, size: int) -> Iterator[Cost]:
    """Prints what the block has cost, and fills that in."""
    store.redis.slowlog_reset()
    before, own, cost = sample(store), time.process_time(), Cost(0, 0)
    yield cost
    while store.redis.info("memory")["lazyfree_pending_objects"]:
        time.sleep(0.1)
    after, memory = sample(store), store.redis.info("memory")
    logged = ((entry["duration"] / 1000, entry["command"].split()[0]) for entry in store.redis.slowlog_get(10**6))
    slow = (entry for entry in logged if entry[1] != b"SLOWLOG")
    cost.cpu, (cost.longest_ms, command) = after.cpu - before.cpu, max(slow, default=(0, b"none"))
    print(
        f"{name}: {after.at - before.at:.1f} s; CPU a URL {cost.cpu / size * 1e6:.1f} µs in Redis and "
        f"{(time.process_time() - own) / size * 1e6:.1f} here; Redis has {memory['used_memory'] >> 20} MB; "
        f"longest command {cost.longest_ms:.0f} ms ({command.decode()})",
        flush=True,
    )


@contextmanager
def redis_server(folder: str) -> Iterator[Store]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    own = ["--bind", "127.0.0.1", "--port", str(port), "--dir", folder, "--logfile", "redis.log"]
    slow_log = ["--slowlog-log-slower-than", "2000", "--slowlog-max-len", "1000000"]
    with subprocess.Popen(["redis-server", SETTINGS, *own, *slow_log]) as server:
        try:
            store = Store(f"redis://127.0.0.1:{port}")
            while server.poll() is None and not answers(store):
                time.sleep(0.1)
            yield store
        finally:
            server.kill()


def answers(store: Store) -> bool:
    try:
        store.ping()
    except StoreError:
        return False
    return True


def submit(store: Store, path: Path) -> jobs.Job:
    command = [sys.executable, "-m", "linkcheck", "submit", path, "--job", "fleet", "--redis", store.url]
    _, failure, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if failure:
        sys.exit("The job was not submitted.")
    print(f"the submitter took {usage.ru_utime + usage.ru_stime:.1f} s of CPU and {usage.ru_maxrss >> 10} MB")
    return jobs.find(store, "fleet")


def verify(job: jobs.Job, size: int) -> None:
    recorded = bytearray(size)
    for url, _ in results.verdicts(job):
        recorded[int(url.rpartition("/")[2])] += 1
    if recorded.count(1) != size or job.status().finished != size:
        sys.exit(f"URLs by their number of results: {dict(Counter(recorded))}. The job counts {job.status().finished}.")
    print("every URL has exactly one result")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, default=10)
    parser.add_argument("--urls", type=int, help="10,000 for each worker unless given, and then at most 500,000")
    parser.add_argument("--delay-ms", type=float, default=4, help="of a round trip to Redis")
    parser.add_argument("--worker-ms", type=float, default=2, help="how long a worker is busy with each task")
    parser.add_argument("--afterwards", action="store_true", help="also record the history, and compact the job")
    given = parser.parse_args()
    size = given.urls or min(10_000 * given.workers, 500_000)
    with tempfile.TemporaryDirectory() as folder, redis_server(folder) as store:
        fleet = Fleet(store, given.workers, given.delay_ms / 1000, given.worker_ms / 1000)
        asyncio.run(fleet.idle())
        write_list(path := Path(folder, "urls.txt"), size)
        with step("intake", store, size) as intake:
            job = submit(store, path)
        with step("checking", store, size) as checking:
            rate, share = asyncio.run(fleet.work(job))
        verify(job, size)
        if given.afterwards:
            with step("recording the history", store, size):
                recording.catch_up(store)
                if store.redis.exists(keys.UNRECORDED):
                    sys.exit("Redis is too full to record the history.")
            with step("compacting", store, size):
                compaction.compact(job)
        with step("deleting", store, size):
            job.delete()
        peak, longest = (
            store.redis.info("memory")["used_memory_peak"] >> 20,
            max(intake.longest_ms, checking.longest_ms),
        )
    cpu = (intake.cpu + checking.cpu) / size * 1e6
    row = (given.workers, f"{size:,}", f"{rate:,.0f}", f"{cpu:.0f}", f"{share:.0%}", f"{peak:,}", f"{longest:.0f}")
    print(f"\n| {' | '.join(COLUMNS)} |\n|{'---|' * len(COLUMNS)}\n| {' | '.join(map(str, row))} |")


if __name__ == "__main__":
    main()
