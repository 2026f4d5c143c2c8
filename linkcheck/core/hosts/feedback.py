"""What one reply teaches about its host: whether it pushes back, how long to leave it alone, and when to give up.

A 403, a 503 or a hang-up may be the page's own, or a rate limiter's. The evidence is a control request: right after
the refusal, a URL that the host has served is asked for again. If that is refused alike, it is the host.
"""

from dataclasses import dataclass, field
from enum import Enum, auto

from linkcheck.core.hosts import pacing, rate_headers
from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.hosts.pacing import Attempt
from linkcheck.core.hosts.retry_rules import RULES, Sign
from linkcheck.core.model.reply import Reply, Trouble

# How long a host may refuse everything before it is given up, in units of the `retry_backoff` option.
_PATIENCE = 65.0  # outlasts a quota by the minute
_PATIENCE_WITH_A_LIMITER = 300.0  # where it has served us, and is known to keep a limit

_TESTABLE = (Trouble.FORBIDDEN, Trouble.VENDOR_FORBIDDEN, Trouble.UNAVAILABLE, Trouble.RESET)
_REFUSALS = (*_TESTABLE, Trouble.TOO_MANY_REQUESTS)
_MOST_OWN_REFUSALS, _CONTROL_OUTWEIGHS = 6, 3
_BURST_PROVES_FOR = 20.0
_VARYING_BYTES = 200  # a limiter's page may quote the URL, or an id


class Control(Enum):
    NONE = auto()  # none was sent, or it proved nothing
    SERVED = auto()
    REFUSED = auto()
    REFUSED_OTHERWISE = auto()  # so the page's refusal was not the limiter's; it only used up the turn

    @staticmethod
    def of(reply: Reply, tested: Reply) -> "Control":
        if is_answer(reply):
            return Control.SERVED
        if reply.trouble not in _REFUSALS:
            return Control.NONE
        shorter, longer = sorted((len(reply.body), len(tested.body)))
        is_alike = reply.status == tested.status and longer <= 1.25 * shorter + _VARYING_BYTES
        # After a 429 or a hang-up, a limiter may well turn to other means.
        is_plain = tested.trouble in (Trouble.TOO_MANY_REQUESTS, Trouble.RESET)
        return Control.REFUSED if is_alike or is_plain else Control.REFUSED_OTHERWISE


@dataclass(frozen=True, slots=True)
class Policy:
    """The job's options, as they apply to one host."""

    unit: float  # `retry_backoff`
    ceiling: float  # requests a second; 0 for none
    max_retry_after: float


@dataclass(slots=True)
class Family:
    """Hosts on one domain or address, which may share a limit."""

    key: str
    state: HostState
    attempt: Attempt


@dataclass(slots=True)
class Lesson:
    pushed_back: bool = False
    is_doubtful: bool = False  # the refusal may be the host's, so it is not final yet
    came_too_soon: bool = False  # sooner after an answer than the host has been seen to need
    asked_wait: float | None = None  # by Retry-After or RateLimit
    gives_up: bool = False  # waiting for this host has been tried long enough
    pause: float = 0.0  # for the host
    family_pauses: dict[str, float] = field(default_factory=dict)


def is_answer(reply: Reply) -> bool:
    return reply.trouble is None or RULES[reply.trouble].sign is Sign.ANSWERING


def asked_wait(reply: Reply, now: float) -> float | None:
    """How long a refusal asks us to stay away."""
    if not reply.status or reply.trouble not in _REFUSALS:
        return None
    left, reset = rate_headers.allowance(reply.headers, now)
    is_used_up = left == 0 or (left is None and reply.trouble is Trouble.TOO_MANY_REQUESTS)
    named = rate_headers.retry_after(reply.headers, now)
    return reset if named is None and is_used_up else named


def wants_control(host: HostState, reply: Reply, attempt: Attempt) -> bool:
    """Never against the host's own word. A 429 is tested only where one URL keeps getting it."""
    is_testable = reply.trouble in _TESTABLE or (reply.trouble is Trouble.TOO_MANY_REQUESTS and attempt.refused_at > 0)
    return is_testable and attempt.started >= host.pace.cut_at and asked_wait(reply, attempt.now) is None


def controls_needed(host: HostState, now: float) -> int:
    """Just over a limit, a refusal comes just before the next token, and the control gets that. A second one can't."""
    takes_bursts = now - host.took_burst_at < _BURST_PROVES_FOR and host.took_burst_at > host.pace.cut_at
    return 1 if takes_bursts else 2


def from_answer(host: HostState, families: list[Family], reply: Reply, attempt: Attempt, policy: Policy) -> Lesson:
    step = pacing.step_for(policy.ceiling)
    host.pace.answered(attempt, reply.latency, policy.ceiling, step)
    host.breaker.succeeded()
    host.refuses_until = 0.0
    for family in families:
        family.state.pace.answered(family.attempt, 0.0, 0.0, step)  # its members' latencies say nothing of each other
    left, reset = rate_headers.allowance(reply.headers, attempt.now)
    if left is not None and left <= reply.others_open and reset and reset <= policy.max_retry_after:
        return Lesson(pause=reset)
    return Lesson()


def from_trouble(
    host: HostState, families: list[Family], reply: Reply, attempt: Attempt, policy: Policy, control: Control
) -> Lesson:
    assert reply.trouble is not None
    lesson, rule = Lesson(asked_wait=asked_wait(reply, attempt.now)), RULES[reply.trouble]
    host.why = reply.evidence
    if control in (Control.SERVED, Control.REFUSED_OTHERWISE):
        _take_as_the_pages_own(host, reply, attempt, lesson, control)
        return lesson
    if _is_push_back(host, reply, attempt, lesson, control):
        _slow_down(host, families, reply, attempt, policy, lesson)
    elif rule.may_be_push_back and control is Control.NONE:
        # A hang-up is too common to be taken for a limit without a control.
        lesson.pushed_back = reply.trouble is not Trouble.RESET and host.pace.refused_once(attempt)
        has_let_another_in = host.pace.is_answering(attempt.now) or reply.others_open > 0 or host.breaker.score > 0
        lesson.is_doubtful = not attempt.refused_at and has_let_another_in
        if lesson.pushed_back:
            _cut_families(families, attempt, policy, lesson)
    if lesson.pushed_back:
        lesson.pause = max(host.pace.pause(policy.unit), host.pace.delay)
    elif rule.sign in (Sign.ERRING, Sign.ABSENT):
        cool_off = host.breaker.failed(rule.sign, attempt.started, attempt.now)
        lesson.gives_up = host.breaker.gives_up(rule.sign, host.pace.is_answering(attempt.now), policy.unit)
        lesson.pause = 0.0 if lesson.gives_up else cool_off * policy.unit
    if lesson.asked_wait and lesson.asked_wait <= policy.max_retry_after:
        lesson.pause = max(lesson.pause, lesson.asked_wait)
    return lesson


def _take_as_the_pages_own(host: HostState, reply: Reply, attempt: Attempt, lesson: Lesson, control: Control) -> None:
    controls = controls_needed(host, attempt.now)
    if controls > 1 and control is Control.SERVED:
        host.took_burst_at = attempt.now
    # Controls that are about as slow as our pace may each have got a new token.
    lesson.is_doubtful = reply.elapsed > host.pace.delay / 2 and not attempt.refused_at
    lesson.pause = controls * host.pace.delay  # they have used the next requests' turns
    if control is Control.SERVED:
        host.own_refusals = min(host.own_refusals + 1, _MOST_OWN_REFUSALS)
    host.pace.answered_at, host.pace.fruitless = attempt.now, 0
    host.breaker.succeeded()


def _is_push_back(host: HostState, reply: Reply, attempt: Attempt, lesson: Lesson, control: Control) -> bool:
    if reply.trouble is Trouble.TOO_MANY_REQUESTS:
        return True
    if lesson.asked_wait is not None:
        return reply.is_forbidden or host.pace.is_answering(attempt.now)
    if control is Control.REFUSED:
        # Where requests fail at random, a control does so too now and then.
        host.own_refusals = max(host.own_refusals - _CONTROL_OUTWEIGHS, 0)
        lesson.is_doubtful = True
        return not host.own_refusals
    return reply.trouble in _TESTABLE and attempt.started < host.pace.cut_at


def _slow_down(
    host: HostState, families: list[Family], reply: Reply, attempt: Attempt, policy: Policy, lesson: Lesson
) -> None:
    pace, is_told = host.pace, lesson.asked_wait is not None
    lesson.pushed_back = True
    lesson.came_too_soon = not is_told and attempt.started - pace.answered_at < 0.9 * pace.recovered_after
    if not _cut_families(families, attempt, policy, lesson):
        is_certain = reply.trouble is Trouble.TOO_MANY_REQUESTS or (is_told and reply.is_forbidden)
        pace.told_to_slow_down(attempt, is_certain, names_its_end=is_told)
    if pace.has_refused_for(attempt.now) > _patience(pace, policy, is_told):
        lesson.gives_up = True
        pace.give_up()


def _patience(pace: pacing.Pace, policy: Policy, is_told: bool) -> float:
    """The seconds for which a host may refuse everything."""
    least = _PATIENCE * policy.unit
    keeps_a_limit = pace.is_answering(pace.refusing_since) and not pace.is_tentative and not is_told
    if not keeps_a_limit or len(set(pace.refused)) == 1:
        return least
    most = min(_PATIENCE_WITH_A_LIMITER, policy.max_retry_after) * policy.unit
    # URLs that it has refused before may always fail, so they get about as long as its last push-back took.
    return max(most if pace.refuses_new_urls else min(1.5 * pace.recovered_after, most), least)


def _cut_families(families: list[Family], attempt: Attempt, policy: Policy, lesson: Lesson) -> bool:
    """Says whether the limit that was met is a family's."""
    is_shared = False
    for family in families:
        if family.state.pace.shares_the_limit(family.attempt):
            # Members that refuse us whatever the pace must not stop the others, so a family's pause does not grow.
            lesson.family_pauses[family.key] = min(lesson.asked_wait or policy.unit, policy.max_retry_after)
            is_shared |= family.state.pace.is_answering(attempt.now)
    return is_shared
