"""The local workers of a client's jobs. Each crew serves one job, so that no other job in the store is touched."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import suppress

from linkcheck.client.local_workers import LocalWorkers, cores
from linkcheck.core.model.errors import LinkCheckError, RunError

Hire = Callable[[], LocalWorkers | None]  # None where the job needs no workers

_FEWEST_AT_ONCE = 4


class Crews:
    """Jobs that nobody waits for take turns, or a loop of submits would start a process for each."""

    def __init__(self) -> None:
        self._most = max(_FEWEST_AT_ONCE, cores())
        self._lock = threading.RLock()
        self._crews: dict[str, LocalWorkers] = {}
        self._queued: dict[str, Hire] = {}
        self._closing = threading.Event()
        self._dispatcher: threading.Thread | None = None

    def start(self, job: str, hire: Hire) -> LocalWorkers | None:
        """A new crew, unless the job has one."""
        with self._lock:
            if job in self._crews and self._crews[job].is_working:
                return None
            self._crews.pop(job, None)
            if crew := hire():
                self._crews[job] = crew
            return crew

    def queue(self, job: str, hire: Hire) -> None:
        with self._lock:
            if self._has_room() and not self._queued:
                self.start(job, hire)
                return
            self._queued[job] = hire
            if self._dispatcher is None:
                self._dispatcher = threading.Thread(target=self._dispatch, daemon=True)
                self._dispatcher.start()

    def _has_room(self) -> bool:
        self._crews = {job: crew for job, crew in self._crews.items() if crew.is_working or crew.failure}
        return sum(crew.is_working for crew in self._crews.values()) < self._most

    def _dispatch(self) -> None:
        while not self._closing.wait(0.1):
            with self._lock:
                while self._queued and self._has_room():
                    job = next(iter(self._queued))
                    with suppress(LinkCheckError):  # deleted meanwhile; or whoever waits for it meets the fault too
                        self.start(job, self._queued.pop(job))
                if not self._queued:
                    self._dispatcher = None
                    return

    def failure(self, job: str) -> RunError | None:
        crew = self._crews.get(job)
        return crew.failure if crew else None

    def dismiss(self, job: str) -> None:
        with self._lock:
            crew = self._crews.pop(job, None)
        if crew:
            crew.stop()

    def close(self) -> None:
        self._closing.set()
        if dispatcher := self._dispatcher:
            dispatcher.join()
        for job in list(self._crews):
            self.dismiss(job)
