"""The circuit breaker: a host that keeps failing is put aside, tried again, and only then given up."""

from msgspec import Struct

from linkcheck.core.hosts.retry_rules import Sign

# Quick errors count for little, because flaky hosts show short runs of them.
_WEIGHTS = {Sign.ERRING: 1, Sign.ABSENT: 4}
_TRIPS_AT = 8
_COOL_OFFS = (2.0, 4.0, 8.0, 16.0, 30.0)  # in units of the `retry_backoff` option
_SHORTEST_OUTAGE = 20.0  # likewise; a server that restarts is not given up
_FORGETS_AFTER = 120.0


class Breaker(Struct, omit_defaults=True):
    score: int = 0
    trials: int = 0  # above 0 the host is put aside, and gets one request at a time
    failing_since: float = 0.0
    failed_at: float = 0.0
    aside_at: float = 0.0

    def succeeded(self) -> None:
        self.score, self.trials, self.failing_since, self.failed_at, self.aside_at = 0, 0, 0.0, 0.0, 0.0

    def failed(self, sign: Sign, started: float, now: float) -> float:
        """Takes in a failure, and returns how long to leave the host alone."""
        if started - self.failed_at > _FORGETS_AFTER:
            self.succeeded()
        self.failing_since, self.failed_at = self.failing_since or started, now
        self.score += _WEIGHTS[sign]
        if self.score < _TRIPS_AT or started < self.aside_at:
            return 0.0
        self.trials += 1
        self.aside_at = now
        return _COOL_OFFS[min(self.trials, len(_COOL_OFFS)) - 1]

    def gives_up(self, sign: Sign, has_answered: bool, unit: float) -> bool:
        allowed = len(_COOL_OFFS) if has_answered else 4 if sign is Sign.ERRING else 2
        return self.trials > allowed and self.failed_at - self.failing_since >= _SHORTEST_OUTAGE * unit
