"""Backoff, pacing and cron arithmetic, without sockets or clocks."""

import string
from datetime import datetime
from email.utils import formatdate
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkcheck.core import cron
from linkcheck.core.hosts import pacing, rate_headers, retry_rules
from linkcheck.core.hosts.pacing import Attempt, Pace
from linkcheck.core.hosts.proxy_health import Health, choose
from linkcheck.core.model.reply import Trouble
from linkcheck.core.model.results import iso_time

NOW = 1_800_000_000


@given(
    st.text(string.printable + "²٣é")
    | st.from_regex(r"(Mon, )?[0-9]{1,3} Jan [0-9]{1,12} [0-9]{1,3}:[0-9]{2}:00 (GMT|[+-][0-9]{1,6})", fullmatch=True),
    st.text(string.printable),
)
def test_any_retry_after_gives_a_wait_or_nothing(value, date):
    wait = rate_headers.retry_after({"retry-after": value, "date": date}, NOW)
    assert wait is None or 0 <= wait < float("inf")


@given(st.integers(0, 10**6), st.integers(-9999, 9999))
def test_both_forms_of_retry_after_agree_whatever_the_servers_clock(seconds, skew):
    dated = {"retry-after": formatdate(NOW + skew + seconds, usegmt=True), "date": formatdate(NOW + skew, usegmt=True)}
    assert (
        rate_headers.retry_after(dated, NOW) == rate_headers.retry_after({"retry-after": str(seconds)}, NOW) == seconds
    )


def test_every_trouble_has_a_rule_and_backoff_grows_with_jitter():
    assert retry_rules.RULES.keys() == set(Trouble)
    error, unavailable = retry_rules.RULES[Trouble.SERVER_ERROR], retry_rules.RULES[Trouble.UNAVAILABLE]
    assert [retry_rules.backoff(error, failures, 1.0, 0.5) for failures in (1, 2, 3, 20)] == [2, 4, 8, 60]
    assert (
        retry_rules.backoff(error, 1, 1.0, 0)
        < retry_rules.backoff(error, 1, 1.0, 1)
        < retry_rules.backoff(unavailable, 1, 1.0, 0)
    )


@given(
    st.lists(
        st.tuples(st.sampled_from(["answer", "429", "refusal"]), st.integers(0, 5), st.floats(0.001, 30)), max_size=80
    )
)
def test_the_rate_stays_in_bounds_and_never_rises_on_a_429(events):
    pace, now = Pace(), NOW
    for event, subject, gap in events:
        before, now = pace.rate, now + gap
        attempt = Attempt(subject, now - 0.001, now, pace.rate)
        if event == "answer":
            ends_a_long_wait = pace.cuts_since_answer >= 2
            pace.answered(attempt, 0.1, 30, 0.25)
            assert pace.rate >= before or ends_a_long_wait
        elif event == "429":
            pace.told_to_slow_down(attempt)
            assert pace.rate <= before
        else:
            pace.guess_throttling(attempt)
        assert pacing.LEAST_RATE <= pace.rate <= 30


@settings(max_examples=25)
@given(st.floats(1, 25))
def test_the_pace_settles_just_under_a_hosts_limit(limit):
    pace, now, tokens, refused = Pace(), NOW, limit + 3, 0
    for subject in range(total := int(200 * limit)):
        now, tokens = now + pace.delay, min(tokens + pace.delay * limit, limit + 3)
        attempt = Attempt(subject, now, now, pace.rate)
        if tokens >= 1:
            tokens -= 1
            pace.answered(attempt, 0.05, 30, 0.25)
        else:
            refused += 1
            pace.told_to_slow_down(attempt)
            now, tokens = now + pace.pause(1), tokens + limit * pace.pause(1)
    assert refused <= 12 and total / (now - NOW) > 0.75 * limit


def test_the_rate_does_not_rise_while_latency_does():
    pace = Pace()
    for number, latency in enumerate([0.1, 0.1, 0.9, 1.5]):
        pace.answered(Attempt(number, NOW, NOW, 4), latency, 30, 0.25)
    assert pace.rate == pacing.START_RATE + 0.5


def test_a_failing_proxy_cools_off_and_is_tried_again():
    health = {"a": Health()}
    health["a"].failed("down", NOW)
    assert [choose(["a"], health, "site", [], NOW + later) for later in (1, 20)] == [None, "a"]


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("2026-03-28T12:00:00Z", ["2026-03-29T01:00:00Z", "2026-03-30T00:30:00Z"]),  # 02:30 does not exist that night
        ("2026-10-24T12:00:00Z", ["2026-10-25T00:30:00Z", "2026-10-26T01:30:00Z"]),  # 02:30 comes twice
    ],
)
def test_a_daily_schedule_runs_once_on_the_nights_that_clocks_change(start, expected):
    first = cron.next_due("30 2 * * *", "Europe/Berlin", datetime.fromisoformat(start).timestamp())
    assert [iso_time(first), iso_time(cron.next_due("30 2 * * *", "Europe/Berlin", first))] == expected
    assert iso_time(cron.next_due("30 2 * * *", "Europe/Berlin", first + 2400)) == expected[1]


def test_an_hourly_schedule_keeps_its_step_when_clocks_go_back():
    times = [datetime.fromisoformat("2026-10-24T22:00:00Z").timestamp()]
    for _ in range(6):
        times.append(cron.next_due("0 * * * *", "Europe/Berlin", times[-1]))
    assert {later - earlier for earlier, later in pairwise(times)} == {3600}
