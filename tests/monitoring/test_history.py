import json
from itertools import groupby, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkcheck import Client, UsageError
from linkcheck.core.model import history
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.history import DAY, KEPT_FOR, MOST_SPELLS, Memory, StoredSpell
from linkcheck.core.model.results import iso_time, result_from_finding
from linkcheck.store import history as stored
from linkcheck.store import jobs, keys, recording
from tests.conftest import QUICK
from tests.support.sites import Answer, in_turn, status

WEEK, START = 7 * DAY, 1_800_000_000
REASONS = st.sampled_from(["ok", "not_found", "timeout", "bot_wall"])


def weekly(reasons):
    spells = []
    for week, reason in enumerate(reasons):
        spells = history.with_check(spells, reason, START + week * WEEK)
    return spells


def recalled(reasons, week, spells):
    finding = Finding(reasons[week], checked_at=START + week * WEEK)
    return history.recalled(result_from_finding("https://a.test/", finding), finding, spells)


@given(st.lists(REASONS, min_size=1, max_size=120))
def test_spells_are_bounded_and_keep_when_it_last_worked(reasons):
    spells = weekly(reasons)
    assert len(spells) <= MOST_SPELLS and all(a.last < b.first for a, b in pairwise(spells))
    assert (spells[-1].reason, spells[-1].checks) == [(key, len([*run])) for key, run in groupby(reasons)][-1]
    worked = [week for week, reason in enumerate(reasons) if reason == "ok"]
    assert recalled(reasons, len(reasons) - 1, spells).last_ok == (
        iso_time(START + worked[-1] * WEEK) if worked else None
    )


@given(st.lists(REASONS, min_size=1, max_size=MOST_SPELLS), st.data())
def test_a_result_shows_the_same_before_its_check_is_recorded_and_after_later_ones(reasons, data):
    week = data.draw(st.integers(0, len(reasons) - 1))
    shown = [recalled(reasons, week, weekly(reasons[:known])) for known in (week, week + 1, len(reasons))]
    assert shown[0] == shown[1] == shown[2]


@pytest.mark.parametrize(
    ("weeks", "is_flaky"),
    [("+-+", False), ("+-+-", False), ("+-+-+", True), ("-+-+-", True), ("+?+?+", False), ("-+-+" + "+" * 14, False)],
)
def test_flaky_takes_two_comebacks_of_late(weeks, is_flaky):
    reasons = [{"+": "ok", "-": "timeout", "?": "bot_wall"}[mark] for mark in weeks]
    assert recalled(reasons, len(reasons) - 1, weekly(reasons)).matches(["flaky"]) == is_flaky


def test_a_check_that_was_overtaken_does_not_change_the_present():
    spells = [StoredSpell("ok", 10, 30, 2)]
    assert history.with_check(spells, "timeout", 20) == spells


def test_every_check_adds_to_a_history_that_outlives_the_jobs(client, site, run, fleet):
    url = site({"/": in_turn(Answer(), Answer(), status(404), Answer(), status(404), Answer())}).url()
    found = []
    for _ in range(6):
        results = client.check_urls([url])
        client.delete(results.job)
        found += results
    spells = json.loads(run("history", url.rstrip("/"), "--format", "json", "--redis", fleet.url).stdout)
    assert [(each["verdict"], each["checks"]) for each in spells] == [
        ("ok", 2),
        ("broken", 1),
        ("ok", 1),
        ("broken", 1),
        ("ok", 1),
    ]
    assert set(spells[0]) == {"verdict", "reason", "first", "last", "checks"}
    assert [each.last_ok for each in found] == [found[week].checked_at for week in (0, 1, 1, 3, 3, 5)]
    assert [each.matches(["flaky"]) for each in found] == [False] * 5 + [True]


def test_copied_lenient_and_failed_checks_are_no_evidence(client, site):
    host = site({"/": Answer()}, tls=True)
    working, anchored = host.url(), host.url("/#nowhere")
    first = client.check_urls([working, anchored])
    client.check_urls([anchored], fragments=False)
    client.check_urls([anchored], exclude="nowhere")
    store = client._backend._store
    old = jobs.find(store, client.recheck(first.job).job)
    store.redis.hset(keys.job(old.uid), mapping={"recorded": 0, "created": store.now() + 5})  # as if made later
    before = client.history(working)
    recording.record(old)
    assert client.history(working) == before
    assert [each.reason for each in client.history(anchored)] == ["missing_fragment"]


@pytest.mark.parametrize("is_embedded", [True, False])
def test_a_check_with_a_login_shows_only_to_that_login(site, fleet, is_embedded):
    url = site({"/": lambda request: Answer() if "cookie" in request.headers else status(404)}).url()
    redis = None if is_embedded else fleet.url
    with Client(redis, cookie="s=1", **QUICK) as member, Client(redis, **QUICK) as visitor:
        assert member.check_urls([url])[0].verdict == "ok"
        assert visitor.history(url) == []
        assert visitor.check_urls([url])[0].last_ok is None
        assert [[each.verdict for each in who.history(url)] for who in (member, visitor)] == [["ok"], ["broken"]]


def test_a_link_that_nobody_checks_any_more_is_forgotten(store):
    book, now, changes = stored.History(store, None, {}), int(store.now()), store.redis.pipeline()
    ages = {"https://old.test/": KEPT_FOR + DAY, "https://new.test/": KEPT_FOR - DAY}
    book.update(changes, (ages, lambda _, age: Memory([StoredSpell("ok", 1, now - age)])))
    changes.execute()
    stored.forget_unchecked(store)
    assert [len(each.spells) for each in book.read(list(ages))] == [0, 1]


def test_only_a_web_url_has_a_history(client):
    with pytest.raises(UsageError, match="not an http or https URL"):
        client.history("docs/index.md")
