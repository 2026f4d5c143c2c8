"""Updating a host's state after a reply: whether it throttles us, how long to pause, and when to give it up.

A 403, a 503 or a reset may be about that one page, or come from a rate limiter. A canary request tells them apart:
right after the refusal, we ask again for a URL that the host has served. If that is refused alike, it is the limiter.
"""

from dataclasses import dataclass, field
from enum import Enum, auto

from linkcheck.core.hosts import pacing, rate_headers
from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.hosts.pacing import Attempt
from linkcheck.core.hosts.retry_rules import RULES, Sign
from linkcheck.core.model.reply import Reply, Trouble

# How long a host may refuse everything before it is given up, in backoff units.
_PATIENCE = 65.0  # long enough for a per-minute quota to reset
_PATIENCE_WITH_A_QUOTA = 125.0  # for a host that has served us, and may have a quota for up to two minutes
_PATIENCE_WITH_A_LIMITER = 300.0  # for a host that has served us, and is known to have a rate limit
_LONG_SPELL = 10.0  # of refusals; a limit by the second recovers sooner

_ARCHIVE_PAUSES = (5.0, 15.0, 60.0)  # after each refusal in a row, in backoff units; one more, and it is given up
_ARCHIVE_LEAST_RATE = 5 / 60  # any slower, and the lookups would hold up a job for hours

_AMBIGUOUS_REFUSALS = (Trouble.FORBIDDEN, Trouble.VENDOR_FORBIDDEN, Trouble.UNAVAILABLE, Trouble.RESET)
_REFUSALS = (*_AMBIGUOUS_REFUSALS, Trouble.TOO_MANY_REQUESTS)
_MOST_PAGE_REFUSALS, _CANARY_OUTWEIGHS = 6, 3
_BURST_PROVES_FOR = 20.0
_VARYING_BYTES = 200  # two refusals from one limiter may differ by a quoted URL or an id


class Canary(Enum):
    """What a canary request showed."""

    NONE = auto()  # none was sent, or it proved nothing
    SERVED = auto()
    REFUSED = auto()
    REFUSED_OTHERWISE = auto()  # refused, but unlike the page, so the page's refusal was its own

    @staticmethod
    def of(reply: Reply, refusal: Reply) -> "Canary":
        if is_answer(reply):
            return Canary.SERVED
        if reply.trouble not in _REFUSALS:
            return Canary.NONE
        shorter, longer = sorted((len(reply.body), len(refusal.body)))
        is_alike = reply.status == refusal.status and longer <= 1.25 * shorter + _VARYING_BYTES
        # A 429 or a reset has no page to compare, so any refusal of the canary confirms it.
        is_plain = refusal.trouble in (Trouble.TOO_MANY_REQUESTS, Trouble.RESET)
        return Canary.REFUSED if is_alike or is_plain else Canary.REFUSED_OTHERWISE


@dataclass(frozen=True, slots=True)
class Policy:
    """The job's options, as they apply to one host."""

    unit: float  # `retry_backoff`
    ceiling: float  # requests a second; 0 for none
    max_retry_after: float


@dataclass(slots=True)
class HostGroup:
    """Hosts on one domain or address, which may share a rate limit."""

    key: str
    state: HostState
    attempt: Attempt


@dataclass(slots=True)
class Advice:
    """What to do about the host after one reply."""

    is_throttled: bool = False
    is_doubtful: bool = False  # the refusal may have been throttling, so the URL deserves another try
    came_too_soon: bool = False  # we asked before the host had had its usual time to recover
    asked_wait: float | None = None  # by Retry-After or RateLimit
    gives_up: bool = False  # the host has failed for so long that its other URLs are given up too
    pause: float = 0.0  # seconds in which the host gets no request
    group_pauses: dict[str, float] = field(default_factory=dict)


def is_answer(reply: Reply) -> bool:
    """Whether the host served the request, if only with a 404."""
    return reply.trouble is None or RULES[reply.trouble].sign is Sign.ANSWERING


def asked_wait(reply: Reply, now: float) -> float | None:
    """How long a refusal asks us to stay away."""
    if not reply.status or reply.trouble not in _REFUSALS:
        return None
    left, reset = rate_headers.allowance(reply.headers, now)
    is_used_up = left == 0 or (left is None and reply.trouble is Trouble.TOO_MANY_REQUESTS)
    named = rate_headers.retry_after(reply.headers, now)
    return reset if named is None and is_used_up else named


def wants_canary(host: HostState, reply: Reply, attempt: Attempt) -> bool:
    """No canary is sent where the host has asked us to wait, and after a 429 only if this URL was refused before."""
    is_ambiguous = reply.trouble in _AMBIGUOUS_REFUSALS or (
        reply.trouble is Trouble.TOO_MANY_REQUESTS and attempt.refused_at > 0
    )
    return is_ambiguous and attempt.started >= host.pace.cut_at and asked_wait(reply, attempt.now) is None


def canaries_needed(host: HostState, now: float) -> int:
    """Two canary requests, since one may pass by luck just as the limit resets. One will do after two have passed."""
    takes_bursts = now - host.took_burst_at < _BURST_PROVES_FOR and host.took_burst_at > host.pace.cut_at
    return 1 if takes_bursts else 2


def from_answer(host: HostState, groups: list[HostGroup], reply: Reply, attempt: Attempt, policy: Policy) -> Advice:
    step = pacing.step_for(policy.ceiling)
    host.pace.answered(attempt, reply.latency, policy.ceiling, step)
    host.breaker.succeeded()
    host.refuses_until = 0.0
    for group in groups:
        group.state.pace.answered(group.attempt, 0.0, 0.0, step)  # no latency, since each member has its own
    left, reset = rate_headers.allowance(reply.headers, attempt.now)
    if left is not None and left <= reply.others_open and reset and reset <= policy.max_retry_after:
        return Advice(pause=reset)  # its headers say that the quota is used up
    return Advice()


def from_trouble(
    host: HostState, groups: list[HostGroup], reply: Reply, attempt: Attempt, policy: Policy, canary: Canary
) -> Advice:
    assert reply.trouble is not None
    advice, rule = Advice(asked_wait=asked_wait(reply, attempt.now)), RULES[reply.trouble]
    host.why = reply.evidence
    if canary in (Canary.SERVED, Canary.REFUSED_OTHERWISE):
        _blame_the_page(host, reply, attempt, advice, canary)
        return advice
    if _is_throttling(host, reply, attempt, advice, canary):
        _slow_down(host, groups, reply, attempt, policy, advice)
    elif rule.may_be_throttling and canary is Canary.NONE:
        # Without a canary, a reset is too common to be taken for throttling.
        advice.is_throttled = reply.trouble is not Trouble.RESET and host.pace.guess_throttling(attempt)
        may_be_busy = host.pace.is_answering(attempt.now) or reply.others_open > 0 or host.breaker.score > 0
        advice.is_doubtful = not attempt.refused_at and may_be_busy
        if advice.is_throttled:
            _cut_groups(groups, attempt, policy, advice)
    if advice.is_throttled:
        advice.pause = max(host.pace.pause(policy.unit), host.pace.delay)
    elif rule.sign in (Sign.ERRING, Sign.ABSENT):
        cool_off = host.breaker.failed(rule.sign, attempt.started, attempt.now)
        advice.gives_up = host.breaker.gives_up(rule.sign, host.pace.is_answering(attempt.now), policy.unit)
        advice.pause = 0.0 if advice.gives_up else cool_off * policy.unit
    if advice.asked_wait and advice.asked_wait <= policy.max_retry_after:
        advice.pause = max(advice.pause, advice.asked_wait)
    return advice


def spare_the_archive(host: HostState, advice: Advice, policy: Policy) -> None:
    """Adjusts the advice after the Wayback Machine has throttled us. It blocks a client that goes on through a minute
    of 429s, and no verdict depends on it. So it gets longer pauses and fewer tries than other hosts."""
    pace = host.pace
    refusals = max(pace.cuts_since_answer, 1)
    pace.rate = max(pace.rate, _ARCHIVE_LEAST_RATE)
    if advice.asked_wait is None:
        advice.pause = _ARCHIVE_PAUSES[:refusals][-1] * policy.unit
    if refusals > len(_ARCHIVE_PAUSES) or refusals * (advice.asked_wait or 0.0) > policy.max_retry_after:
        advice.gives_up = True
        pace.forget_answers()


def _blame_the_page(host: HostState, reply: Reply, attempt: Attempt, advice: Advice, canary: Canary) -> None:
    canaries = canaries_needed(host, attempt.now)
    if canaries > 1 and canary is Canary.SERVED:
        host.took_burst_at = attempt.now
    # If replies are slow, the limit may have reset before each canary, and then they prove little.
    advice.is_doubtful = reply.elapsed > host.pace.delay / 2 and not attempt.refused_at
    advice.pause = canaries * host.pace.delay  # the canaries count against the host's rate
    if canary is Canary.SERVED:
        host.page_refusals = min(host.page_refusals + 1, _MOST_PAGE_REFUSALS)
    host.pace.answered_at, host.pace.cuts_since_answer = attempt.now, 0
    host.breaker.succeeded()


def _is_throttling(host: HostState, reply: Reply, attempt: Attempt, advice: Advice, canary: Canary) -> bool:
    if reply.trouble is Trouble.TOO_MANY_REQUESTS:
        return True
    if advice.asked_wait is not None:
        return reply.is_forbidden or host.pace.is_answering(attempt.now)
    if canary is Canary.REFUSED:
        # On a host whose pages fail at random, a canary fails now and then too, so one failure is not enough.
        host.page_refusals = max(host.page_refusals - _CANARY_OUTWEIGHS, 0)
        advice.is_doubtful = True
        return not host.page_refusals
    return reply.trouble in _AMBIGUOUS_REFUSALS and attempt.started < host.pace.cut_at


def _slow_down(
    host: HostState, groups: list[HostGroup], reply: Reply, attempt: Attempt, policy: Policy, advice: Advice
) -> None:
    pace, names_a_wait = host.pace, advice.asked_wait is not None
    advice.is_throttled = True
    advice.came_too_soon = not names_a_wait and attempt.started - pace.answered_at < 0.9 * pace.recovered_after
    if not _cut_groups(groups, attempt, policy, advice):
        is_lasting = reply.trouble is Trouble.TOO_MANY_REQUESTS or (names_a_wait and reply.is_forbidden)
        pace.told_to_slow_down(attempt, is_lasting, names_its_end=names_a_wait)
    if pace.has_refused_for(attempt.now) > _patience(pace, policy, names_a_wait):
        advice.gives_up = True
        pace.forget_answers()


def _patience(pace: pacing.Pace, policy: Policy, names_a_wait: bool) -> float:
    """The seconds for which a host may refuse everything."""
    least = _PATIENCE * policy.unit
    if names_a_wait or not pace.is_answering(pace.refusing_since):
        return least
    most = min(_PATIENCE_WITH_A_LIMITER, policy.max_retry_after) * policy.unit
    # The first time that a quota runs out, it looks like an outage. Later, its long spells give it away.
    if pace.is_tentative or pace.recovered_after > _LONG_SPELL * policy.unit:
        least = max(least, min(_PATIENCE_WITH_A_QUOTA * policy.unit, most))
    if pace.is_tentative or len(set(pace.refused)) == 1:
        return least
    # If it refuses only URLs that it has refused before, those may just be broken. Then wait about as long as it needed
    # to recover last time.
    return max(most if pace.refuses_new_urls else min(1.5 * pace.recovered_after, most), least)


def _cut_groups(groups: list[HostGroup], attempt: Attempt, policy: Policy, advice: Advice) -> bool:
    """Reports the throttling to the host's groups, and says whether the limit is a whole group's."""
    is_shared = False
    for group in groups:
        if group.state.pace.cut_if_shared(group.attempt):
            # A group's pause never grows, or members that refuse us at any rate would stop the others.
            advice.group_pauses[group.key] = min(advice.asked_wait or policy.unit, policy.max_retry_after)
            is_shared |= group.state.pace.is_answering(attempt.now)
    return is_shared
