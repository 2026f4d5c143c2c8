"""A backup restores whole, in either kind of store, and a restore changes nothing that it was not asked to."""

import json
import zipfile
from itertools import count
from pathlib import Path

import pytest

from linkcheck import Client, RunError, UsageError
from linkcheck.core.model.seeds import Chunk, Seeds
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.store import compaction, jobs, keys, removal, results
from linkcheck.store import schedules as stored_schedules
from linkcheck.store.backups import backup, backup_file, backup_pieces, restore
from linkcheck.store.connection import FORMAT_VERSION, Store
from linkcheck.store.messages import NewUrl, Settlement
from linkcheck.store.secret_key import VARIABLE
from tests.conftest import QUICK
from tests.inputs.test_files import xlsx
from tests.store.frontier import Frontier, urls
from tests.store.test_compaction import all_that_is_read, finished_job
from tests.store.test_embedded import opened
from tests.store.test_vault import files_with, guarded
from tests.support.processes import until
from tests.support.sites import Answer, html, links

FILE = "store.backup"
BINARY = b"\xff\x00://me:pw@a.test"


@pytest.fixture
def other(own_redis):
    """An empty store, reached with the documented ACL."""
    own_redis.client.execute_command("ACL SETUSER limited on >pw ~linkcheck:* +@all -@dangerous")
    found = Store(f"redis://limited:pw@127.0.0.1:{own_redis.port}/1")
    found.check()
    return found


def restored(store, **choices):
    with backup_file.reading(FILE) as file:
        return sorted(unit.name for unit in restore.restore(store, file, **choices))


def contents(store):
    """All that lasts, except when each job was last used."""
    redis = store.redis
    readers = {
        b"string": redis.get,
        b"list": lambda key: redis.lrange(key, 0, -1),
        b"set": redis.smembers,
        b"zset": lambda key: redis.zrange(key, 0, -1, withscores=True),
        b"hash": lambda key: redis.hgetall(key) | {b"touched": None},
    }
    return {key.decode(): readers[redis.type(key)](key) for key in redis.scan_iter() if redis.ttl(key) == -1}


def add_schedule(store, name):
    """A schedule with two runs, and an entry in every key that can have one."""
    seeds, redis = Seeds(), store.redis
    seeds.add(Chunk(["ftp://a.test/"]))
    schedule = stored_schedules.StoredSchedule(name, "0 3 * * 1", "UTC", [], [], {}, False)
    stored_schedules.replace_contents(store, schedule, seeds.packed, 4e9)
    redis.hset(keys.SCHEDULES, name, json.dumps(json.loads(redis.hget(keys.SCHEDULES, name)) | {"later": 1}))
    for run in (f"{name}-1", f"{name}-2"):
        job, baseline = jobs.create(store, run, JobSpec(schedule=name))[0], redis.hget(keys.SERIES, f"schedule:{name}")
        job.start({"series": f"schedule:{name}", "baseline": (baseline or b"").decode()})
        stored_schedules.add_run(store, name, run)
        for key in (keys.WEBHOOKS, keys.UNRECORDED, keys.REVIEWS):
            redis.zadd(key, {job.uid: 1.25})
    redis.hset(keys.schedule(name, "history"), mapping={BINARY + b"%d" % n: BINARY for n in range(1500)})
    redis.rpush(keys.schedule(name, "trend"), *range(130))
    redis.set(keys.schedule(name, "logo"), BINARY)
    redis.hset(keys.OUTBOX, f"{name}/1", BINARY)
    redis.zadd(f"{keys.OUTBOX}:mail", {f"{name}/1": 7})
    redis.hset(keys.CLIENT_KEYS, name, json.dumps({"schedules": [name]}))


def fill(store):
    add_schedule(store, "shop")
    add_schedule(store, "shop2")
    store.redis.zrem(keys.SCHEDULES_DUE, "shop2")
    compaction.compact(finished_job(store, "compacted")[0])
    finished_job(store, "plain")
    store.redis.hset(keys.CLIENT_KEYS, "both", json.dumps({"schedules": ["shop", "shop2"]}))
    store.redis.hset(f"{keys.PREFIX}history", mapping={BINARY: BINARY, "a": "theirs"})
    store.redis.rpush(keys.START_URLS, *urls(30))
    store.redis.sadd(f"{keys.PREFIX}of_a_later_release", *range(600))


def test_everything_is_restored_and_names_clash_until_they_are_replaced(store, other):
    fill(store)
    backup.write(store, FILE)
    assert len(restored(other)) == 8
    assert contents(other) == contents(store)
    backup.write(other, FILE)

    other.redis.set(keys.schedule("shop", "state"), "newer")
    before = contents(other)
    with pytest.raises(UsageError, match=r"schedule shop, .* and 3 more.*--replace"):
        restored(other)
    assert contents(other) == before
    restored(other, replace=True)
    assert contents(other) == contents(store)


def test_what_is_stored_already_wins_and_old_jobs_do_not_expire_at_once(store, other):
    fill(store)
    store.redis.hset(keys.job(jobs.find(store, "plain").uid), "touched", 1)
    backup.write(store, FILE)
    add_schedule(other, "ours")
    other.redis.hset(f"{keys.PREFIX}history", "a", "ours")
    other.redis.rpush(keys.START_URLS, "ours")
    restored(other)
    removal.delete_expired(other)
    assert (jobs.count(other), len(stored_schedules.every(other))) == (8, 3)
    assert other.redis.hgetall(f"{keys.PREFIX}history") == {b"a": b"ours", BINARY: BINARY}
    assert other.redis.lrange(keys.START_URLS, 0, -1) == [b"ours"]


@pytest.mark.parametrize(("written", "chosen"), [("shop", None), (None, "shop")])
def test_a_schedules_share(store, other, written, chosen):
    add_schedule(store, "shop")
    share = contents(store)
    add_schedule(store, "shop2")
    finished_job(store, size=5)
    store.redis.hset(keys.CLIENT_KEYS, "both", json.dumps({"schedules": ["shop", "shop2"]}))
    store.redis.hset(f"{keys.PREFIX}history", "a", "b")
    backup.write(store, FILE, written)
    with pytest.raises(UsageError, match="no schedule named 'sho'"):
        restored(other, schedule="sho")
    assert restored(other, schedule=chosen) == ["shop", "shop-1", "shop-2"]
    assert contents(other) == share


def test_a_restore_that_is_killed_at_any_step_can_be_run_again(store, other, monkeypatch):
    add_schedule(store, "shop")
    store.redis.rpush(keys.START_URLS, *urls(30))
    backup.write(store, FILE)
    transaction, expected = other.redis.transaction, contents(store)

    def dying(*arguments):
        if not next(steps_left):
            raise KeyboardInterrupt
        return transaction(*arguments)

    for steps in count():
        other.redis.unlink(*(contents(other).keys() - {keys.FORMAT}), keys.RESTORING)
        steps_left = count(steps, -1)
        monkeypatch.setattr(other.redis, "transaction", dying)
        try:
            restored(other)
            break
        except KeyboardInterrupt:
            restored(other)
        assert contents(other) == expected
    assert steps > 8


def test_a_file_that_is_not_a_whole_backup_changes_nothing(store, other):
    add_schedule(store, "shop")
    backup.write(store, FILE)
    whole, before = Path(FILE).read_bytes(), contents(other)
    with zipfile.ZipFile(FILE) as archive:
        listed = json.loads(archive.read("linkcheck-backup.json"))
    with zipfile.ZipFile("newer", "w") as archive:
        archive.writestr("linkcheck-backup.json", json.dumps(listed | {"format": FORMAT_VERSION + 1, "units": 0}))
    for content, problem in (
        (whole[:70] + bytes([whole[70] ^ 1]) + whole[71:], "damaged"),  # in what would be restored last
        (Path("newer").read_bytes(), "upgrade linkcheck"),
        (whole[:-30], "cut short"),
        (b"", "not a linkcheck backup"),
        (xlsx(Sheet=[["Link"]]), "not a linkcheck backup"),
    ):
        Path(FILE).write_bytes(content)
        with pytest.raises(UsageError, match=problem):
            restored(other)
    assert contents(other) == before
    with pytest.raises(UsageError, match="exists and is not a backup"):
        backup.write(store, FILE)


def drain(frontier):
    def is_done():
        for lease in frontier.exchange("last", 9).leases:
            frontier.finish("last", lease)
        return frontier.job.state() == "done"

    until(is_done)
    return sorted(url for url, _ in results.verdicts(frontier.job))


def test_a_job_is_held_while_it_is_copied_and_copied_again_if_the_hold_lapses(store, other, monkeypatch):
    frontier = Frontier(store, urls(40))
    jobs.create(store, "half-loaded", JobSpec())
    first, second, *_ = frontier.exchange("busy", 6).leases
    frontier.finish("busy", first)
    read, leased = backup_pieces.read, []

    def read_while_a_worker_tries(store, names):
        for piece in read(store, names):
            if ":queue:" in piece.key:
                assert not frontier.finish("busy", second)
                assert not frontier.exchange("busy", 6).leases
                if not leased:
                    store.redis.delete(keys.lock(f"backup:{frontier.job.uid}"))
                    leased.extend(until(lambda: frontier.exchange("busy", 6).leases))
                    yield piece
                    return
            yield piece

    monkeypatch.setattr(backup_pieces, "read", read_while_a_worker_tries)
    assert backup.write(store, FILE)[1] == ["half-loaded"]
    assert leased and drain(frontier) == sorted(urls(40))
    assert restored(other) == ["job"]
    frontier.store, frontier.job = other, jobs.find(other, "job")
    assert frontier.job.status().finished == 1
    assert drain(frontier) == sorted(urls(40))


def test_a_job_that_is_compacted_meanwhile_is_whole(store, other, monkeypatch):
    job, listed = finished_job(store)
    read = backup_pieces.read

    def read_and_compact(store, names):
        for piece in read(store, names):
            yield piece
            if piece.key.endswith(":rows"):
                compaction.compact(job)

    monkeypatch.setattr(backup_pieces, "read", read_and_compact)
    backup.write(store, FILE)
    restored(other)
    assert all_that_is_read(jobs.find(other, "job"), listed) == all_that_is_read(job, listed)


def test_a_crawl_that_is_set_back_under_its_worker_finds_every_page_again(client, fleet, site, run):
    pages = {
        f"/{n}": Answer(html(f"<p>{n}</p>{links(f'/{2 * n}', f'/{2 * n + 1}')}"), delay=0.03) for n in range(1, 32)
    }
    host = site(pages | {"/": Answer(html(links("/1")))})
    client.add_schedule("set-back", sites=host.url(), cron="0 3 1 7 *", host_concurrency=2)
    job, store = client.run_schedule("set-back"), Store(fleet.url)
    until(lambda: "/4" in host.paths)
    backup.write(store, FILE, "set-back")
    assert client.wait(job).total == 64
    done = run("restore", FILE, "--replace", "--redis", fleet.url)
    assert "Restored 1 job and 1 schedule" in done.stdout
    status = client.wait(job)
    client.remove_schedule("set-back")
    assert (status.total, status.counts["ok"], status.counts["broken"]) == (64, 32, 32)


@pytest.mark.slow
def test_secrets_work_in_a_shared_redis_and_are_sealed_again_under_another_key(site, own_redis, run, monkeypatch):
    host = site(missing=guarded(Answer()))
    listed = [host.url(path).replace("//", "//me:s3cret@") for path in ("/a", "/a#top", "/b")]
    many = [f"ftp://me:s3cret@a.test/{number}" for number in range(1100)]
    Path("links.xlsx").write_bytes(xlsx(Sheet=[["Link"], *([url] for url in listed)]))
    with Client(workers=0, **QUICK) as client:
        client.submit([*many, many[0]], job="compacted")
        client.add_schedule("weekly", files="links.xlsx", cron="0 3 * * 1", cookie="id=s3cret")
        assert not run("submit", "links.xlsx", "--keep-workbook", "--job", "kept", "--cookie", "id=s3cret").returncode
        with opened() as store:
            assert compaction.compact_finished(store) == 1
            frontier = Frontier(store, ["http://a.test/"], "crawl")
            (lease,) = frontier.exchange("node", 1, job=frontier.job.uid).leases
            suspect = NewUrl(listed[0], queue="http://a.test", view="a", is_suspect=True)
            page = {"url": "http://a.test/", "steps": 1}
            frontier.exchange("node", settlements=[Settlement(lease.token, True, links=[suspect], page=page)])
            frontier.job.cancel()
            assert store.redis.exists(keys.job(frontier.job.uid, "cut"))
        assert "0600" in run("backup", FILE).stdout
        whole = Path(FILE).read_bytes()
        monkeypatch.setenv(VARIABLE, "the key of another machine")
        with opened() as store, pytest.raises(RunError, match="another key"):
            backup.write(store, FILE)
    assert (Path(FILE).read_bytes(), Path(FILE).stat().st_mode & 0o777) == (whole, 0o600)
    assert not list(Path().glob(".linkcheck-*"))

    assert not run("restore", FILE, "--redis", own_redis.url).returncode
    assert "~sealed." not in str(contents(Store(own_redis.url)))
    backup.write(Store(own_redis.url), FILE)
    files_with(b"")  # waits for the server to stop
    Path("data").rename("old")
    with opened() as store:
        restored(store)
        assert jobs.find(store, "compacted").field("is_packed")
    assert files_with(b"s3cret") == []
    for url in (own_redis.url, None):
        with Client(url, workers=1) as client:
            assert [(row.url, row.verdict) for row in client.rows("compacted")] == [
                (url, "skipped") for url in (*many, many[0])
            ]
            for job in ("kept", client.run_schedule("weekly")):
                client.wait(job)
                assert [(row.url, row.verdict) for row in client.rows(job)] == [(url, "ok") for url in listed]
            assert not run("report", "kept", "--keep-workbook", "-o", "kept.xlsx", "--redis", url or "").returncode
