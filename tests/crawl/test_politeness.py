"""Only lower bounds on time are asserted: a slow machine can't make these fail."""

import json
import time
from email.utils import formatdate

import pytest

from linkcheck.store import keys
from tests.store.frontier import pace_of
from tests.support.processes import until
from tests.support.sites import Answer, in_turn, status


def state_of(fleet, key):
    return (fleet.client.hget(f"{keys.PREFIX}host:{key}", "state") or b"").decode()


def was_cut(fleet, host):
    return '"cuts"' in state_of(fleet, f"{host.name}:{host.port}")


@pytest.mark.parametrize("most", [1, 4])
def test_open_requests_are_limited_across_jobs(site, client, most):
    slow = site(missing=Answer(delay=0.6 if most > 1 else 0.2))
    jobs = [client.submit(slow.urls(6 * most), host_concurrency=most) for _ in range(2)]
    assert all(client.wait(job).counts["ok"] == 6 * most for job in jobs)
    assert min(most, 2) <= slow.most_open <= most


def test_a_hosts_own_ceiling_holds(site, client):
    host, started = site(missing=Answer()), time.monotonic()
    client.check_urls(host.urls(5), hosts={host.name: {"rate": 2}})
    assert host.requests[-1].at - started >= 2


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_the_whole_host(site, client, fleet, as_date):
    def refuse(request):
        now = int(time.time()) + 5000  # the server's clock is wrong, too
        return status(
            429, Date=formatdate(now, usegmt=True), Retry_After=formatdate(now + 2, usegmt=True) if as_date else "2"
        )

    host = site(missing=in_turn(refuse, Answer()))
    assert {result.verdict for result in client.check_urls(host.urls(3), host_concurrency=1)} == {"ok"}
    assert host.requests[1].at - host.requests[0].at >= 1.9
    assert fleet.client.ttl(f"{keys.PREFIX}host:{host.name}:{host.port}") > 7 * 86_400  # remembered for next week


def test_after_a_retry_after_past_the_cap_each_job_gets_one_try(site, client):
    host = site(missing=Answer("", 429, {"Retry-After": "86400"}, delay=0.6))
    for jobs, most_open in enumerate((1, 4), 1):
        found = client.check_urls(host.urls(9), host_concurrency=most_open)
        assert ({result.reason for result in found}, len(host.requests)) == ({"rate_limited"}, jobs)
    host.missing = Answer()
    assert client.explain(host.url("/a")).verdict == "ok"
    assert {result.verdict for result in client.check_urls(host.urls(5))} == {"ok"}


def test_a_job_without_a_ceiling_starts_afresh_after_a_429(site, client, fleet):
    host = site({"/0": in_turn(status(429), Answer())}, missing=Answer())
    client.check_urls(host.urls(1))
    key = f"linkcheck:host:{host.name}:{host.port}"
    assert fleet.client.ttl(key) > 86_400
    client.check_urls(host.urls(8))
    assert json.loads(fleet.client.hget(key, "state"))["pace"]["rate"] > 4.5
    assert fleet.client.ttl(key) <= 1000


def test_a_host_that_only_ever_throttles_ends_as_blocked(site, client):
    host = site(missing=status(429, Retry_After="soon"))
    assert {(result.verdict, result.reason) for result in client.check_urls(host.urls(40))} == {
        ("blocked", "rate_limited")
    }
    assert len(host.requests) < 30


@pytest.mark.parametrize("code", [403, 503])
def test_a_spell_of_refusals_is_push_back_and_costs_no_verdict(site, client, fleet, code):
    host = site(missing=in_turn(*[Answer()] * 6, *[status(code)] * 4, Answer()))
    assert {result.verdict for result in client.check_urls(host.urls(16), retry_backoff=1, host_concurrency=1)} == {
        "ok"
    }
    assert was_cut(fleet, host)
    assert fleet.client.ttl(f"{keys.PREFIX}host:{host.name}:{host.port}") < 3600  # one spell may be a restart


@pytest.mark.parametrize(("code", "verdict"), [(403, "blocked"), (503, "unreachable")])
def test_one_page_that_always_fails_cuts_nothing(site, client, fleet, code, verdict):
    host = site({"/3": status(code)}, missing=Answer())
    assert [result.verdict for result in client.check_urls(host.urls(10))] == ["ok"] * 3 + [verdict] + ["ok"] * 6
    assert not was_cut(fleet, host)
    assert host.paths.count("/3") in ((1, 2) if code == 403 else (3,))


@pytest.mark.parametrize("family", ["domain/platform.test", "address/127.2.0.1"])
def test_hosts_that_share_a_limit_get_one_pace(site, client, fleet, family):
    limit = in_turn(*[Answer()] * 6, *[status(429)] * 6, Answer())
    by_domain = family.startswith("domain")
    hosts = [
        site(missing=limit, **({"name": f"u{n}.platform.test"} if by_domain else {"address": "127.2.0.1"}))
        for n in range(8)
    ]
    assert {result.verdict for result in client.check_urls([url for host in hosts for url in host.urls(2)])} == {"ok"}
    assert '"cuts"' in state_of(fleet, family)


def test_autothrottle_spreads_a_slow_hosts_requests(site, client, fleet):
    slow = site(missing=Answer(delay=1))
    client.check_urls([slow.url()], host_concurrency=2)
    assert pace_of(fleet.client, f"{slow.name}:{slow.port}")["delay"] >= 0.45


def test_a_small_job_does_not_wait_behind_a_large_one(site, client):
    shared = site(missing=Answer())
    large = client.submit(shared.urls(3000), host_rate=10)
    small = client.check_urls([shared.url("/a"), shared.url("/b"), site(missing=Answer()).url()], host_rate=10)
    assert (small.status.counts["ok"], client.status(large).state) == (3, "running")
    client.delete(large)


def test_a_hosts_connection_is_closed_after_the_last_of_its_urls(site, client):
    host = site(missing=Answer())
    assert client.check_urls(host.urls(3), host_concurrency=1).status.counts["ok"] == 3
    until(lambda: host.requests[-1].connection.fileno() == -1)
    assert host.connections == 1
