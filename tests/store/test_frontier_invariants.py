"""The frontier's invariants, through random sequences of all that workers do, against the real scripts."""

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from linkcheck.core.model.findings import Finding
from linkcheck.store import keys, results
from linkcheck.store.messages import (
    Helper,
    NewUrl,
    Requeue,
    Row,
    Settlement,
)
from tests.store.frontier import HOSTS, Frontier, pace_of, urls
from tests.support.processes import until

NODES = st.sampled_from(["one", "two", "three"])
PICKS, LINKS = st.integers(0, 99), st.lists(st.sampled_from(urls(15)), max_size=2)
FINAL_STEP = "closing"


def is_helper(url):
    return "/fact/" in url


def url_of(lease):
    return lease.unpack()[0]


# No preconditions: what is leased depends on Redis's clock, and Hypothesis needs the same draws on a replay.
class Machine(RuleBasedStateMachine):
    """`levels` has each link and helper that the job has accepted, with the depth at which it may start."""

    def __init__(self, store, is_a_crawl):
        super().__init__()
        store.redis.flushall()
        self.store, self.frontier = store, Frontier(store, urls(6), audit=is_a_crawl)
        self.levels, self.level, self.finished = dict.fromkeys(urls(6), 0), 0, set()
        self.held, self.stale, self.needs_final_step = [], [], is_a_crawl

    @property
    def unfinished(self):
        return self.levels.keys() - self.finished

    def take(self, pick, fits=lambda url: True):
        fitting = [each for each in self.held if fits(url_of(each[1]))]
        if not fitting:
            return None, None
        self.held.remove(chosen := fitting[pick % len(fitting)])
        return chosen

    def settle(self, node, lease, links=(), next_level=False, **details):
        new = [NewUrl(url, queue=url.rpartition("/")[0], next_level=next_level) for url in links]
        assert not self.frontier.exchange(node, settlements=[Settlement(lease.token, links=new, **details)]).dropped
        for url in links:
            self.levels.setdefault(url, self.level + next_level)

    @rule(node=NODES, want=st.integers(1, 5))
    def lease(self, node, want):
        reply = self.frontier.exchange(node, want)
        for lease in reply.leases:
            if url_of(lease) == FINAL_STEP:
                assert self.needs_final_step and not self.unfinished
                continue
            assert self.levels[url_of(lease)] <= self.level
            if lease.queue.startswith("~"):  # it has waited for this fact
                assert lease.queue[1:] in self.finished and (lease.job, lease.queue[1:], "found") in reply.facts
        self.held += [(node, lease) for lease in reply.leases]

    @rule(pick=PICKS)
    def free_a_slot(self, pick):
        if not (self.held or self.stale):
            return
        node, lease = (self.held + self.stale)[pick % len(self.held + self.stale)]
        self.frontier.exchange(node, answered=[lease.token])
        lease.paced = False

    @rule(node=NODES)
    def lose_an_answer(self, node):
        self.frontier.exchange(node, 3)
        self.frontier.exchange(node, known=[lease.token for holder, lease in self.held if holder == node])

    @rule(pick=PICKS, links=LINKS, next_level=st.booleans())
    def finish(self, pick, links, next_level):
        node, lease = self.take(pick)
        if not lease:
            return
        url = url_of(lease)
        if url == FINAL_STEP:
            self.settle(node, lease)
            self.needs_final_step = False
        elif is_helper(url):
            self.settle(node, lease, facts={url: "found"})
        else:
            self.settle(node, lease, links, next_level, rows=[Row.of(url, Finding("ok", "in time"))])
        assert url not in self.finished
        self.finished.add(url)
        self.stale.append((node, lease))
        self.level = max(self.level, min((self.levels[each] for each in self.unfinished), default=0))

    @rule(pick=PICKS, links=LINKS, next_level=st.booleans())
    def settle_a_part(self, pick, links, next_level):
        node, lease = self.take(pick, lambda url: url != FINAL_STEP)
        if lease:
            self.settle(node, lease, links, next_level, partial=True)
            self.held.append((node, lease))

    @rule(pick=PICKS, host=st.sampled_from(HOSTS), wait=st.sampled_from([None, 1e-6]))
    def redirect_or_retry(self, pick, host, wait):
        node, lease = self.take(pick, lambda url: url != FINAL_STEP)
        if lease:
            self.settle(node, lease, requeue=Requeue(url_of(lease), "{}", f"http://{host}", wait))

    @rule(pick=PICKS, host=st.sampled_from(HOSTS[:2]))
    def wait_for_a_fact(self, pick, host):
        node, lease = self.take(pick, lambda url: url != FINAL_STEP and not is_helper(url))
        if lease:
            url = f"http://{host}/fact/1"  # it is the fact's name too
            helper = Helper(url, url, f"http://{host}", "{}")
            self.settle(node, lease, requeue=Requeue(url_of(lease), "{}", lease.queue, awaits=helper))
            self.levels.setdefault(url, self.level)

    @rule(node=NODES)
    def kill(self, node):
        self.frontier.kill(node)
        self.stale += [each for each in self.held if each[0] == node]
        self.held = [each for each in self.held if each[0] != node]

    @rule(pick=PICKS, partial=st.booleans())
    def report_late(self, pick, partial):
        if self.stale:
            node, lease = self.stale[pick % len(self.stale)]
            rows, links = [Row.of(url_of(lease), Finding("ok", "late"))], [NewUrl("http://a.test/late", queue="late")]
            late = Settlement(lease.token, partial, rows=rows, links=links)
            assert self.frontier.exchange(node, settlements=[late]).dropped

    @invariant()
    def each_url_is_in_exactly_one_state(self):
        prefix, redis = keys.job(self.frontier.job.uid), self.store.redis
        queued = [task for key in redis.keys(f"{prefix}:queue:*") for task in redis.lrange(key, 0, -1)]
        for part in ("later", "next_level"):
            queued += [entry.partition(b" ")[2] for entry in redis.zrange(f"{prefix}:{part}", 0, -1)]
        waiting = [task[1:].partition(b"\n")[0].decode() for task in queued]
        leased = [url_of(lease) for _, lease in self.held]
        recorded = [url for url, _ in results.verdicts(self.frontier.job)] + [*filter(is_helper, self.finished)]
        final_step = [FINAL_STEP] if self.needs_final_step and not self.unfinished else []
        assert sorted(waiting + leased + recorded) == sorted([*self.levels, *final_step])
        assert (self.frontier.job.state() == "done") == (not self.unfinished and not final_step)

    @invariant()
    def hosts_count_their_open_requests(self):
        for host in HOSTS:
            leased = sum(lease.paced and lease.queue == f"http://{host}" for _, lease in self.held)
            assert pace_of(self.store.redis, host)["open"] == leased <= 2

    def teardown(self):
        for node in ("one", "two", "three"):
            self.kill(node)
        until(self._drain)
        assert not (self.unfinished or self.needs_final_step)
        assert {result.detail for result in results.in_order(self.frontier.job)} == {"in time"}

    def _drain(self):
        for _ in range(10):
            self.lease("last", 9)
            while self.held:
                self.finish(0, [], False)
                self.each_url_is_in_exactly_one_state()
        return self.frontier.job.state() == "done"


@pytest.mark.parametrize("is_a_crawl", [False, True])
def test_no_url_is_lost_or_recorded_twice_through_leases_kills_and_late_results(store, is_a_crawl):
    examples = settings(max_examples=25, stateful_step_count=60)
    run_state_machine_as_test(lambda: Machine(store, is_a_crawl), settings=examples)
