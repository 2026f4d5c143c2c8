"""Writing to jobs, and deleting them."""

import asyncio
import re

import pytest

from linkcheck import RunError
from linkcheck.core.model.findings import Finding
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store import input_chunks, jobs, keys, removal, scripts
from linkcheck.store.frontier import Frontier
from linkcheck.store.messages import NewUrl
from tests.store import samples

ROW = NewUrl.decided("http://a.test/", Finding("ok"))


def new_job(store, name="job", **options):
    return jobs.create(store, name, JobSpec(stored_options=options))[0]


def calls(store, command):
    return store.redis.info("commandstats").get(f"cmdstat_{command}", {"calls": 0})["calls"]


def test_a_write_after_a_delete_leaves_no_key(store):
    job = new_job(store)
    job.delete()
    for write in (lambda: job.write("referrers", [("a", "b")]), lambda: job.add([ROW])):
        with pytest.raises(jobs.JobDeletedError):
            write()
    job.note("webhook", "It failed.")
    input_chunks.write_tables(job, [b"piece"])
    job.start()
    assert store.redis.keys(f"{keys.job(job.uid)}*") == []


def test_a_handle_with_a_lease_writes_only_while_it_lasts(store):
    job = new_job(store).under_lease("node", 7)
    store.redis.hset(keys.leases("node"), 7, "")
    job.write("referrers", [("a", "in time")])
    store.redis.hdel(keys.leases("node"), 7)
    for write in (lambda: job.write("referrers", [("a", "late")]), lambda: job.add([ROW]), lambda: job.note("a", "b")):
        with pytest.raises(jobs.LeaseLostError):
            write()
    assert (dict(job.read("referrers")), job.status().total, dict(job.read("notices"))) == ({"a": b"in time"}, 0, {})


def test_a_full_redis_takes_only_the_writes_of_running_work(store):
    job = new_job(store)
    store.redis.hset(keys.leases("node"), 7, "")
    store.redis.config_set("maxmemory", 1)
    with pytest.raises(RunError, match="is full"), store.explained():
        job.add([ROW])
    job.under_lease("node", 7).add([ROW])
    assert job.status().total == 1


@pytest.mark.parametrize("sample", ["1.json", "1-in-flight.json"])
def test_a_delete_finds_all_keys_without_a_scan(store, sample):
    samples.load(sample, store.redis)
    for job in jobs.newest(store):
        job.delete()
    assert (store.redis.keys("linkcheck:job:*"), calls(store, "scan")) == ([], 0)


def test_every_key_that_the_scripts_give_a_job_is_known_to_a_delete():
    known = {*keys.JobPart.__args__, *keys.FRONTIER_PARTS, "queue:", "warm:"}
    named = {part for name in scripts.NAMES for part in re.findall(r"key \.\. ':([\w:]+)'", scripts.source(name))}
    assert "log" in named
    assert named - known == set()


def test_ages_are_read_again_only_when_a_job_may_have_expired(store):
    kept = new_job(store, "kept")
    removal.delete_expired(store)
    before = calls(store, "hmget")
    removal.delete_expired(store)
    assert calls(store, "hmget") == before
    brief = new_job(store, "brief", retention=60)
    store.redis.hset(keys.job(brief.uid), "touched", store.now() - 61)
    removal.delete_expired(store)
    assert jobs.newest(store) == [kept]


def test_a_job_says_when_its_pages_wait_for_a_browser_that_no_worker_has(store):
    job = new_job(store)
    job.add([NewUrl("http://a.test/", queue="~render")])
    job.start()
    assert "the browser that 1 page needs" in job.status().notices[0]
    store.redis.set(keys.BROWSER, 1)
    assert job.status().notices == []


def test_jobs_are_listed_in_pages(store):
    for name in "abcd":
        new_job(store, name)
    pages = [[job.name for job in jobs.newest(store, most, skip)] for most, skip in ((2, 0), (2, 3), (None, 1), (0, 0))]
    assert (pages, jobs.count(store)) == ([["d", "c"], ["a"], ["c", "b", "a"], []], 4)


@pytest.mark.parametrize("spec", ['{"stored_options": {"from_the_future": 1}}', '{"audit": "maybe"}', "{"])
def test_an_unreadable_job_is_no_outage_and_is_still_listed(store, spec):
    job = new_job(store)
    store.redis.hset(keys.job(job.uid), "spec", spec)

    async def load():
        frontier = Frontier(store.url, store.vault)
        try:
            await frontier.job(job.uid)
        finally:
            await frontier.close()

    with pytest.raises(jobs.UnreadableJobError, match="can't read the job"):
        asyncio.run(load())
    assert job.status().id == "job"
