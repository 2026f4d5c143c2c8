import os
import socket
import subprocess
import sys

import pytest
import redis

from linkcheck import Client, RunError
from linkcheck.store import embedded, keys
from tests.support.processes import RedisServer, end, free_port, until
from tests.support.sites import Answer, hang


def is_serving(folder):
    server = embedded.EmbeddedServer(str(folder))
    server.release()
    with socket.socket(socket.AF_UNIX) as connection:
        return connection.connect_ex(server.url.removeprefix("unix://")) == 0


def test_the_embedded_server_keeps_its_data_and_stops_by_itself(site, run, tmp_path):
    assert run("check", site({"/": Answer()}).url(), "--job", "kept").returncode == 0
    until(lambda: not is_serving(tmp_path / "data"))
    assert "1 ok" in run("status", "kept").stdout


def test_two_commands_share_the_embedded_server(site, spawn, run):
    host = site(missing=Answer(delay=0.2))
    commands = [spawn("check", *host.urls(6), "--job", f"job{number}", "--host-concurrency", 1) for number in range(2)]
    assert [command.wait() for command in commands] == [0, 0]
    assert (host.most_open, run("jobs").stdout.count("done")) == (1, 2)


def test_nothing_outlives_a_command_that_is_killed(site, spawn, tmp_path):
    host = site(missing=hang)
    command = spawn("check", host.url(), "--timeout", 600)
    until(lambda: host.open)
    end(command)
    until(lambda: not host.open and not is_serving(tmp_path / "data"))
    assert len(host.requests) == 1


def test_without_a_server_on_the_path_the_bundled_one_is_used(site, run):
    assert (
        run("check", site({"/": Answer()}).url(), env={"PATH": os.path.dirname(sys.executable) + "-none"}).returncode
        == 0
    )


def test_newer_data_is_refused(own_redis):
    own_redis.client.set(keys.FORMAT, 99)
    with pytest.raises(RunError, match="format 99"):
        Client(own_redis.url).jobs()


def test_an_eviction_policy_that_loses_data_is_warned_of(own_redis, run):
    own_redis.client.config_set("maxmemory", "1gb", "maxmemory-policy", "allkeys-lru")
    assert "allkeys-lru loses data" in run("jobs", "--redis", own_redis.url).stderr


def test_a_full_redis_stops_intake_and_keeps_no_half_job(own_redis):
    client = Client(own_redis.url, workers=0)
    earlier = client.submit(["http://a.test/"])
    own_redis.client.config_set("maxmemory", own_redis.client.info("memory")["used_memory"] + 2_000_000)
    with pytest.raises(RunError, match="is full"):
        client.submit(f"http://a.test/{number}" for number in range(100_000))
    assert [job.id for job in client.jobs()] == [earlier]


def test_a_wrong_password_is_named_and_not_shown(own_redis, run):
    done = run("jobs", "--redis", own_redis.url.replace(own_redis.password, "wr0ng"))
    assert (done.returncode, "password" in done.stderr, "wr0ng" in done.stderr) == (3, True, False)


def test_redis_over_tls(tmp_path, authority, site):
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "redis.pem")
    if subprocess.run([embedded.server_program(), "--tls-port", "x"], capture_output=True, text=True).stderr.count(
        "Bad directive"
    ):
        pytest.skip("this Redis is built without TLS")
    port = free_port()
    server = RedisServer(
        tmp_path, "--tls-port", str(port), "--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no"
    )
    try:
        with Client(f"rediss://:{server.password}@127.0.0.1:{port}") as client:
            assert client.check_urls([site({"/": Answer()}).url()])[0].verdict == "ok"
        assert redis.Redis.from_url(server.url, protocol=2).hlen(keys.NAMES) == 1
    finally:
        server.kill()
