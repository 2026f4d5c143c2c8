"""A script that fails, a clock that is set back, a node that dies, a job that a failover loses, and an interruption."""

import time

import pytest
import redis

from linkcheck import Client, JobNotFoundError
from linkcheck.core.model.findings import Finding
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.jobs.assessment import stored_source
from linkcheck.store import jobs, keys, mailboxes
from linkcheck.store.jobs import Job
from linkcheck.store.messages import NewUrl
from tests.conftest import QUICK
from tests.store.frontier import PACE, pace_of
from tests.store.test_compaction import finished_job
from tests.support.processes import PATIENCE, until
from tests.support.sites import Answer, hang


def test_a_script_that_fails_half_way_leaves_the_counts_right(store):
    job = jobs.create(store, "job", JobSpec())[0]
    links = [NewUrl.decided("http://a.test/", Finding("ok")), NewUrl.to_fetch("http://b.test/", "http://b.test/", None)]
    store.redis.set(f"{keys.job(job.uid)}:queue:http://b.test", "no list")
    with pytest.raises(redis.ResponseError, match="WRONGTYPE"):
        job.add(links)
    assert job.status().counts["ok"] == 1


def test_a_job_ends_although_a_script_fails_after_it_has_taken_results(site, store, own_redis):
    def break_the_next_script(request):
        store.redis.set(f"{keys.job(jobs.find(store, 'job').uid)}:later", "no sorted set", px=700)
        return Answer()

    host = site({"/0": break_the_next_script}, missing=Answer())
    with Client(own_redis.url, **QUICK) as client:
        client.submit(host.urls(3), job="job")
        assert client.wait("job", timeout=PATIENCE).counts["ok"] == 3


def test_a_clock_that_is_set_back_stalls_no_host_and_no_job(site, store, own_redis):
    host = site(missing=Answer())
    with Client(own_redis.url, **QUICK) as client:
        client.check_urls(host.urls(2))
        client.submit(host.urls(3), job="job")
        # All that is stored moves an hour ahead, which is the same as the clock moving back.
        job, ahead = keys.job(jobs.find(store, "job").uid), time.time() + 3600
        store.redis.hset(job, mapping={"created": ahead, "touched": ahead})
        store.redis.zadd(
            f"{job}:later", {f"{host.url('')} ".encode() + store.redis.lpop(f"{job}:queue:{host.url('')}"): ahead}
        )
        name = f"{host.name}:{host.port}"
        key, pace = f"{keys.PREFIX}host:{name}", pace_of(store.redis, name) | {"next": ahead, "last": ahead}
        store.redis.hset(key, "pace", PACE.pack(*pace.values()) + store.redis.hget(key, "pace")[PACE.size :])
        status = client.wait("job", timeout=PATIENCE)
    assert status.counts["ok"] == 3 and 0 < status.elapsed_s < PATIENCE


def test_results_that_a_dead_node_had_taken_for_pipelines_go_to_another(store):
    job = finished_job(store, size=5)[0]
    assert mailboxes.take_results(job, "dies", 2, 5) == range(2)
    assert mailboxes.take_results(job, "dies", 2, 5) == range(2, 4)
    jobs.dismiss_node(store, "dies", died=True)
    assert mailboxes.jobs_since(store, time.time() + 9) == [job.uid]
    assert [mailboxes.take_results(job, "lives", 2, 5) for _ in range(3)] == [range(2, 4), range(4, 5), range(0)]
    jobs.dismiss_node(store, "lives", died=True)
    assert not mailboxes.has_undelivered(job)


def test_a_job_that_is_lost_while_its_status_is_read_is_submitted_again(site, store, own_redis, monkeypatch):
    read_status = stored_source.status_of

    def lose_it_first(job, with_hosts=False):
        monkeypatch.setattr(stored_source, "status_of", read_status)
        store.redis.flushall()
        return read_status(job, with_hosts)

    def progress(status):
        if not seen:
            monkeypatch.setattr(stored_source, "status_of", lose_it_first)
        seen.append(status)

    seen, host = [], site(missing=lambda _: until(lambda: len(seen) > 1) and Answer())
    with Client(own_redis.url, **QUICK) as client:
        assert [result.verdict for result in client.check_urls(host.urls(2), progress=progress)] == ["ok", "ok"]
    assert stored_source.status_of is read_status


def test_a_waiting_caller_submits_a_lost_job_again_but_not_a_deleted_one(site, store, own_redis):
    def lose_it(request):
        host.missing = Answer()
        store.redis.flushall()
        return hang

    def delete_it(request):
        jobs.find(store, "deleted").delete()
        return hang

    host = site({"/doomed": delete_it}, missing=lose_it)
    with Client(own_redis.url, **QUICK) as client:
        assert [result.verdict for result in client.check_urls(host.urls(2))] == ["ok", "ok"]
        with pytest.raises(JobNotFoundError):
            client.check_urls([host.url("/doomed")], job="deleted")


def test_an_interrupted_intake_leaves_no_half_job(own_redis, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with Client(own_redis.url) as client:
        monkeypatch.setattr(Job, "start", interrupt)
        with pytest.raises(KeyboardInterrupt):
            client.submit(["http://a.test/"])
        assert client.jobs() == []
