import random

import pytest

from linkcheck.core.model.findings import Finding, Referrer
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store import compaction, jobs, parts, results, scratch
from linkcheck.store.messages import NewUrl, to_json


def finished_job(store, name="job", size=2100):
    draw = random.Random(size)
    listed = [f"https://{draw.choice('abcé日😀')}.test/{draw.getrandbits(40):x}" for _ in range(size)]
    job = jobs.create(store, name, JobSpec(sources=["list.txt"]))[0]
    job.add([NewUrl.decided(url, Finding(draw.choice(["ok", "ok", "gone"]), "", 200, 1, 9)) for url in listed])
    job.write(
        "referrers", [(url, to_json((1, [Referrer(listed[0], "x" * draw.randrange(9000))]))) for url in listed[:90]]
    )
    job.start()
    return job, listed


def all_that_is_read(job, listed):
    return (
        list(results.in_order(job)),
        list(results.verdicts(job)),
        list(results.with_verdicts(job, ["broken"])),
        [results.after(job, cursor, 30, search="A.test") for cursor in (0, 990, 1000, 2099, 2100, 5000)],
        results.findings(job, ["", "https://a.test/", *listed[::-7], listed[0], listed[0], "😀😀"]),
        dict(job.read("referrers")),
        dict(job.read("since")),
    )


def test_a_compact_job_reads_the_same_and_is_smaller(store):
    job, listed = finished_job(store)

    def size():
        return sum(store.redis.memory_usage(key, samples=0) for key in store.redis.keys("*"))

    before, size_before = all_that_is_read(job, listed), size()
    assert compaction.compact_finished(store) == 1
    assert all_that_is_read(job, listed) == before
    assert size() < size_before / 4
    assert compaction.compact_finished(store) == 0
    job.delete()
    assert store.redis.keys("linkcheck:job:*") == store.redis.keys("linkcheck:packing:*") == []


def test_reading_in_input_order_unpacks_a_chunk_only_a_few_times(store, monkeypatch):
    job, listed = finished_job(store, size=8000)
    assert compaction.compact(job)
    unpacked, unpack = [], parts.unpack
    monkeypatch.setattr(parts, "unpack", lambda chunk: unpacked.append(1) or unpack(chunk))
    for start in range(0, len(listed), 100):  # as a client does, with a request for each page
        assert all(results.findings(jobs.find(store, job.name), listed[start : start + 100]))
    assert len(unpacked) < 2 * store.redis.hlen(f"linkcheck:job:{job.uid}:packed")


def test_without_room_for_a_temporary_file_a_job_stays_plain_or_is_still_read(store, monkeypatch, caplog):
    job, listed = finished_job(store)
    before, database, refused = all_that_is_read(job, listed), scratch.database, []

    def on_a_full_disk(schema):
        refused.append(schema)
        return database(f"{schema}; PRAGMA max_page_count = 3")

    with monkeypatch.context() as patch:
        patch.setattr(scratch, "database", on_a_full_disk)
        assert not compaction.compact(job) and "disk is full" in caplog.text
    assert compaction.compact(job)
    refused.clear()
    monkeypatch.setattr(scratch, "database", on_a_full_disk)
    assert all_that_is_read(job, listed) == before and refused


def test_readers_go_on_across_a_compaction(store):
    job, listed = finished_job(store)
    in_order, rows = results.in_order(job), job.read("rows")
    first, first_row = next(in_order), next(rows)
    assert compaction.compact(job)
    assert [result.url for result in (first, *in_order) if result.reason != "not_checked"] == listed
    assert sorted(url for url, _ in (first_row, *rows)) == sorted(listed)


def test_a_compact_job_takes_writes_and_no_more_urls(store):
    job, listed = finished_job(store, size=40)
    assert compaction.compact(job)
    job.write("referrers", [(listed[0], "changed"), ("new", "added")])
    job.add([NewUrl.decided(listed[0], Finding("ok"))])
    assert job.look_up("referrers", [listed[0], "new", "none"]) == [b"changed", b"added", None]
    stored = list(job.read("referrers"))
    assert (len(stored), dict(stored)[listed[0]], job.status().total) == (41, b"changed", 40)


@pytest.mark.parametrize("meanwhile", [lambda job: job.write("since", [("a", "b")]), jobs.Job.delete])
def test_a_job_that_changes_meanwhile_is_left_as_it_is(store, monkeypatch, meanwhile):
    job, _ = finished_job(store, size=40)
    run = store.run

    def run_late(script, **request):
        if script == "swap_packed":
            meanwhile(job)
        return run(script, **request)

    monkeypatch.setattr(store, "run", run_late)
    assert not compaction.compact(job)
    assert store.redis.keys("*pack*") == []


def test_the_command_compacts_a_shared_redis(store, run):
    finished_job(store, size=compaction.LEAST_URLS)
    done = run("compact", "--redis", store.url)
    assert (done.returncode, "1 job" in done.stderr) == (0, True)


def test_small_jobs_are_left_as_they_are(store):
    large, small = finished_job(store, "large", compaction.LEAST_URLS)[0], finished_job(store, "small", 5)[0]
    compaction.compact_in_turn(store)
    assert (large.field("is_packed"), small.field("is_packed")) == ("1", None)
