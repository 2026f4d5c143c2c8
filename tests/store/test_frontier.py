"""The frontier's invariants, against the real scripts."""

import time

import msgspec
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from linkcheck.core.model.findings import Finding
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store import jobs, keys, removal, results
from linkcheck.store.frontier import FATAL_STRIKES
from linkcheck.store.messages import Answer, Helper, HostUpdate, NewUrl, Offer, Onward, Row, Settlement
from tests.support.processes import until

HOSTS = ["a.test", "b.test", "c.test"]
NODES = st.sampled_from(["one", "two", "three"])


class Frontier:
    def __init__(self, store, urls, name="job"):
        self.store, self.token = store, 1
        self.job, _ = jobs.create(store, name, JobSpec(stored_options={"host_rate": 0, "host_concurrency": 2}))
        self.job.add([NewUrl.to_fetch(url, url, None) for url in urls])
        self.job.start()
        self.exchange("setup", hosts=[HostUpdate(host, 1, "{}", 0.0, 600) for host in HOSTS])

    def exchange(self, node, want=0, lease_seconds=600, **details):
        offer = Offer(node, lease_seconds, want, 10, self.token, **details)
        self.token += want
        return msgspec.msgpack.decode(self.store.run("exchange", **msgspec.to_builtins(offer)), type=Answer)

    def finish(self, node, claim, detail="", links=()):
        row = Row.of(claim.unpack()[0], Finding("ok", detail))
        new = [NewUrl.to_fetch(url, url, None) for url in links]
        return not self.exchange(node, settlements=[Settlement(claim.token, rows=[row], links=new)]).dropped

    def kill(self, node):
        jobs.dismiss_node(self.store, node, died=True)


def urls(count):
    return [f"http://{HOSTS[number % 3]}/{number}" for number in range(count)]


def test_no_url_is_lost_or_recorded_twice_through_claims_kills_and_late_results(store):
    # No preconditions: what a claim returns depends on Redis's clock, and Hypothesis needs the same draws on a replay.
    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            store.redis.flushall()
            self.frontier, self.accepted = Frontier(store, urls(9)), set(urls(9))
            self.held, self.stale, self.finished = [], [], set()

        @rule(node=NODES, want=st.integers(1, 5))
        def claim(self, node, want):
            self.held += [(node, claim) for claim in self.frontier.exchange(node, want).claims]

        @rule(pick=st.integers(0, 99))
        def free_a_slot(self, pick):
            if not (self.held or self.stale):
                return
            node, claim = (self.held + self.stale)[pick % len(self.held + self.stale)]
            self.frontier.exchange(node, answered=[claim.token])
            claim.paced = False

        @rule(node=NODES)
        def lose_an_answer(self, node):
            self.frontier.exchange(node, 3)
            self.frontier.exchange(node, held=[claim.token for holder, claim in self.held if holder == node])

        @rule(pick=st.integers(0, 99), links=st.lists(st.sampled_from(urls(15)), max_size=2))
        def finish(self, pick, links):
            if not self.held:
                return
            node, claim = self.held.pop(pick % len(self.held))
            assert self.frontier.finish(node, claim, "in time", links)
            self.accepted.update(links)
            self.finished.add(claim.unpack()[0])
            self.stale.append((node, claim))

        @rule(pick=st.integers(0, 99), host=st.sampled_from(HOSTS), wait=st.sampled_from([None, 1e-6]))
        def redirect_or_retry(self, pick, host, wait):
            if not self.held:
                return
            node, claim = self.held.pop(pick % len(self.held))
            onward = Onward(claim.unpack()[0], "{}", f"http://{host}", wait)
            self.frontier.exchange(node, settlements=[Settlement(claim.token, onward=onward)])

        @rule(node=NODES)
        def kill(self, node):
            self.frontier.kill(node)
            self.stale += [each for each in self.held if each[0] == node]
            self.held = [each for each in self.held if each[0] != node]

        @rule(pick=st.integers(0, 99))
        def report_late(self, pick):
            if not self.stale:
                return
            assert not self.frontier.finish(*self.stale[pick % len(self.stale)], "late", ["http://a.test/late"])

        @invariant()
        def each_url_is_in_exactly_one_state(self):
            prefix = keys.job(self.frontier.job.uid)
            queued = [task for key in store.redis.keys(f"{prefix}:queue:*") for task in store.redis.lrange(key, 0, -1)]
            queued += [entry.partition(b" ")[2] for entry in store.redis.zrange(f"{prefix}:later", 0, -1)]
            waiting = [task[1:].partition(b"\n")[0].decode() for task in queued]
            leased = [claim.unpack()[0] for _, claim in self.held]
            recorded = [url for url, _ in results.verdicts(self.frontier.job)]
            assert sorted(waiting + leased + recorded) == sorted(self.accepted)
            assert (self.frontier.job.state() == "done") == (self.finished == self.accepted)

        @invariant()
        def hosts_count_their_open_requests(self):
            for host in HOSTS:
                leased = sum(claim.paced and claim.lane == f"http://{host}" for _, claim in self.held)
                assert int(store.redis.hget(f"{keys.PREFIX}host:{host}", "open") or 0) == leased <= 2

        def teardown(self):
            for node in ("one", "two", "three"):
                self.frontier.kill(node)
            until(self._drain)
            assert {result.detail for result in results.in_order(self.frontier.job)} == {"in time"}

        def _drain(self):
            for _ in range(10):
                for claim in self.frontier.exchange("last", 9).claims:
                    self.frontier.finish("last", claim, "in time")
            return self.frontier.job.state() == "done"

    run_state_machine_as_test(Machine, settings=settings(max_examples=25, stateful_step_count=60))


def test_a_worker_with_little_room_serves_the_longest_queue(store):
    frontier = Frontier(store, urls(9) + [f"http://c.test/more/{number}" for number in range(9)])
    started = frontier.exchange("one", 9).claims
    for claim in sorted(started, key=lambda claim: claim.lane):
        frontier.finish("one", claim)
    assert [claim.lane for claim in frontier.exchange("one", 1).claims] == ["http://c.test"]


def test_a_silent_nodes_leases_go_to_another(store):
    frontier = Frontier(store, urls(1))
    (first,) = frontier.exchange("frozen", 1, lease_seconds=0.05).claims
    (second,) = until(lambda: frontier.exchange("awake", 1).claims)
    assert (second.unpack()[0], second.strikes) == (first.unpack()[0], 1)
    assert (frontier.finish("frozen", first), frontier.finish("awake", second)) == (False, True)


def test_a_url_that_keeps_killing_workers_ends_as_unknown(store, own_redis, run):
    frontier = Frontier(store, urls(1))
    for _ in range(FATAL_STRIKES):
        until(lambda: frontier.exchange("victim", 1).claims)
        frontier.kill("victim")
    assert run("resume", "job", "--redis", own_redis.url).returncode == 3
    assert [result.reason for result in results.in_order(frontier.job)] == ["worker_crashed"]


def test_suspects_run_one_to_a_node_so_that_the_innocent_go_free(store):
    frontier = Frontier(store, urls(3))
    for _ in range(2):
        assert len(frontier.exchange("victim", 3).claims) == 3
        frontier.kill("victim")
    assert len(frontier.exchange("careful", 3).claims) == 1


def test_a_pause_holds_for_every_node_and_job(store):
    one, _ = Frontier(store, urls(2)), Frontier(store, urls(2), "other")
    one.exchange("one", hosts=[HostUpdate("a.test", 0, "{}", 0.0, 600, hold_until=time.time() + 600)])
    assert {claim.lane for claim in one.exchange("two", 9).claims} == {"http://b.test"}


def test_a_late_result_does_not_reach_a_new_job_of_the_same_name(store):
    old = Frontier(store, urls(1))
    (claim,) = old.exchange("slow", 1).claims
    old.job.delete()
    new = Frontier(store, urls(1))
    old.finish("slow", claim)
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
    claims = {node: frontier.exchange(node, 1).claims[0] for node in ("one", "two")}
    store.redis.zadd(keys.NODES, dict.fromkeys(claims, time.time() - 5))
    assert all(frontier.finish(node, claim) for node, claim in claims.items())


def test_an_idle_worker_rests_however_many_jobs_wait(store):
    frontiers = [Frontier(store, urls(1), f"job{number}") for number in range(40)]
    exchange = frontiers[0].exchange
    exchange("one", hosts=[HostUpdate("a.test", 2, "{}", 0.0, 600, hold_until=time.time() + 600)])
    answers = [exchange("one", 9) for _ in range(6)]
    assert answers[0].due <= answers[0].now and answers[-1].due > answers[-1].now + 30


def test_a_large_sitemap_index_is_settled_in_parts():
    helpers = [Helper("fact", "url", "lane", "")] * 50_000
    parts = list(Settlement(1, helpers=helpers).parts())
    assert (sum(len(part.helpers) for part in parts), max(part.weight for part in parts) < 600) == (50_000, True)
