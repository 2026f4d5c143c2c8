"""A real replica takes over under a running job."""

import contextlib
import select
import signal
import socket
import subprocess

import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from linkcheck import Client, RunError
from linkcheck.store import keys
from tests.support.processes import RedisServer, end, free_port, is_listening, server_program, until
from tests.support.sites import Answer, Server, status


class Endpoint(Server):
    """An address that leads to the primary, as a hosted service's name does. Open connections stay where they are."""

    def __init__(self, primary):
        self.primary = primary
        super().__init__("127.0.0.1")

    def serve(self, connection, client):
        with socket.create_connection(("127.0.0.1", self.primary.port)) as onward:
            other = {connection: onward, onward: connection}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)


@pytest.fixture
def pair(tmp_path, request):
    servers = []
    for name in ("primary", "replica"):
        (tmp_path / name).mkdir()
        settings = ("--masterauth", "pw", "--repl-diskless-sync-delay", "0")
        servers.append(RedisServer(tmp_path / name, *settings, password="pw"))
        request.addfinalizer(servers[-1].kill)
    primary, replica = servers
    replica.client.replicaof("127.0.0.1", primary.port)
    until(lambda: replica.client.info("replication")["master_link_status"] == "up")
    return primary, replica


@pytest.fixture
def sentinel(pair, tmp_path, request):
    port, settings = free_port(), tmp_path / "sentinel.conf"
    settings.write_text(
        f"port {port}\nbind 127.0.0.1\nrequirepass watch\nsentinel monitor main 127.0.0.1 {pair[0].port} 1\n"
        "sentinel auth-pass main pw\nsentinel down-after-milliseconds main 1500\nsentinel failover-timeout main 5000\n"
    )
    process = subprocess.Popen([server_program(), settings, "--sentinel"], stdout=subprocess.DEVNULL)
    request.addfinalizer(lambda: end(process))
    until(lambda: is_listening(port))
    client = redis.Redis(port=port, password="watch", protocol=2)
    until(lambda: any(each["master-link-status"] == "ok" for each in client.sentinel_slaves("main")))
    return f"redis+sentinel://:pw@127.0.0.1:{free_port()},127.0.0.1:{port}/main?sentinel_password=watch"


def survives(fail_over, url, replica, site, spawn):
    hosts = [site({"/0": status(404)}, missing=Answer(delay=0.1)) for _ in range(5)]
    listed = [url for host in hosts for url in host.urls(12)]
    spawn("worker", "--redis", url)
    with Client(url, workers=0, host_rate=5) as client:
        job = client.submit(listed)
        until(lambda: client.status(job).finished >= 5 and replica.client.hexists(keys.NAMES, job))
        fail_over()
        until(lambda: replica.client.info("replication")["role"] == "master")
        with Client(replica.url, workers=0) as direct:
            assert direct.wait(job).finished == len(listed)
            found = [(result.url, result.reason) for result in direct.results(job)]
        assert found == [(url, "not_found" if url.endswith("/0") else "ok") for url in listed]
        return client.submit(listed[:1])  # a client that wrote to the old primary writes to the new one


def test_workers_leave_a_demoted_primary(pair, site, spawn, request):
    primary, replica = pair
    endpoint = Endpoint(primary)
    request.addfinalizer(endpoint.stop)

    def fail_over():
        replica.client.replicaof("NO", "ONE")
        # From here the old primary takes writes that are lost.
        written = primary.client.info("replication")["master_repl_offset"]
        until(lambda: primary.client.info("replication")["master_repl_offset"] > written + 5000)
        endpoint.primary = replica
        primary.client.replicaof("127.0.0.1", replica.port)

    later = survives(fail_over, f"redis://:pw@127.0.0.1:{endpoint.port}", replica, site, spawn)
    assert replica.client.hexists(keys.NAMES, later)


@pytest.mark.slow
def test_workers_follow_sentinel_away_from_a_primary_that_hangs(pair, sentinel, site, spawn):
    primary, replica = pair
    replica.client.set_retry(Retry(NoBackoff(), 3))  # Sentinel closes every connection of the server that it promotes

    def count_results():
        return sum(map(replica.client.llen, replica.client.keys("*:log")))

    def fail_over():
        before = count_results()
        primary.process.send_signal(signal.SIGSTOP)
        until(lambda: count_results() > before + 20)

    assert replica.client.hexists(keys.NAMES, survives(fail_over, sentinel, replica, site, spawn))


def test_mistakes_are_named(pair, sentinel):
    mistakes = {
        pair[1].url: "is a read-only replica",
        sentinel.replace("/main", "/other"): "working primary of that name",
        sentinel.partition("?")[0]: "sentinel_password",
    }
    for url, said in mistakes.items():
        with pytest.raises(RunError, match=said), contextlib.closing(Client(url, workers=0)) as client:
            client.submit(["http://a.test/"])
