"""How a proxy has fared, and which one to use next."""

import hashlib
from collections.abc import Mapping, Sequence

from msgspec import Struct

_FIRST_COOL_OFF = 15.0
_LONGEST_COOL_OFF = 900.0
_PROVEN_FOR = 600.0


class Health(Struct, omit_defaults=True):
    """One proxy's record, which all workers share."""

    worked_at: float = 0.0
    failed_at: float = 0.0
    failures: int = 0
    why: str = ""
    keeps_certificates: bool = False  # a certificate was verified through it, so it does not replace them with its own

    @property
    def changed_at(self) -> float:
        return max(self.worked_at, self.failed_at)

    @property
    def cooling_until(self) -> float:
        return (
            self.failed_at + min(_FIRST_COOL_OFF * 2.0 ** min(self.failures - 1, 10), _LONGEST_COOL_OFF)
            if self.failures
            else 0.0
        )

    def is_proven(self, now: float) -> bool:
        """Whether it has reached some site lately. Only then does its failure to reach a host count against that
        host."""
        return not self.failures and now - self.worked_at < _PROVEN_FOR

    def worked(self, now: float) -> None:
        self.worked_at, self.failures, self.why = now, 0, ""

    def failed(self, why: str, now: float) -> None:
        if now >= self.cooling_until:  # requests that were already under way don't lengthen the cool-off
            self.failed_at, self.failures, self.why = now, self.failures + 1, why


def choose(
    labels: Sequence[str], health: Mapping[str, Health], site: str, tried: Sequence[str], now: float
) -> str | None:
    """The same proxy for a site for as long as it works; after a failure, a proven one that has not been tried."""
    unknown = Health()

    def rank(label: str) -> tuple[bool, bool, bytes]:
        doubtful = bool(tried) and not health.get(label, unknown).is_proven(now)
        # A hash spreads the sites over the pool, and gives a site the same order on every worker.
        return label in tried, doubtful, hashlib.blake2b(f"{site} {label}".encode(), digest_size=4).digest()

    return min((label for label in labels if health.get(label, unknown).cooling_until <= now), key=rank, default=None)
