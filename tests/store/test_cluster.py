"""A real Redis Cluster. It takes seconds to form, so the tests share one, and the last of them breaks it."""

import json
import signal
import subprocess
import sys
from contextlib import closing

import pytest
import redis

from linkcheck import Client, RunError, UsageError
from linkcheck.store import addresses, compaction, jobs, keys, mailboxes
from linkcheck.store.backups import backup, restore
from linkcheck.store.backups.backup_file import reading
from linkcheck.store.connection import Store
from tests.store.frontier import Frontier, urls
from tests.support.cluster import SLOT, Cluster, tell
from tests.support.processes import PATIENCE, free_port, until
from tests.support.sites import Answer, status

pytestmark = [pytest.mark.xdist_group("cluster"), pytest.mark.slow]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, request):
    made = Cluster(tmp_path_factory.mktemp("cluster"), request)
    for node in made.nodes:
        node.client.execute_command("ACL", "SETUSER", "crawler", "on", ">pw", "~linkcheck:*", "+@all", "-@dangerous")
    return made


def url_of(node):
    return f"redis://crawler:pw@127.0.0.1:{node.port}"


def test_a_job_goes_from_a_single_server_to_a_cluster_and_back(cluster, store):
    def carry(source, target):
        backup.write(source, "backup.zip")
        with reading("backup.zip") as file:
            restore.restore(target, file, replace=True)
        return jobs.find(target, "linkcheck:job")

    Frontier(store, urls(6), name="linkcheck:job")  # a value that looks like a key must stay as it is
    store.redis.sadd("linkcheck:start_urls", "single")
    with closing(Store(url_of(cluster.replica))) as clustered:
        clustered.check()
        job, frontier = carry(store, clustered), Frontier(clustered, [], name="empty")
        while leases := frontier.exchange("node", want=6).leases:
            assert all(frontier.finish("node", lease) for lease in leases)
        assert compaction.compact(job)
        assert cluster.owner.client.smembers("linkcheck:start_urls") == {b"single"}
        cluster.owner.client.sadd("linkcheck:start_urls", "cluster")
        assert carry(clustered, store).status().finished == 6
        assert store.redis.smembers("linkcheck:start_urls") == {b"single", b"cluster"}
        cluster.owner.client.delete("linkcheck:start_urls")
        job.delete()
        assert not [*clustered.scan_keys(keys.job(job.uid))]
    assert all(key.startswith(b"linkcheck:{46830}:") for key in cluster.owner.client.scan_iter())
    assert not store.redis.keys("*{*")


@pytest.mark.parametrize("key", ["linkcheck:start_urls", "shop:start_urls", "{shop}:urls", "odd}name"])
def test_start_urls_may_be_in_any_slot(cluster, key):
    with closing(Store(cluster.owner.url)) as store, redis.RedisCluster.from_url(cluster.owner.url) as theirs:
        theirs.rpush(key, "a", "b")
        for _ in range(2):  # as after a worker's death
            assert mailboxes.has_start_urls(store, key) and mailboxes.take_start_urls(store, key) == [b"a", b"b"]
        mailboxes.forget_start_urls(store, key)
        assert not mailboxes.has_start_urls(store, key)


def test_scrapy_crawl_and_the_pipeline_of_scrapy_redis(cluster, site, monkeypatch):
    monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "linkcheck.crawl.settings")
    url, pipelines = site({"/": Answer()}).url(), json.dumps({"scrapy_redis.pipelines.RedisPipeline": 1})
    words = ["crawl", "linkcheck", "-a", f"urls={url}"]
    words += ["-s", f"REDIS_URL={cluster.replica.url}/0", "-s", f"ITEM_PIPELINES={pipelines}"]
    subprocess.run([sys.executable, "-m", "scrapy", *words], check=True, timeout=PATIENCE)
    with redis.RedisCluster.from_url(cluster.owner.url) as theirs:
        assert [json.loads(item)["url"] for item in theirs.lrange("linkcheck:items", 0, -1)] == [url]


def test_the_eviction_policy_is_that_of_the_node_with_our_keys(cluster, request):
    request.addfinalizer(lambda: cluster.owner.client.config_set("maxmemory", 0))
    cluster.owner.client.config_set("maxmemory", "1gb")
    cluster.owner.client.config_set("maxmemory-policy", "allkeys-lru")
    with pytest.raises(RunError, match="allkeys-lru would lose"), Client(cluster.others[0].url) as client:
        client.submit(["http://a.test/"])


def test_nodes_are_learned_by_a_user_who_may_not_list_them(cluster):
    for node in cluster.nodes:
        node.client.execute_command("ACL", "SETUSER", "blind", "on", ">pw", "~linkcheck:*", "+@all", "-cluster")
    with closing(Store(url_of(cluster.owner).replace("crawler", "blind"))) as store:
        store.check()
        assert {port for _, port in addresses.parse(store.url).cluster_nodes} == {n.port for n in cluster.nodes[:3]}


def test_mistakes_are_named(cluster):
    seed = cluster.others[0]
    with pytest.raises(UsageError, match="only database 0"):
        Store(f"{seed.url}/1").check()
    with pytest.raises(RunError, match="refuses the password"):
        Store(seed.url.replace(":pw@", ":wrong@")).check()
    with pytest.raises(RunError, match="refuses the password"):
        Store(f"redis://:wrong@127.0.0.1:{free_port()}?cluster_nodes=127.0.0.1:{seed.port}").check()
    seed.client.execute_command("ACL", "SETUSER", "local", "on", ">pw", "~*", "+@all")
    with pytest.raises(RunError, match=rf"names 127.0.0.1:{cluster.owner.port} as the primary, which fails: .*passw"):
        Store(url_of(seed).replace("crawler", "local")).check()
    with pytest.raises(RunError, match="no node of its cluster serves"):
        Store(f"redis://127.0.0.1:{free_port()}?cluster_nodes=127.0.0.1:{free_port()}").check()


def test_a_job_outlasts_a_frozen_primary_and_a_move_of_its_slot(cluster, site, spawn):
    hosts = [site({"/0": status(404)}, missing=Answer()) for _ in range(3)]
    listed = [url for host in hosts for url in host.urls(10)]
    heir, target = cluster.replica, cluster.others[0]

    def count_refusals():
        return heir.client.info("errorstats").get("errorstat_ASK", {"count": 0})["count"]

    def halfway():
        with pytest.raises(redis.exceptions.AskError):
            heir.client.eval("return 1", 1, keys.CLUSTER_PREFIX)
        until(lambda: count_refusals() > 2)  # the worker's

    with Client(f"{url_of(cluster.owner)}?socket_timeout=1", workers=0, host_rate=10) as client:
        job = client.submit(listed)
        written = cluster.owner.client.info("replication")["master_repl_offset"]
        until(lambda: heir.client.info("replication")["slave_repl_offset"] >= written)
        first = Store(f"{url_of(cluster.owner)}?socket_timeout=1")
        uid = jobs.find(first, job).uid
        cluster.fail_over_after(500)
        cluster.owner.process.send_signal(signal.SIGSTOP)
        spawn("worker", "--redis", first.url)  # as a worker's child starts: the node that its URL names is gone
        until(lambda: heir.client.keys(f"*:{uid}:log"))
        cluster.fail_over_after(60_000, cluster.nodes[1:])

        reader, idle = Store(url_of(heir)), Store(url_of(heir))
        idle.check()
        with pytest.raises(redis.ConnectionError, match="moved the data"), reader.on_one_server():
            cluster.move_slot(heir, target, halfway)
        idle.now()
        assert idle.route.primary == ("127.0.0.1", target.port)  # whose clock it has read

        assert client.wait(job).finished == len(listed)
        found = [(result.url, result.reason) for result in client.results(job)]
        assert found == [(url, "not_found" if url.endswith("/0") else "ok") for url in listed]
        assert tell(heir, "COUNTKEYSINSLOT", SLOT) == 0
