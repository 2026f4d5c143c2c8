"""How fast one host, or a family of hosts that share a limit, is asked.

The rate starts low and rises with each answer while latency holds steady. Push-back cuts it to just under
the rate that was really reached, and from then on it rises only slowly.
"""

from dataclasses import dataclass

from msgspec import Struct

START_RATE = 4.0
FAMILY_START_RATE = 8.0
LEAST_RATE = 0.05
FRUITLESS_CUTS = 6  # cuts in a row without one answer, after which waiting has plainly not helped

_RUN = 2.4  # the score at which refusals of different URLs are a run: three close together
_RUN_DECAY = 0.9
_RECOVERY_A_SECOND = 0.004
_ANSWERING_FOR = 300.0
_FAMILY_WINDOW = 3.0
_NO_CEILING = 10_000.0


def step_for(ceiling: float) -> float:
    """What each answer adds to the rate. A user who lifts the ceiling vouches for the host."""
    return min(max(0.25, ceiling / 120), 1.0) if ceiling else 1.0


@dataclass(slots=True)
class Attempt:
    """One request, as the pace needs to know it."""

    subject: int  # a checksum of its URL; for a family, of its host
    started: float
    now: float
    rate_reached: float  # how fast the host was really being asked when it started
    refused_at: float = 0.0  # when the same URL was last refused, if it was


class Pace(Struct, omit_defaults=True):
    rate: float = START_RATE
    latency_delay: float = 0.0  # AutoThrottle's share of the delay
    usual_latency: float = 0.0
    answered_at: float = 0.0
    cut_at: float = 0.0
    cuts: int = 0
    fruitless: int = 0
    run: float = 0.0
    refused: list[int] = []
    refused_at: float = 0.0
    futile: int = 0  # retries in a row that were refused again though the host had answered in between
    rate_before_runs: float = 0.0

    @property
    def delay(self) -> float:
        return max(1 / self.rate, self.latency_delay)

    def is_answering(self, now: float) -> bool:
        return self.answered_at > 0 and now - self.answered_at < _ANSWERING_FOR

    def answered(self, attempt: Attempt, latency: float, ceiling: float, step: float) -> None:
        """Takes in a proper answer. `ceiling` is the user's, 0 for none."""
        if attempt.started < self.cut_at:
            return
        steady = not self.usual_latency or latency <= 2 * self.usual_latency + 0.1
        self.usual_latency = round(0.9 * (self.usual_latency or latency) + 0.1 * latency, 4)
        if steady:
            self.rate = round(max(self.rate, min(self._raised(attempt.now, step), ceiling or _NO_CEILING)), 5)
        self.answered_at, self.fruitless = attempt.now, 0
        self.run = self.run * _RUN_DECAY if self.run > 0.1 else 0.0
        if attempt.refused_at:
            self.futile = 0

    def _raised(self, now: float, step: float) -> float:
        if not self.cut_at:
            return self.rate + step
        seconds = min(now - max(self.answered_at, self.cut_at), 2 / self.rate)
        boldness = min(1 + (now - self.cut_at) / 120, 3.0)
        return self.rate * (1 + _RECOVERY_A_SECOND * boldness * max(seconds, 0.0))

    def told_to_slow_down(self, attempt: Attempt) -> None:
        """Takes in a 429. One URL that always gets it cuts the rate once."""
        self.rate_before_runs = 0.0
        if not (attempt.refused_at and self.answered_at > attempt.refused_at and attempt.subject in self.refused[-1:]):
            self._cut(attempt)
        self._remember(attempt)

    def refused_once(self, attempt: Attempt) -> bool:
        """Takes in a 503, a 403 or silence, and says whether it is push-back."""
        if not self.is_answering(attempt.now):
            return False
        if attempt.refused_at and attempt.refused_at < self.answered_at and attempt.started > self.cut_at:
            self.futile += 1
        if self.futile >= 3 or self.fruitless >= FRUITLESS_CUTS - 1:
            self._undo_runs()
            return False
        if attempt.started < self.cut_at:
            return True
        if attempt.subject not in self.refused and not attempt.refused_at:
            self.run += 1
        self._remember(attempt)
        if self.run < _RUN and not self.fruitless:
            return False
        if not self.cut_at:
            self.rate_before_runs = self.rate
        self._cut(attempt)
        return True

    def shares_the_limit(self, attempt: Attempt) -> bool:
        """Takes in a family member's push-back, and says whether the limit is the whole family's."""
        another = self.refused[-1:] != [attempt.subject] and attempt.now - self.refused_at < _FAMILY_WINDOW
        if another:
            self._cut(attempt)
        self._remember(attempt)
        return another or attempt.started < self.cut_at

    def pause(self, unit: float) -> float:
        """How long to keep still after push-back that named no time."""
        return unit * 2.0 ** min(max(self.fruitless - 1, 0), FRUITLESS_CUTS)

    def _cut(self, attempt: Attempt) -> None:
        if attempt.started < self.cut_at:
            return  # it was already on its way, and that cut has answered for it
        if not self.fruitless:  # with no answer since the last cut, the rate is not what is wrong
            cause = min(self.rate, max(attempt.rate_reached, self.rate / 16))
            close_to_the_limit = self.cut_at and attempt.now - self.cut_at > 15
            self.rate = round(max(LEAST_RATE, cause * (0.85 if close_to_the_limit else 0.75)), 5)
        self.cut_at, self.run = attempt.now, 0.0
        self.cuts += 1
        self.fruitless += 1

    def _undo_runs(self) -> None:
        """Slowing down did not help, so the refusals are about the pages or the host, and not the pace."""
        if self.rate_before_runs:
            self.rate, self.cut_at, self.rate_before_runs = self.rate_before_runs, 0.0, 0.0
        if self.fruitless >= FRUITLESS_CUTS - 1:
            self.answered_at, self.fruitless = 0.0, 0

    def _remember(self, attempt: Attempt) -> None:
        self.refused = [*self.refused[-3:], attempt.subject]
        self.refused_at = attempt.now
