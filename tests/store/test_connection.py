import pytest

from linkcheck import Client, RunError, UsageError
from linkcheck.store import addresses, keys
from linkcheck.store.connection import Store
from tests.support import needs
from tests.support.processes import RedisServer, free_port
from tests.support.sites import Answer


def test_newer_data_is_refused(own_redis):
    own_redis.client.set(keys.FORMAT, 99)
    with pytest.raises(RunError, match="format 99"):
        Client(own_redis.url).jobs()


def test_a_redis_that_would_evict_jobs_takes_none_and_can_still_be_read(own_redis):
    own_redis.client.config_set("maxmemory", "1gb")
    own_redis.client.config_set("maxmemory-policy", "volatile-lru")
    Client(own_redis.url).submit(["http://a.test/"], job="kept")
    own_redis.client.config_set("maxmemory-policy", "allkeys-lru")
    with pytest.raises(RunError, match="allkeys-lru would lose parts of jobs"):
        Client(own_redis.url).submit(["http://a.test/"])
    assert [job.id for job in Client(own_redis.url).jobs()] == ["kept"]


def test_a_user_who_is_denied_dangerous_commands_can_do_everything(own_redis, site):
    own_redis.client.execute_command("ACL", "SETUSER", "crawler", "on", ">pw", "~linkcheck:*", "+@all", "-@dangerous")
    with Client(f"redis://crawler:pw@127.0.0.1:{own_redis.port}") as client:
        assert client.check_urls([site({"/": Answer()}).url()], job="job")[0].verdict == "ok"
        client.delete("job")
        assert client.jobs() == []


def test_a_full_redis_stops_intake_and_keeps_no_half_job(own_redis):
    client = Client(own_redis.url, workers=0)
    earlier = client.submit(["http://a.test/"])
    own_redis.client.config_set("maxmemory", own_redis.client.info("memory")["used_memory"] + 2_000_000)
    with pytest.raises(RunError, match="is full"):
        client.submit(f"http://a.test/{number}" for number in range(100_000))
    assert [job.id for job in client.jobs()] == [earlier]


def test_a_wrong_password_is_named_and_not_shown(own_redis):
    with pytest.raises(RunError, match="refuses the password") as raised:
        Client(own_redis.url.replace(own_redis.password, "wr0ng")).jobs()
    assert "wr0ng" not in str(raised.value)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"host": "::1", "port": "7000", "db": 2}, {"host": "::1", "port": 7000, "db": 2}),
        ({"url": "redis://h", "password": "p@ss/ &#", "db": 3}, {"host": "h", "password": "p@ss/ &#", "db": 3}),
        ({"url": "redis://:own@h/1", "password": "other", "db": 3}, {"host": "h", "password": "own", "db": 1}),
        ({"unix_socket_path": "/run/a b.sock", "host": "h"}, {"path": "/run/a b.sock"}),
        ({"url": "redis://h", "decode_responses": True, "ssl_ca_certs": "x", "redis_cls": object}, {"host": "h"}),
        ({"host": "h", "ssl": True, "ssl_ca_certs": "ca.pem"}, {"host": "h", "port": 6379, "ssl_ca_certs": "ca.pem"}),
    ],
)
def test_the_clients_settings_fit_in_a_url(settings, expected):
    address = addresses.parse(addresses.url_of(settings))
    assert (address.settings, address.is_tls) == (expected, "ssl" in settings)


def test_settings_without_a_place_give_no_url():
    assert addresses.url_of({"socket_timeout": 30, "password": "p"}) is None


def test_a_sentinel_url():
    url = "rediss+sentinel://me:p%40ss@one,[::1]:5000/main/2?sentinel_password=other"
    assert addresses.parse(url) == addresses.Address(
        {"username": "me", "password": "p@ss", "db": 2},
        is_tls=True,
        service="main",
        sentinels=[("one", 26379), ("::1", 5000)],
        sentinel_login={"password": "other"},
    )
    assert addresses.public_name(url) == "rediss+sentinel://one,[::1]:5000/main/2"


@pytest.mark.parametrize("url", ["localhost", "redis://h:x", "redis+sentinel://h:1", "redis+sentinel://h,/main"])
def test_a_malformed_url_is_refused(url):
    with pytest.raises(UsageError, match="must look like"):
        Store(url)


def test_redis_over_tls(tmp_path, authority, site):
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem := tmp_path / "redis.pem")
    port, program = free_port(), needs.program("redis-server")  # the bundled server has no TLS
    settings = ("--tls-port", str(port), "--tls-cert-file", pem, "--tls-key-file", pem, "--tls-auth-clients", "no")
    try:
        server = RedisServer(tmp_path, *settings, program=program)
    except AssertionError:
        pytest.skip("needs a redis-server that is built with TLS: apt install redis-server")
    try:
        with Client(f"rediss://:{server.password}@127.0.0.1:{port}") as client:
            assert client.check_urls([site({"/": Answer()}).url()])[0].verdict == "ok"
        assert server.client.hlen(keys.NAMES) == 1
    finally:
        server.kill()
