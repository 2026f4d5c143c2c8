"""Single hazards of the frontier, against the real scripts."""

import time

import pytest

from linkcheck.core.model.findings import Finding
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store import jobs, keys, removal, results
from linkcheck.store.frontier import FATAL_CRASHES
from linkcheck.store.messages import (
    Helper,
    HostFinding,
    HostUpdate,
    Requeue,
    Row,
    Settlement,
)
from tests.store.frontier import Frontier, urls
from tests.support.processes import until


def test_a_worker_with_little_room_serves_the_longest_queue(store):
    frontier = Frontier(store, urls(9) + [f"http://c.test/more/{number}" for number in range(9)])
    started = frontier.exchange("one", 9).leases
    for lease in sorted(started, key=lambda lease: lease.queue):
        frontier.finish("one", lease)
    assert [lease.queue for lease in frontier.exchange("one", 1).leases] == ["http://c.test"]


def test_a_task_whose_fact_is_known_comes_before_the_longest_queue(store):
    frontier = Frontier(store, ["http://a.test/page", *(f"http://c.test/{number}" for number in range(20))])
    page = next(lease for lease in frontier.exchange("one", 3).leases if lease.queue == "http://a.test")
    helper = Helper("probe:a", "http://a.test/made-up", page.queue, "")
    waiting = Settlement(page.token, requeue=Requeue("http://a.test/page", "", page.queue, awaits=helper))
    (probe,) = frontier.exchange("one", 1, settlements=[waiting]).leases
    frontier.exchange("one", settlements=[Settlement(probe.token, facts={helper.fact: "{}"})])
    frontier.exchange("one", answered=[1, 2])
    assert [lease.queue for lease in frontier.exchange("one", 1).leases] == ["~probe:a"]


def test_a_silent_nodes_leases_go_to_another(store):
    frontier = Frontier(store, urls(1))
    (first,) = frontier.exchange("frozen", 1, lease_seconds=0.05).leases
    (second,) = until(lambda: frontier.exchange("awake", 1).leases)
    assert (second.unpack()[0], second.crashes) == (first.unpack()[0], 1)
    assert (frontier.finish("frozen", first), frontier.finish("awake", second)) == (False, True)


def test_a_url_that_keeps_killing_workers_ends_as_unknown(store, own_redis, run):
    frontier = Frontier(store, urls(1))
    for _ in range(FATAL_CRASHES):
        until(lambda: frontier.exchange("victim", 1).leases)
        frontier.kill("victim")
    assert run("resume", "job", "--redis", own_redis.url).returncode == 3
    assert [result.reason for result in results.in_order(frontier.job)] == ["worker_crashed"]


def test_suspects_run_one_to_a_node_so_that_the_innocent_go_free(store):
    frontier = Frontier(store, urls(3))
    for _ in range(2):
        assert len(frontier.exchange("victim", 3).leases) == 3
        frontier.kill("victim")
    assert len(frontier.exchange("careful", 3).leases) == 1


def test_a_pause_holds_for_every_node_and_job(store):
    one, _ = Frontier(store, urls(2)), Frontier(store, urls(2), "other")
    one.exchange("one", hosts=[HostUpdate("a.test", 0, "{}", 0.0, 600, hold_until=time.time() + 600)])
    assert {lease.queue for lease in one.exchange("two", 9).leases} == {"http://b.test"}


@pytest.mark.parametrize("is_only_answered", [False, True])
def test_a_host_that_is_given_up_keeps_no_url_waiting_for_its_pause(store, is_only_answered):
    frontier, later = Frontier(store, [f"http://a.test/{page}" for page in range(20)]), time.time() + 600
    other, refused = frontier.exchange("one", 2).leases
    result = Settlement(other.token, rows=[Row.of(other.unpack()[0], Finding("ok"))])
    giving_up = Settlement(refused.token, host_finding=HostFinding(later, "{}"))
    reply = frontier.exchange(
        "one",
        50,
        hosts=[HostUpdate("a.test", 2, "{}", 0.0, 900, hold_until=later)],
        settlements=[giving_up] if is_only_answered else [result, giving_up],
        answered=[other.token],
    )
    assert [(lease.host_finding, lease.paced) for lease in reply.leases] == [("{}", False)] * 18


def test_a_late_result_does_not_reach_a_new_job_of_the_same_name(store):
    old = Frontier(store, urls(1))
    (lease,) = old.exchange("slow", 1).leases
    old.job.delete()
    new = Frontier(store, urls(1))
    old.finish("slow", lease)
    assert new.job.status().finished == 0
    assert not store.redis.keys(f"*{old.job.uid}*")


def test_jobs_expire_after_their_retention(store):
    for name, retention in (("brief", 0.001), ("kept", 600), ("for-ever", 0)):
        jobs.create(store, name, JobSpec(stored_options={"retention": retention}))
    time.sleep(0.01)
    removal.delete_expired(store)
    assert {job.name for job in jobs.newest(store)} == {"kept", "for-ever"}


def test_nodes_that_were_all_cut_off_do_not_take_each_other_for_dead(store):
    frontier = Frontier(store, urls(2))
    leases = {node: frontier.exchange(node, 1).leases[0] for node in ("one", "two")}
    store.redis.zadd(keys.NODES, dict.fromkeys(leases, time.time() - 5))
    assert all(frontier.finish(node, lease) for node, lease in leases.items())


def test_an_idle_worker_rests_however_many_jobs_wait(store):
    frontiers = [Frontier(store, urls(1), f"job{number}") for number in range(40)]
    exchange = frontiers[0].exchange
    exchange("one", hosts=[HostUpdate("a.test", 2, "{}", 0.0, 600, hold_until=time.time() + 600)])
    answers = [exchange("one", 9) for _ in range(6)]
    assert answers[0].due <= answers[0].now and answers[-1].due > answers[-1].now + 30


def test_a_large_sitemap_index_is_settled_in_parts():
    helpers = [Helper("fact", "url", "queue", "")] * 50_000
    parts = list(Settlement(1, helpers=helpers).parts())
    assert (sum(len(part.helpers) for part in parts), max(part.weight for part in parts) < 600) == (50_000, True)
