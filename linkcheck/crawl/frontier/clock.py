"""Redis's clock, as a worker estimates it between exchanges."""

import time

_STEP = 2.0  # a reading this far behind is a changed clock, and no slow answer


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
