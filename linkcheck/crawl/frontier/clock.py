"""Redis's time, as a worker estimates it between two exchanges. All workers so agree on the time."""

import time

_STEP = 2.0  # seconds; a reading further behind means that the clock was set back, not that the reply was slow


class Clock:
    def __init__(self) -> None:
        self._offset = time.time() - time.monotonic()
        self._is_set = False

    def now(self) -> float:
        return time.monotonic() + self._offset

    def set(self, reading: float) -> None:
        """Redis's time arrives late by the network's delay, so keep the largest offset seen."""
        offset = reading - time.monotonic()
        if not self._is_set or not self._offset - _STEP < offset < self._offset:
            self._offset, self._is_set = offset, True
