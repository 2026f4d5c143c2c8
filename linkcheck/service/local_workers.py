"""Worker processes on this machine. They keep Twisted's reactor out of the caller's process, and exit when it does."""

import json
import math
import os
import subprocess
import sys
import sysconfig
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from linkcheck.core.model.errors import LinkCheckError, RunError
from linkcheck.core.model.jobs import JobState, JobStatus
from linkcheck.core.options.declarations import DECLARATIONS, Options
from linkcheck.core.options.declaring import MAIL, NODE
from linkcheck.store import jobs, mailboxes
from linkcheck.store.connection import Store, StoreError, disk_trouble
from linkcheck.store.jobs import Job

_FASTEST, _SLOWEST = 700, 250  # one worker's URLs a second: on small pages, and on real ones with a slow core
_MEASURED_AFTER = 15.0  # seconds
_URLS_WORTH_A_WORKER = 8000
_MOST_BY_DEFAULT = 8
_EARLY_EXIT_SECONDS = 10.0
_MOST_EARLY_EXITS = 8  # in a row, per worker; more than a single URL that crashes workers can cause
_STOP_TIMEOUT = 8.0
_NODE_OPTIONS = [name for name, option in DECLARATIONS.items() if option.group in (NODE, MAIL) and name != "workers"]


def cores() -> int:
    found = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(found, _MOST_BY_DEFAULT)


def count_for(status: JobStatus, host_rate: float, urls_a_second: float = _FASTEST) -> int:
    """Returns how many workers would speed the job up. The host with the most URLs, at `host_rate`, sets the limit."""
    longest = max((host.queued for host in status.waiting), default=0)
    least_seconds = longest / host_rate if host_rate else 0
    share = max(least_seconds * max(urls_a_second, _SLOWEST), _URLS_WORTH_A_WORKER)
    return max(1, min(math.ceil((status.total - status.finished) / share), cores()))


@dataclass
class _Worker:
    name: str
    process: subprocess.Popen[bytes]
    started: float = field(default_factory=time.monotonic)


class LocalWorkers:
    """Runs workers and replaces those that die, until the job is over. With no job, they serve all until stopped."""

    def __init__(
        self, store: Store, options: Options, count: int, job: Job | None = None, log_level: str = "WARNING"
    ) -> None:
        self._store, self._job = store, job
        self._startup = {
            "redis": store.url,
            "folder": store.folder and str(store.folder),
            "job": job and job.uid,
            "options": {name: getattr(options, name) for name in _NODE_OPTIONS} | ({} if job else options.for_job()),
            "log_level": log_level,
        }
        self._stopping = threading.Event()
        self._early_exits = 0
        self._measures_from: tuple[float, int] | None = None  # a time, and how many URLs had finished by then
        self.failure: RunError | None = None
        self._workers = [self._spawn() for _ in range(count)]
        self._supervisor = threading.Thread(target=self._supervise, daemon=True)
        self._supervisor.start()

    @property
    def is_working(self) -> bool:
        return self._supervisor.is_alive()

    def grow_if_slow(self, status: JobStatus) -> None:
        """Adds workers a little later, if these prove slower than `count_for` has assumed. Each takes 200 MB."""
        self._measures_from = time.monotonic(), status.finished

    def wait(self) -> RunError | None:
        """Blocks until the workers have ended. Returns the error that ended them, if there was one."""
        self._supervisor.join()
        return self.failure

    def stop(self, drain: bool = False) -> None:
        """With `drain`, open requests finish first. Otherwise they are dropped, and their URLs are queued again."""
        self._stopping.set()
        self._supervisor.join()
        for worker in self._workers if drain else ():
            worker.process.terminate()
        for worker in self._workers if drain else ():
            worker.process.wait()
        for worker in self._workers:
            _close_stdin(worker)
        try:
            # The workers of a finished job may still be handing its results to the user's Scrapy pipelines.
            timeout = 0 if self.failure else None if self._job_is_done() else _STOP_TIMEOUT
            for worker in self._workers:
                with suppress(subprocess.TimeoutExpired):
                    worker.process.wait(timeout)
        finally:
            for worker in self._workers:
                worker.process.kill()
                worker.process.wait()
            self._workers = []

    def _job_is_done(self) -> bool:
        with suppress(StoreError):
            return self._job is not None and self._job.field("state") == JobState.DONE
        return False

    def _spawn(self) -> _Worker:
        environment, home = dict(os.environ), str(Path(__file__).parents[2])
        if home != sysconfig.get_path("purelib"):
            environment["PYTHONPATH"] = os.pathsep.join(filter(None, (environment.get("PYTHONPATH"), home)))
        # -P stops files in the working folder from shadowing modules. A new session keeps the terminal's Ctrl-C
        # from reaching the worker, which instead shuts down cleanly when its standard input is closed.
        command = [sys.executable, "-P", "-m", "linkcheck.crawl.worker.child_process"]
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, env=environment, start_new_session=True
        )
        worker = _Worker(jobs.new_node_name(), process)
        assert process.stdin is not None
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps(self._startup | {"name": worker.name}).encode() + b"\n")
            process.stdin.flush()
        return worker

    def _supervise(self) -> None:
        while self._workers and not self.failure and not self._stopping.wait(0.2):
            try:
                self._store.ping()
                for worker in [each for each in self._workers if each.process.poll() is not None]:
                    self._replace(worker)
                self._grow()
            except StoreError as error:
                self._recover(error)

    def _grow(self) -> None:
        if not (self._job and self._workers and self._measures_from):
            return
        since, finished = self._measures_from
        if (seconds := time.monotonic() - since) < _MEASURED_AFTER:
            return
        self._measures_from = None
        with suppress(LinkCheckError):  # the job has been deleted
            status = self._job.status(with_hosts=True)
            rate = (status.finished - finished) / seconds / len(self._workers)
            count = count_for(status, self._job.spec().options.host_rate, rate)
            self._workers += [self._spawn() for _ in range(count - len(self._workers))]

    def _recover(self, error: Exception) -> None:
        """Restarts a crashed embedded server, but gives up if it can't write to disk. A shared Redis is waited for."""
        if self._store.folder and (cause := disk_trouble(error)):
            self.failure = RunError(
                f"the embedded server can't write to {self._store.folder}: {cause}. Make room, and resume the job"
            )
            return
        try:
            self._store.revive()
        except RunError as failure:
            self.failure = failure

    def _replace(self, worker: _Worker) -> None:
        status = worker.process.returncode
        jobs.dismiss_node(self._store, worker.name, died=status != 0)
        job = self._job
        is_needed = job is None or job.field("state") == JobState.RUNNING or mailboxes.has_undelivered(job)
        _close_stdin(worker)
        self._workers.remove(worker)
        self._early_exits = self._early_exits + 1 if time.monotonic() - worker.started < _EARLY_EXIT_SECONDS else 0
        if is_needed and self._early_exits > _MOST_EARLY_EXITS * (len(self._workers) + 1):
            self.failure = RunError(f"the local workers keep dying, the last with status {status}")
        elif is_needed:
            self._workers.append(self._spawn())


def _close_stdin(worker: _Worker) -> None:
    with suppress(OSError):
        if worker.process.stdin:
            worker.process.stdin.close()
