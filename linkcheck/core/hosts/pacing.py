"""How fast one host, or a family of hosts that share a limit, is asked.

The rate starts low and rises with each answer while latency holds steady. Push-back cuts it to just under
the rate that was really reached, and from then on it rises only slowly. A limit with a long window, which no
short pause satisfies, is worked out from how many requests were served between two of its refusals.
"""

from dataclasses import dataclass

from msgspec import Struct

START_RATE = 4.0
FAMILY_START_RATE = 8.0
LEAST_RATE = 0.01
FRUITLESS_CUTS = 6  # cuts in a row without one answer, before which a host is never given up

_RUN = 2.4  # the score at which refusals of different URLs are a run: three close together
_RUN_DECAY = 0.9
_RECOVERY_A_SECOND = 0.004
_ANSWERING_FOR = 300.0
_LIMIT_HOLDS_FOR = 900.0
_FAMILY_WINDOW = 3.0
_NO_CEILING = 10_000.0
_LONGEST_PAUSE = 16.0  # in units of the `retry_backoff` option; a longer one would overshoot a quota's window
_HANDFUL = 2  # so few answers between two cuts show that the rate is far too high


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
    others_open: int = 0


class Pace(Struct, omit_defaults=True):
    """What is known of a host's limit. It is stored as JSON, and shared by the fleet."""

    rate: float = START_RATE
    latency_delay: float = 0.0  # AutoThrottle's share of the delay
    usual_latency: float = 0.0
    answered_at: float = 0.0
    served: int = 0  # answers since `serving_since`
    serving_since: float = 0.0  # the end of the last push-back or idle time
    most_open: int = 0  # the host's limit on open requests; 0 where none has shown
    most_open_served: int = 0

    cut_at: float = 0.0
    cuts: int = 0
    is_tentative: bool = False  # one spell of refusals may be a restart, and no limit
    fruitless: int = 0  # cuts since the last answer
    refusing_since: float = 0.0  # the first of those
    refuses_new_urls: bool = False  # since the last answer, it has refused one that it had not refused before
    was_told_when: bool = False  # the last push-back named its end
    has_long_window: bool = False  # the push-back before the last outlasted a first pause
    recovered_after: float = 0.0  # how long it went without an answer in its last push-back
    refused: list[int] = []  # the last few subjects
    refused_at: float = 0.0

    # For refusals that no control request can test, such as silence.
    run: float = 0.0
    futile: int = 0  # retries in a row that were refused again though the host had answered in between
    rate_before_runs: float = 0.0

    @property
    def delay(self) -> float:
        return max(1 / self.rate, self.latency_delay)

    def is_answering(self, now: float) -> bool:
        return self.answered_at > 0 and now - self.answered_at < _ANSWERING_FOR

    def begin_run(self, started: float, ceiling: float) -> None:
        """For a job that started after the last push-back. The limit may be gone, so it has to show itself again."""
        if not 0 < self.cut_at < started or self.fruitless > 1:
            return
        if not ceiling:  # the user vouches for the host
            self.rate, self.most_open, self.cut_at, self.is_tentative = max(self.rate, START_RATE), 0, 0.0, True
        elif started - self.cut_at > _LIMIT_HOLDS_FOR:
            self.is_tentative = True

    def answered(self, attempt: Attempt, latency: float, ceiling: float, step: float) -> None:
        """Takes in a proper answer. `ceiling` is the user's, 0 for none."""
        if attempt.started < self.cut_at:
            return
        steady = not self.usual_latency or latency <= 2 * self.usual_latency + 0.1
        self.usual_latency = round(0.9 * (self.usual_latency or latency) + 0.1 * latency, 4)
        if self.fruitless:
            self._recover(attempt)
        elif attempt.started - self.answered_at > 4 * self.delay + 5:
            self.served, self.serving_since = 0, attempt.started
        if steady:
            self.rate = round(max(self.rate, min(self._raised(attempt.now, step), ceiling or _NO_CEILING)), 5)
        self.served += 1
        self.most_open_served = max(self.most_open_served, attempt.others_open + 1)
        self.answered_at, self.fruitless = attempt.now, 0
        self.run = self.run * _RUN_DECAY if self.run > 0.1 else 0.0
        if attempt.refused_at:
            self.futile = 0

    def _recover(self, attempt: Attempt) -> None:
        """The push-back is over. After two long ones, the rate is what the host served from one end to the next."""
        self.recovered_after = round(attempt.started - self.answered_at, 3) if self.answered_at else 0.0
        was_long = self.fruitless >= 2 and not self.was_told_when
        if was_long and self.has_long_window and self.served:
            allowed = self.served / max(attempt.started - self.serving_since, 0.001)
            # A host that locks clients out as a penalty allows more than it seems to.
            least = LEAST_RATE if self.served <= _HANDFUL else self.rate / 8
            self.rate = round(min(self.rate, max(allowed, least)), 5)
        self.has_long_window, self.served, self.serving_since = was_long, 0, attempt.started

    def _raised(self, now: float, step: float) -> float:
        if not self.cut_at:
            return self.rate + step
        if self.is_tentative:
            return self.rate + step / 4
        seconds = min(now - max(self.answered_at, self.cut_at), 2 / self.rate)
        boldness = min(1 + (now - self.cut_at) / 120, 3.0)
        return self.rate * (1 + _RECOVERY_A_SECOND * boldness * max(seconds, 0.0))

    def told_to_slow_down(self, attempt: Attempt, is_certain: bool = True, names_its_end: bool = False) -> None:
        """Takes in push-back. It `is_certain` where the host itself calls it a limit, as by a 429."""
        self.rate_before_runs, self.was_told_when = 0.0, names_its_end
        # One URL that is always refused cuts the rate once.
        if not (attempt.refused_at and self.answered_at > attempt.refused_at and attempt.subject in self.refused[-1:]):
            self._cut(attempt, is_certain)
        self._remember(attempt)

    def has_refused_for(self, now: float) -> float:
        return now - self.refusing_since if self.fruitless >= FRUITLESS_CUTS else 0.0

    def give_up(self) -> None:
        self.answered_at, self.fruitless = 0.0, 0

    def refused_once(self, attempt: Attempt) -> bool:
        """Takes in a refusal that can't be tested, and says whether it is push-back: a run of them is."""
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
        self._cut(attempt, is_certain=True)
        return True

    def shares_the_limit(self, attempt: Attempt) -> bool:
        """Takes in a family member's push-back, and says whether the limit is the whole family's."""
        another = self.refused[-1:] != [attempt.subject] and attempt.now - self.refused_at < _FAMILY_WINDOW
        if another:
            self._cut(attempt, is_certain=True)
        self._remember(attempt)
        return another or attempt.started < self.cut_at

    def pause(self, unit: float) -> float:
        """How long to keep still after push-back that named no time."""
        return unit * min(2.0 ** min(max(self.fruitless - 1, 0), 10), _LONGEST_PAUSE)

    def _cut(self, attempt: Attempt, is_certain: bool) -> None:
        if attempt.started < self.cut_at:
            return  # it was already on its way, and that cut has answered for it
        if not self.fruitless:  # with no answer since the last cut, the rate is not what is wrong
            is_repeat = bool(self.cut_at) and (not self.is_tentative or attempt.now - self.cut_at < _ANSWERING_FOR)
            self.is_tentative, self.refusing_since = not (is_certain or is_repeat), attempt.now
            if 0 < self.most_open_served <= attempt.others_open:
                self.most_open = self.most_open_served  # it has never served so many at once
            else:
                self.most_open, self.rate = 0, self._lowered(attempt)
        self.refuses_new_urls = not attempt.refused_at or (self.refuses_new_urls and self.fruitless > 0)
        self.cut_at, self.run = attempt.now, 0.0
        self.cuts += 1
        self.fruitless += 1

    def _lowered(self, attempt: Attempt) -> float:
        cause = min(self.rate, max(attempt.rate_reached, self.rate / 16))
        if self.cut_at and attempt.now - self.cut_at > 15 and self.served > _HANDFUL:
            share = 0.85  # it held for a while, so it is close to the limit
        else:
            share = 0.5 if self.cut_at and self.served <= _HANDFUL else 0.75
        return round(max(LEAST_RATE, cause * share), 5)

    def _undo_runs(self) -> None:
        """Slowing down did not help, so the refusals are about the pages or the host, and not the pace."""
        if self.rate_before_runs:
            self.rate, self.cut_at, self.rate_before_runs = self.rate_before_runs, 0.0, 0.0
        if self.fruitless >= FRUITLESS_CUTS - 1:
            self.give_up()

    def _remember(self, attempt: Attempt) -> None:
        self.refused = [*self.refused[-3:], attempt.subject]
        self.refused_at = attempt.now
