"""How often a worker makes an exchange with Redis, and how much it asks for."""

import time

from linkcheck.store.messages import Lease

POLL = 0.25  # the longest pause between exchanges, in seconds
MOST_LEASES = 128

_GATHER = 0.01  # seconds for which results are collected, so that one exchange reports several
_MANY = 16
_MOST_GATHERS, _ENOUGH_GATHERED = 5, 64
_LONG_QUEUE = 8  # as in assignments.lua
_HURRIES_FOR = 1.0
_BUSY_LAG = 0.04  # seconds; a worker whose exchanges are this slow is overloaded, and starts few new hosts
_NEW_QUEUES, _NEW_QUEUES_WHEN_BUSY = 32, 4


class Cadence:
    """Even an empty exchange costs Redis as much as several results. So a worker that has plenty to do, and nothing
    urgent, collects its results for longer."""

    def __init__(self) -> None:
        self._lag, self._best_round_trip = 0.0, 1.0
        self._gathers = 0  # since the last exchange
        self._hurries_until = 0.0

    def hurry(self) -> None:
        self._hurries_until = time.monotonic() + _HURRIES_FOR

    def note_lease(self, lease: Lease) -> None:
        if lease.others_waiting >= _LONG_QUEUE:  # its host's rate may decide when the job ends
            self.hurry()

    def note_round_trip(self, seconds: float) -> None:
        self._best_round_trip = min(self._best_round_trip, seconds)
        self._lag = 0.7 * self._lag + 0.3 * (seconds - self._best_round_trip)
        self._gathers = 0

    def gather(self, working: int, gathered: int) -> float:
        """For how many seconds to go on collecting results before asking again. 0 where it is time for an exchange."""
        has_plenty = working >= _MANY and gathered < _ENOUGH_GATHERED
        may_wait = has_plenty and self._gathers < _MOST_GATHERS and time.monotonic() >= self._hurries_until
        if self._gathers and not may_wait:
            return 0.0
        self._gathers += 1
        return _GATHER if working < _MANY else 2 * _GATHER

    def new_queues(self) -> int:
        """How many hosts to start. It grows with the wait, so that waiting does not slow the job."""
        each = _NEW_QUEUES if self._lag < _BUSY_LAG else _NEW_QUEUES_WHEN_BUSY
        return min(max(self._gathers, 1) * each, MOST_LEASES)
