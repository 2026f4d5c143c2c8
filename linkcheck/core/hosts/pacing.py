"""The rate at which one host, or one host group, is asked.

The rate starts low, and rises with each answer while latency holds steady. When the host throttles us, the rate is cut
to below what we really reached, and from then on it rises only slowly. For a quota with a long window, which no short
pause resets, the rate is worked out from how many requests were served between two spells of refusals.
"""

from dataclasses import dataclass

from msgspec import Struct

START_RATE = 4.0
GROUP_START_RATE = 8.0
LEAST_RATE = 0.01
LEAST_CUTS_TO_GIVE_UP = 6  # a host that throttles us is given up only after so many cuts without an answer

_THROTTLED_AT_SCORE = 2.4  # of `refusal_score`: three different URLs refused close together
_SCORE_DECAY = 0.9
_RECOVERY_A_SECOND = 0.004
_ANSWERING_FOR = 300.0
_LIMIT_HOLDS_FOR = 900.0
_GROUP_WINDOW = 3.0
_NO_CEILING = 10_000.0
_LONGEST_PAUSE = 16.0  # in backoff units; a longer one would sleep past a quota's reset
_HANDFUL = 2  # so few answers between two cuts show that the rate is far too high


def step_for(ceiling: float) -> float:
    """What each answer adds to the rate. It is more where the user has raised the ceiling, and so trusts the host."""
    return min(max(0.25, ceiling / 120), 1.0) if ceiling else 1.0


@dataclass(slots=True)
class Attempt:
    """What the pacing needs to know of one request."""

    subject: int  # a checksum of its URL; for a host group, of its host
    started: float
    now: float
    rate_reached: float  # how fast the host was really being asked when it started
    refused_at: float = 0.0  # when the same URL was last refused, if it was
    others_open: int = 0


_STORED_NAMES = {
    "cuts_since_answer": "fruitless",
    "refusal_score": "run",
    "retries_refused_again": "futile",
    "rate_before_guess": "rate_before_runs",
}


class Pace(Struct, omit_defaults=True, rename=_STORED_NAMES):
    """What is known of a host's rate limit. It is stored as JSON, and shared by all workers."""

    rate: float = START_RATE  # requests a second
    latency_delay: float = 0.0  # the delay that AutoThrottle wants, from the host's latency
    usual_latency: float = 0.0
    answered_at: float = 0.0
    served: int = 0  # answers since `serving_since`
    serving_since: float = 0.0  # when the last throttling or idle time ended
    most_open: int = 0  # the host's limit on parallel requests; 0 where it has shown none
    most_open_served: int = 0  # the most parallel requests that it has served

    cut_at: float = 0.0  # the last cut: a round of throttling. Only the first in a row lowers the rate
    cuts: int = 0
    is_tentative: bool = False  # the cut may be due to a restart and not a limit, so the rate recovers quickly
    cuts_since_answer: int = 0
    refusing_since: float = 0.0  # when the first of those cuts was made
    refuses_new_urls: bool = False  # since its last answer, it has refused a URL for the first time
    was_told_when: bool = False  # the last throttling said how long to wait
    has_long_window: bool = False  # the previous throttling outlasted the first pause
    recovered_after: float = 0.0  # seconds from its last answer before a throttling to its first after it
    refused: list[int] = []  # the `subject` of the last few refused attempts
    refused_at: float = 0.0

    # Where no canary request can be sent, as after a timeout, throttling is guessed from the pattern of refusals.
    refusal_score: float = 0.0
    retries_refused_again: int = 0  # in a row, though the host served others in between: slowing down does not help
    rate_before_guess: float = 0.0

    @property
    def delay(self) -> float:
        return max(1 / self.rate, self.latency_delay)

    def is_answering(self, now: float) -> bool:
        return self.answered_at > 0 and now - self.answered_at < _ANSWERING_FOR

    def begin_job(self, started: float, ceiling: float) -> None:
        """Lets a job that started after the last cut find out whether the limit is still there."""
        if not 0 < self.cut_at < started or self.cuts_since_answer > 1:
            return
        if not ceiling:  # --host-rate 0
            self.rate, self.most_open, self.cut_at, self.is_tentative = max(self.rate, START_RATE), 0, 0.0, True
        elif started - self.cut_at > _LIMIT_HOLDS_FOR:
            self.is_tentative = True

    def answered(self, attempt: Attempt, latency: float, ceiling: float, step: float) -> None:
        """Raises the rate after an answer. `ceiling` is the user's limit, 0 for none."""
        if attempt.started < self.cut_at:
            return
        steady = not self.usual_latency or latency <= 2 * self.usual_latency + 0.1
        self.usual_latency = round(0.9 * (self.usual_latency or latency) + 0.1 * latency, 4)
        if self.cuts_since_answer:
            self._recover(attempt)
        elif attempt.started - self.answered_at > 4 * self.delay + 5:
            self.served, self.serving_since = 0, attempt.started
        if steady:
            self.rate = round(max(self.rate, min(self._raised(attempt.now, step), ceiling or _NO_CEILING)), 5)
        self.served += 1
        self.most_open_served = max(self.most_open_served, attempt.others_open + 1)
        self.answered_at, self.cuts_since_answer = attempt.now, 0
        self.refusal_score = self.refusal_score * _SCORE_DECAY if self.refusal_score > 0.1 else 0.0
        if attempt.refused_at:
            self.retries_refused_again = 0

    def _recover(self, attempt: Attempt) -> None:
        """The throttling is over. After two long ones, the rate becomes what the host served from the end of one to
        the end of the next."""
        self.recovered_after = round(attempt.started - self.answered_at, 3) if self.answered_at else 0.0
        was_long = self.cuts_since_answer >= 2 and not self.was_told_when
        if was_long and self.has_long_window and self.served:
            allowed = self.served / max(attempt.started - self.serving_since, 0.001)
            # A host that bans clients for a while allows more than this suggests, so don't go too low.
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

    def told_to_slow_down(self, attempt: Attempt, is_lasting: bool = True, names_its_end: bool = False) -> None:
        """Cuts the rate after throttling. After a cut that `is_lasting`, as for a 429, the rate recovers only
        slowly."""
        self.rate_before_guess, self.was_told_when = 0.0, names_its_end
        # No cut if the same URL was refused last time too, and the host has served others since: it is that URL.
        if not (attempt.refused_at and self.answered_at > attempt.refused_at and attempt.subject in self.refused[-1:]):
            self._cut(attempt, is_lasting)
        self._remember(attempt)

    def has_refused_for(self, now: float) -> float:
        return now - self.refusing_since if self.cuts_since_answer >= LEAST_CUTS_TO_GIVE_UP else 0.0

    def forget_answers(self) -> None:
        """From now on the host counts as one that has never answered, for the circuit breaker and for proxies."""
        self.answered_at, self.cuts_since_answer = 0.0, 0

    def guess_throttling(self, attempt: Attempt) -> bool:
        """Counts a refusal that no canary could test. After several close together it cuts the rate, and returns
        True."""
        if not self.is_answering(attempt.now):
            return False
        if attempt.refused_at and attempt.refused_at < self.answered_at and attempt.started > self.cut_at:
            self.retries_refused_again += 1
        if self.retries_refused_again >= 3 or self.cuts_since_answer >= LEAST_CUTS_TO_GIVE_UP - 1:
            self._undo_guessed_cuts()
            return False
        if attempt.started < self.cut_at:
            return True
        if attempt.subject not in self.refused and not attempt.refused_at:
            self.refusal_score += 1
        self._remember(attempt)
        if self.refusal_score < _THROTTLED_AT_SCORE and not self.cuts_since_answer:
            return False
        if not self.cut_at:
            self.rate_before_guess = self.rate
        self._cut(attempt, is_lasting=True)
        return True

    def cut_if_shared(self, attempt: Attempt) -> bool:
        """A member of this host group was throttled. If another just was too, it cuts the group's rate and returns
        True."""
        another = self.refused[-1:] != [attempt.subject] and attempt.now - self.refused_at < _GROUP_WINDOW
        if another:
            self._cut(attempt, is_lasting=True)
        self._remember(attempt)
        return another or attempt.started < self.cut_at

    def pause(self, unit: float) -> float:
        """The pause after throttling that named no wait. It doubles with each cut that brings no answer."""
        return unit * min(2.0 ** min(max(self.cuts_since_answer - 1, 0), 10), _LONGEST_PAUSE)

    def _cut(self, attempt: Attempt, is_lasting: bool) -> None:
        if attempt.started < self.cut_at:
            return  # this request was sent at the old rate, which has been cut already
        # Without an answer since the last cut, the host needs a pause and not a lower rate.
        if not self.cuts_since_answer:
            is_repeat = bool(self.cut_at) and (not self.is_tentative or attempt.now - self.cut_at < _ANSWERING_FOR)
            self.is_tentative, self.refusing_since = not (is_lasting or is_repeat), attempt.now
            if 0 < self.most_open_served <= attempt.others_open:
                self.most_open = self.most_open_served  # it refused only when more requests were open than ever before
            else:
                self.most_open, self.rate = 0, self._lowered(attempt)
        self.refuses_new_urls = not attempt.refused_at or (self.refuses_new_urls and self.cuts_since_answer > 0)
        self.cut_at, self.refusal_score = attempt.now, 0.0
        self.cuts += 1
        self.cuts_since_answer += 1

    def _lowered(self, attempt: Attempt) -> float:
        cause = min(self.rate, max(attempt.rate_reached, self.rate / 16))
        if self.cut_at and attempt.now - self.cut_at > 15 and self.served > _HANDFUL:
            share = 0.85  # it held for a while, so it is close to the limit
        else:
            share = 0.5 if self.cut_at and self.served <= _HANDFUL else 0.75
        return round(max(LEAST_RATE, cause * share), 5)

    def _undo_guessed_cuts(self) -> None:
        """Slowing down did not help, so the refusals were no throttling."""
        if self.rate_before_guess:
            self.rate, self.cut_at, self.rate_before_guess = self.rate_before_guess, 0.0, 0.0
        if self.cuts_since_answer >= LEAST_CUTS_TO_GIVE_UP - 1:
            self.forget_answers()

    def _remember(self, attempt: Attempt) -> None:
        self.refused = [*self.refused[-3:], attempt.subject]
        self.refused_at = attempt.now
