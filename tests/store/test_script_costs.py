"""The scripts batch their work, and that changes nothing else."""

import time

import pytest
import redis

from linkcheck.core.model.findings import Finding
from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.store import keys, recording
from linkcheck.store.messages import HostUpdate, NewUrl, Row, Settlement, to_json
from tests.store.frontier import HOSTS, Frontier, pace_of, urls


def result(lease, **more):
    return Settlement(lease.token, rows=[Row.of(lease.unpack()[0], Finding("ok", checked_at=2**32))], **more)


def calls_of(store, work):
    store.redis.config_resetstat()
    work()
    return sum(each["calls"] for each in store.redis.info("commandstats").values())


def test_a_result_costs_three_calls_where_each_has_its_own_host(store):
    frontier = Frontier(store, [f"http://{number}.test/" for number in range(100)])
    leases = [lease for _ in range(10) for lease in frontier.exchange("one", 10).leases]
    hosts = [HostUpdate(lease.queue.removeprefix("http://"), 1, "{}", 0.1, 3600) for lease in leases]
    settlements = [result(lease, fingerprints={lease.unpack()[0]: "[]"}) for lease in leases]
    assert calls_of(store, lambda: frontier.exchange("one", hosts=hosts, settlements=settlements)) < 3 * 100 + 60
    assert frontier.job.status().counts["ok"] == 100


def test_an_exchange_does_not_look_at_all_the_short_queues_that_are_due(store):
    frontier = Frontier(store, [f"http://{number}.test/{page}" for number in range(200) for page in range(2)])
    leases = [lease for _ in range(20) for lease in frontier.exchange("one", 10).leases]
    frontier.exchange("one", settlements=[*map(result, leases)])
    time.sleep(0.3)  # the first delay of a host
    assert calls_of(store, lambda: frontier.exchange("one", 2)) < 50


def test_more_links_than_lua_can_pass_to_one_call_are_all_added(store):
    frontier = Frontier(store, urls(1))
    (lease,) = frontier.exchange("one", 1).leases
    frontier.exchange("one", settlements=[result(lease, links=[NewUrl.to_fetch(url, url, None) for url in urls(9000)])])
    assert frontier.job.status().total == 9000 == store.redis.llen(keys.job(frontier.job.uid, "order"))


def test_one_exchange_settles_results_of_several_jobs_and_a_repeated_one_once(store):
    one, other = Frontier(store, urls(1)), Frontier(store, urls(2)[1:], "other")
    settlements = [result(lease) for lease in one.exchange("node", 2).leases]
    assert one.exchange("node", settlements=settlements * 2).dropped == [each.token for each in settlements]
    assert [(each.job.state(), each.job.status().finished) for each in (one, other)] == [("done", 1)] * 2


def test_a_gathered_write_that_fails_keeps_no_other_from_being_made(store):
    frontier = Frontier(store, urls(3))
    store.redis.set(keys.job(frontier.job.uid, "fingerprints"), "no hash")
    leases = frontier.exchange("one", 3).leases
    with pytest.raises(redis.ResponseError, match="WRONGTYPE"):
        frontier.exchange("one", settlements=[result(each, fingerprints={each.unpack()[0]: "[]"}) for each in leases])
    assert (frontier.job.state(), store.redis.llen(keys.job(frontier.job.uid, "log"))) == ("done", 3)
    assert [pace_of(store.redis, host)["open"] for host in HOSTS] == [0, 0, 0]


def test_a_host_as_formats_1_and_2_stored_it_keeps_its_pause_and_its_limits(store):
    frontier = Frontier(store, [f"http://{name}.test/{page}" for name in ("paused", "slow") for page in range(9)])
    earlier = {"version": 7, "state": '{"serial":7}', "delay": 90, "aside": 0, "families": "", "most_open": 1}
    store.redis.hset(f"{keys.PREFIX}host:paused.test", mapping=earlier | {"next": time.time() + 600})
    store.redis.hset(f"{keys.PREFIX}host:slow.test", mapping=earlier)
    (lease,) = frontier.exchange("one", 9, hosts=[HostUpdate("slow.test", 6, "{}", 0.0, 600)]).leases
    assert (lease.queue, lease.host_state) == ("http://slow.test", '{"serial":7}')
    pace = pace_of(store.redis, "slow.test")
    assert (round(pace["next"] - pace["last"]), pace["most_open"]) == (90, 1)


@pytest.mark.parametrize(("pause", "open_requests"), [(600, 0), (0, 2)])
def test_so_does_one_of_which_no_worker_had_reported_a_state(store, pause, open_requests):
    frontier = Frontier(store, [f"http://new.test/{page}" for page in range(20)])
    store.redis.hset(f"{keys.PREFIX}host:new.test", mapping={"next": time.time() + pause, "open": open_requests})
    assert not frontier.exchange("one", 9).leases


def test_pages_reach_the_history_whether_or_not_their_targets_are_listed(store):
    frontier = Frontier(store, urls(2))
    listed, other = frontier.exchange("one", 2).leases
    pages = {url: to_json(Fingerprint(1.0, url, b"")) for url in (listed.unpack()[0], "http://unlisted.test/")}
    frontier.exchange("one", settlements=[result(listed, fingerprints=pages), result(other)])
    recording.catch_up(store)
    first, second, third = frontier.job.history.read([*pages, other.unpack()[0]])
    assert [first.page.title, second.page.title] == list(pages) and third.page is None
    assert [len(each.spells) for each in (first, second, third)] == [1, 0, 1]
    assert not store.redis.exists(keys.job(frontier.job.uid, "fingerprints"))
