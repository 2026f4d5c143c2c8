"""What a release has stored opens whole in every later one. A sample, once committed, is never changed."""

import json
import re
import time
from pathlib import Path

import pytest

from linkcheck import Client
from linkcheck.store import compaction, jobs, keys
from linkcheck.store.connection import FORMAT_VERSION, Store
from tests.conftest import QUICK
from tests.store import in_flight, samples, with_secrets
from tests.store.test_embedded import DATA, opened
from tests.store.test_vault import files_with
from tests.support.sites import Answer, html, links, redirect

FINISHED = ("first", "second", "audit")


def what_users_see(client):
    client.report("second", "second.csv")
    return {
        "rows": {job: [each.to_dict() for each in client.results(job, all_referrers=True)] for job in FINISHED},
        "changes": client.diff(None, "second").counts,
        "table": [line.split(",")[:3] for line in Path("second.csv").read_text().splitlines()],
        "schedules": [[each.name, each.cron, each.timezone] for each in client.schedules()],
    }


def holds(new, old):
    """Later releases may add fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


def test_the_current_format_has_a_sample(own_redis, site):
    path = samples.FOLDER / f"{FORMAT_VERSION}.json"
    if path.exists():
        assert ["SET", "linkcheck:format", str(FORMAT_VERSION)] in json.loads(path.read_text())["commands"]
        return
    routes = {"/": Answer(html(links("/old", "/new#nowhere", "/missing"))), "/old": redirect("/new", 301)}
    made = site(routes | {"/new": Answer(), "/doomed": Answer()})
    rows = "".join(f"Zoë,{made.url(each)}\n" for each in ("/old", "/missing", "/doomed", "/old"))
    Path("links.csv").write_text(f"Owner,Link\n{rows}")
    with Client(own_redis.url, retention=0, hosts={"a.test": {"rate": 1, "headers": {"A": "b"}}}, **QUICK) as client:
        client.check_files("links.csv", job="first")
        del made.routes["/doomed"]
        client.check_files("links.csv", job="second")
        client.audit(made.url(), job="audit")
        client.submit([f"http://gone{n}.test/" for n in range(3)], job="unfinished", workers=0)
        client.add_schedule("weekly", ["http://gone.test/"], cron="0 3 * * 1", timezone="Europe/Berlin")
        store = Store(own_redis.url)
        assert all(compaction.compact(jobs.find(store, job)) for job in FINISHED)
        sample = {"expected": what_users_see(client), "commands": list(samples.as_commands(own_redis.client))}
    samples.write(path.name, sample)
    pytest.fail(f"{path.name} has been written; commit it")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_stored_data_opens_whole_and_its_work_goes_on(version, own_redis):
    sample = samples.load(f"{version}.json", own_redis.client)
    with Client(own_redis.url) as client:
        assert holds(what_users_see(client), sample["expected"])
        assert int(own_redis.client.get(keys.FORMAT)) == FORMAT_VERSION
        for job, size in (("unfinished", 3), (client.run_schedule("weekly"), 1)):
            client.wait(job)
            assert [result.reason for result in client.results(job)] == ["no_such_domain"] * size


def test_jobs_of_format_1_can_be_compacted_and_show_the_same(own_redis, store):
    expected = samples.load("1.json", own_redis.client)["expected"]
    assert [compaction.compact(jobs.find(store, job)) for job in (*FINISHED, "unfinished")] == [True] * 3 + [False]
    assert len(store.redis.keys("*:rows")) == 1
    with Client(own_redis.url) as client:
        assert holds(what_users_see(client), expected)


def five_minutes_old(made_at):
    """Moves a sample's times, so that its waits and leases have run out, whatever today's date is."""
    shift = int(time.time()) - 300 - made_at

    def moved(match):
        return b"%d" % (int(match[0]) + shift) if abs(int(match[0]) - made_at) < 3600 else match[0]

    return lambda word: re.sub(rb"(?<![\d.])\d{10}(?!\d)", moved, word)


def test_the_sample_of_work_in_flight_holds_every_kind_of_waiting():
    stored = (samples.FOLDER / "1-in-flight.json").read_text().replace("\\", "")
    marks = ('"hops":', '"awaiting":"probe"', '"awaiting":"robots"', '"failures":1', '"throttles":1', '"links":')
    assert [mark for mark in (*marks, '"draft":["forbidden"', ":later", ":leases:") if mark not in stored] == []


def test_work_in_flight_ends_in_the_right_verdicts(own_redis, dns, request, spawn):
    made_at = json.loads((samples.FOLDER / "1-in-flight.json").read_text())["made_at"]
    samples.load("1-in-flight.json", own_redis.client, five_minutes_old(made_at))
    sites = in_flight.start_sites(dns)
    for each in sites.values():
        request.addfinalizer(each.stop)
    spawn("worker", "--redis", own_redis.url)
    with Client(own_redis.url, workers=0) as client:
        scheduled = client.run_schedule("yearly")
        found = {}
        for job in ("list", "audit", scheduled):
            client.wait(job)
            found[job] = {result.url: result for result in client.results(job)}
    reasons = {job: {url: result.reason for url, result in rows.items()} for job, rows in found.items()}
    guarded = {url: reason for url, reason in in_flight.AUDITED.items() if "guarded" in url}
    assert reasons == {"list": in_flight.LISTED, "audit": in_flight.AUDITED, scheduled: guarded}

    first = in_flight.url("moving", "/first")
    assert found["list"][first].redirect_chain == [first, in_flight.url("moved", "/here")]
    behind = found["audit"][in_flight.url("shop", "/behind")]
    assert [(each.url, each.text) for each in behind.referrers] == [(in_flight.url("shop", "/terse"), "to /behind")]
    # What was finished is not fetched again, and what robots.txt forbids is never fetched.
    assert "/" not in sites["shop"].paths
    assert "/private" not in sites["guarded"].paths


@pytest.mark.parametrize("is_embedded", [True, False])
def test_secrets_of_format_2_still_reach_their_site_and_leave_the_folder(is_embedded, own_redis, dns, request):
    made_at = json.loads((samples.FOLDER / "2-with-secrets.json").read_text())["made_at"]
    if is_embedded:
        with opened() as store:
            samples.load("2-with-secrets.json", store.redis, five_minutes_old(made_at))
        (DATA / "damaged-copy.aof").write_text("s3cret")
        assert len(files_with(b"s3cret")) > 1
    else:
        samples.load("2-with-secrets.json", own_redis.client, five_minutes_old(made_at))
    request.addfinalizer(with_secrets.start_site(dns).stop)
    with Client(None if is_embedded else own_redis.url) as client:
        assert [row.url for row in client.rows("finished")] == [*with_secrets.MANY, with_secrets.MANY[0]]
        assert {row.reason for row in client.results("finished")} == {"unsupported_scheme"}
        for job in ("running", client.run_schedule("yearly")):
            client.wait(job)
            assert [(row.url, row.verdict) for row in client.rows(job)] == [(url, "ok") for url in with_secrets.LISTED]
    assert not is_embedded or files_with(b"s3cret") == []


def test_an_upgraded_schedules_login_can_be_unset(own_redis):
    samples.load("2-with-secrets.json", own_redis.client)
    with Client(own_redis.url) as client:
        client.edit_schedule("yearly", with_secrets.LISTED[:1])
        assert "hosts" in client.schedule_settings("yearly")
        client.edit_schedule("yearly", unset=["cookie", "header", "basic_auth"])
        assert "hosts" not in client.schedule_settings("yearly")


def test_a_released_schedule_keeps_its_baseline_and_acceptances_through_a_change(own_redis):
    """Stored by 0.2, which keeps format 1 until it compacts a job. It has a run of an earlier namesake too."""
    samples.load("1-with-a-schedule.json", own_redis.client)
    with Client(own_redis.url, workers=0) as client:
        last, of_the_namesake = client.jobs()
        assert (last.schedule, of_the_namesake.schedule) == ("weekly", None)
        client.edit_schedule("weekly", cron="0 1 29 2 *")
        job = client.run_schedule("weekly")
        assert client.wait(job).baseline == last.id
        assert [(each.change, each.accepted) for each in client.results(job)] == [("still", "Known"), ("still", None)]
