"""Measures for how long this worker could not attend to its connections, being overloaded or suspended."""

import asyncio
import time

_TICK = 0.25
_NOTICEABLE = 0.5  # seconds; a worker that is only busy is seldom later than this


class Stalls:
    def __init__(self) -> None:
        self._total, self._due = 0.0, 0.0

    @property
    def seconds(self) -> float:
        """In all, since the first call."""
        if not self._due:
            self._tick()
        return self._total + self._lateness()

    def _lateness(self) -> float:
        late = time.monotonic() - self._due
        return late if self._due and late > _NOTICEABLE else 0.0

    def _tick(self) -> None:
        self._total += self._lateness()
        self._due = time.monotonic() + _TICK
        asyncio.get_running_loop().call_later(_TICK, self._tick)
