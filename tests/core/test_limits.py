"""The pacing and retry decisions, against models of real rate limiters and on a clock of their own."""

from collections import Counter

import pytest

from linkcheck.core.hosts import feedback, rate_headers, retry_decision
from linkcheck.core.hosts.feedback import Advice, Canary
from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.hosts.pacing import Attempt
from linkcheck.core.model.outcome import Done, Retry
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Kind, Task
from linkcheck.core.options.declarations import Options
from linkcheck.core.verdicts import statuses
from tests.support.modelled_host import LATENCY, START, check

OPTIONS = Options()
POLICY = feedback.Policy(1.0, 30.0, 300.0)


def reply_of(status, **headers):
    reply = Reply(status, {name.replace("_", "-"): str(value) for name, value in headers.items()}, elapsed=LATENCY)
    reply.trouble, reply.evidence = statuses.diagnose(reply, "https://a.test/", OPTIONS, 0)
    return reply if status != 444 else Reply(trouble=Trouble.RESET, evidence="Reset")


def bucket(rate, burst, status):
    """As nginx's limit_req."""
    state = {"tokens": burst, "at": START}

    def serve(number, now):
        state.update(tokens=min(burst, state["tokens"] + (now - state["at"]) * rate), at=now)
        if state["tokens"] < 1:
            return reply_of(status)
        state["tokens"] -= 1
        return reply_of(200)

    return serve


def quota(most, seconds, refuse):
    asked = Counter()

    def serve(number, now):
        window, used = divmod(now - START, seconds)
        asked[window] += 1
        return refuse(int(seconds - used) + 1) if asked[window] > most else reply_of(200)

    return serve


@pytest.mark.parametrize("status", [503, 429, 403, 444, 418, 430, 508, 509, 529])
@pytest.mark.parametrize(("rate", "burst"), [(10, 1), (2, 6), (1, 1), (1, 60), (0.5, 1), (1 / 6, 1), (1 / 30, 1)])
def test_a_limit_of_any_size_costs_no_verdict_and_little_time(rate, burst, status):
    count = int(20 + burst + 60 * rate)
    reasons, seconds, _ = check(bucket(rate, burst, status), count)
    assert reasons == {"ok": count}
    assert seconds < 2 * (count - burst) / rate + 10


@pytest.mark.parametrize(
    "refuse",
    [
        lambda left: reply_of(429),
        lambda left: reply_of(503),
        lambda left: reply_of(403, retry_after=left),
        lambda left: reply_of(403, x_ratelimit_remaining=0, x_ratelimit_reset=left),
        lambda left: reply_of(429, ratelimit=f'"minute";r=0;t={left}'),
    ],
)
def test_a_quota_by_the_minute(refuse):
    reasons, seconds, _ = check(quota(60, 60, refuse), 150)
    assert (reasons, seconds < 200) == ({"ok": 150}, True)


def test_a_quota_that_outlasts_a_minute_is_waited_for_where_the_host_calls_it_one():
    assert check(quota(50, 240, lambda left: reply_of(429)), 120)[0] == {"ok": 120}


@pytest.mark.parametrize("status", [503, 403, 444])
@pytest.mark.parametrize("count", [51, 100, 101])
@pytest.mark.parametrize(("window", "already_over"), [(90, 0), (90, 45), (120, 0), (120, 60)])
def test_a_quota_that_looks_like_an_outage_costs_not_even_the_last_url(window, already_over, count, status):
    limited = quota(50, window, lambda left: reply_of(status))
    assert check(lambda number, now: limited(number, now + already_over), count)[0] == {"ok": count}


@pytest.mark.parametrize("failing", [5, 59])
def test_a_page_that_always_fails_behind_a_quota_adds_little_time(failing):
    limited = quota(50, 90, lambda left: reply_of(503))

    def serve(number, now):
        reply = limited(number, now)
        return reply_of(503) if number == failing else reply

    reasons, seconds, _ = check(serve, 60)
    assert (reasons, seconds < 90 + 40) == ({"ok": 59, "server_error": 1}, True)


@pytest.mark.parametrize(("status", "reason"), [(403, "forbidden"), (503, "server_error"), (444, "connection_failed")])
def test_pages_that_always_fail_are_judged_quickly_and_cut_nothing(status, reason):
    reasons, seconds, host = check(lambda number, now: reply_of(status if number % 10 == 3 else 200), 100)
    assert (reasons, host.pace.cuts, seconds < 30) == ({"ok": 90, reason: 10}, 0, True)


@pytest.mark.parametrize(("status", "reason"), [(403, "forbidden"), (503, "server_error"), (429, "rate_limited")])
def test_a_page_that_always_fails_behind_a_limit_keeps_its_own_verdict(status, reason):
    limited = bucket(1, 1, 503)

    def serve(number, now):
        reply = limited(number, now)
        return reply_of(status) if number == 5 and reply.status == 200 else reply

    assert check(serve, 40)[0] == {"ok": 39, reason: 1}


@pytest.mark.parametrize(("refusal", "longest"), [(429, 70), (503, 250), (403, 250)])
def test_pages_that_fail_behind_a_limit_cost_the_others_no_verdict(refusal, longest):
    limited = bucket(5, 1, refusal)

    def serve(number, now):
        reply = limited(number, now)
        return reply_of({4: 503, 7: 403}.get(number % 25, 200)) if reply.status == 200 else reply

    reasons, seconds, _ = check(serve, 150)
    assert (reasons["ok"], seconds < longest) == (138, True)


def test_a_first_page_that_fails_does_not_hide_the_limit():
    limited = bucket(1, 1, 403)

    def serve(number, now):
        reply = limited(number, now)
        return reply_of(500) if number == 0 and reply.status == 200 else reply

    assert check(serve, 20)[0] == {"ok": 19, "server_error": 1}


def test_a_refusal_that_differs_from_the_canarys_is_the_pages_own():
    def refusal(status, size):
        reply = reply_of(status)
        reply.body = b"x" * size
        return reply

    limiters = refusal(503, 200)
    tested = [refusal(503, 260), refusal(503, 4000), refusal(403, 200), refusal(429, 0), refusal(444, 0)]
    assert [Canary.of(limiters, each) is Canary.REFUSED for each in tested] == [True, False, False, True, True]


@pytest.mark.parametrize("served", [0, 10])
@pytest.mark.parametrize("status", [503, 500, 444])
def test_a_dead_host_is_given_up_in_about_a_minute_or_two_if_it_may_have_a_quota(status, served):
    reasons, seconds, _ = check(lambda number, now: reply_of(200 if now - START < served / 4 else status), 500)
    longest = 140 if served and status != 500 else 90
    assert (reasons["given up"] > 450, seconds < longest) == (True, True)


def test_only_a_look_at_a_host_that_was_given_up_has_less_time():
    shortened = {kind for kind in Kind if retry_decision.timeout_for(Task(kind), OPTIONS) < OPTIONS.timeout}
    assert shortened == {Kind.HOST_CHECK}


def test_one_spell_of_503_is_soon_forgotten():
    reasons, _, host = check(lambda number, now: reply_of(503 if 3 < now - START < 8 else 200), 600)
    assert (reasons, host.pace.rate, host.pace.is_tentative) == ({"ok": 600}, 30, True)


def test_a_limit_on_open_requests_lowers_those_and_not_the_rate():
    host = HostState()
    feedback.from_answer(host, [], reply_of(200), Attempt(1, START, START + 1, 4), POLICY)
    rate, second = host.pace.rate, Attempt(2, START + 2, START + 2, 4, others_open=1)
    feedback.from_trouble(host, [], reply_of(503), second, POLICY, Canary.REFUSED)
    assert (host.pace.most_open, host.pace.rate) == (1, rate)


def test_a_host_that_has_nothing_left_for_us_is_left_alone_before_it_refuses():
    last = reply_of(200, x_ratelimit_remaining=0, x_ratelimit_reset=START + 40)
    assert feedback.from_answer(HostState(), [], last, Attempt(1, START, START, 4), POLICY).pause == 40


@pytest.mark.parametrize(
    "headers",
    [
        {"ratelimit": "limit=100, remaining=0, reset=30"},
        {"ratelimit": '"day";r=900;t=5000, "minute";r=0;t=30'},
        {"ratelimit-remaining": "0", "ratelimit-reset": "30"},
        {"x-ratelimit-remaining": "0.0", "x-ratelimit-reset": str(START + 30)},
        {"x-rate-limit-remaining": "0", "x-rate-limit-reset": str(1000 * (START + 30))},
    ],
)
def test_the_forms_of_ratelimit_headers(headers):
    assert rate_headers.allowance(headers, START) == (0, 30)


@pytest.mark.parametrize(("answered_at", "is_for_the_host"), [(START + 29, False), (0.0, True)])
def test_our_own_failure_spares_the_other_urls_of_a_host_that_answers(answered_at, is_for_the_host):
    situation = retry_decision.Situation(OPTIONS, START + 30, host_answered_at=answered_at, was_online=False)
    done = retry_decision.decide(Task(offline_since=START), Reply(trouble=Trouble.OFFLINE), Advice(), situation)
    assert (done.finding.reason, bool(done.host_finding)) == ("network_down", is_for_the_host)


@pytest.mark.parametrize(("was_online", "outcome"), [(True, Retry), (False, Done)])
def test_our_own_network_is_waited_for_only_where_it_has_worked(was_online, outcome):
    offline, situation = (
        Reply(trouble=Trouble.OFFLINE),
        retry_decision.Situation(OPTIONS, START + 30, was_online=was_online),
    )
    assert isinstance(retry_decision.decide(Task(offline_since=START), offline, Advice(), situation), outcome)
