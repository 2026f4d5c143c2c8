"""A host that keeps failing has its circuit opened: it gets a pause, and then one request at a time.

Each further failure opens it again for longer, and any answer closes it. After enough openings the host is given up.
"""

from msgspec import Struct

from linkcheck.core.hosts.retry_rules import Sign

# What one failure adds to the score. Quick errors add little, because flaky hosts give several in a row.
_WEIGHTS = {Sign.ERRING: 1, Sign.ABSENT: 4}
_OPENS_AT = 8
_COOL_OFFS = (2.0, 4.0, 8.0, 16.0, 30.0)  # the pause after each opening, in backoff units
_SHORTEST_OUTAGE = 20.0  # in backoff units, so that a server that only restarts is not given up
_FORGETS_AFTER = 120.0  # seconds without a failure


class CircuitBreaker(Struct, omit_defaults=True, rename={"times_opened": "trials", "opened_at": "aside_at"}):
    score: int = 0
    times_opened: int = 0  # since the last answer; above 0, the circuit is open
    failing_since: float = 0.0
    failed_at: float = 0.0
    opened_at: float = 0.0

    def succeeded(self) -> None:
        self.score, self.times_opened, self.failing_since, self.failed_at, self.opened_at = 0, 0, 0.0, 0.0, 0.0

    def failed(self, sign: Sign, started: float, now: float) -> float:
        """Counts a failure, and returns the host's pause in backoff units. Requests that started before the circuit
        last opened don't open it again."""
        if started - self.failed_at > _FORGETS_AFTER:
            self.succeeded()
        self.failing_since, self.failed_at = self.failing_since or started, now
        self.score += _WEIGHTS[sign]
        if self.score < _OPENS_AT or started < self.opened_at:
            return 0.0
        self.times_opened += 1
        self.opened_at = now
        return _COOL_OFFS[min(self.times_opened, len(_COOL_OFFS)) - 1]

    def gives_up(self, sign: Sign, has_answered: bool, unit: float) -> bool:
        """A host that `has_answered` gets most chances, and one that we can't even reach gets fewest."""
        allowed = len(_COOL_OFFS) if has_answered else 4 if sign is Sign.ERRING else 2
        return self.times_opened > allowed and self.failed_at - self.failing_since >= _SHORTEST_OUTAGE * unit
