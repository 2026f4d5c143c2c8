"""The local workers of a client's jobs. Each job gets its own workers, so that no other job in the store is touched."""

import threading
from collections.abc import Callable
from contextlib import suppress

from linkcheck.core.model.errors import LinkCheckError, RunError
from linkcheck.service.local_workers import LocalWorkers, cores

StartWorkers = Callable[[], LocalWorkers | None]  # returns None if the job needs no workers

_FEWEST_AT_ONCE = 4


class JobWorkers:
    """Limits how many background jobs run at once; otherwise submitting in a loop would start a process per job."""

    def __init__(self) -> None:
        self._most = max(_FEWEST_AT_ONCE, cores())
        self._lock = threading.RLock()
        self._workers: dict[str, LocalWorkers] = {}
        self._queued: dict[str, StartWorkers] = {}
        self._closing = threading.Event()
        self._dispatcher: threading.Thread | None = None

    def start(self, job: str, start_workers: StartWorkers) -> LocalWorkers | None:
        """Starts workers for the job and returns them. Returns None if it already has workers, or needs none."""
        with self._lock:
            if job in self._workers and self._workers[job].is_working:
                return None
            self._workers.pop(job, None)
            if workers := start_workers():
                self._workers[job] = workers
            return workers

    def queue(self, job: str, start_workers: StartWorkers) -> None:
        with self._lock:
            if self._has_room() and not self._queued:
                self.start(job, start_workers)
                return
            self._queued[job] = start_workers
            if self._dispatcher is None:
                self._dispatcher = threading.Thread(target=self._dispatch, daemon=True)
                self._dispatcher.start()

    def _has_room(self) -> bool:
        self._workers = {job: each for job, each in self._workers.items() if each.is_working or each.failure}
        return sum(workers.is_working for workers in self._workers.values()) < self._most

    def _dispatch(self) -> None:
        while not self._closing.wait(0.1):
            with self._lock:
                while self._queued and self._has_room():
                    job = next(iter(self._queued))
                    with suppress(LinkCheckError):  # the job was deleted, or whoever waits for it gets this error too
                        self.start(job, self._queued.pop(job))
                if not self._queued:
                    self._dispatcher = None
                    return

    def failure(self, job: str) -> RunError | None:
        workers = self._workers.get(job)
        return workers.failure if workers else None

    def stop(self, job: str) -> None:
        with self._lock:
            workers = self._workers.pop(job, None)
        if workers:
            workers.stop()

    def close(self) -> None:
        self._closing.set()
        if dispatcher := self._dispatcher:
            dispatcher.join()
        for job in list(self._workers):
            self.stop(job)
