import hashlib
import hmac
import json
import re
import signal
import subprocess
import sys
import time
from datetime import datetime
from itertools import pairwise

import pytest
import yaml

from linkcheck import Client, JobExistsError
from linkcheck.monitoring.schedules import firing
from linkcheck.store import jobs, keys
from tests.conftest import QUICK, ROOT
from tests.support.processes import PATIENCE, RedisServer, end, free_port, is_listening, until
from tests.support.sites import Answer, in_turn, status


def start_workers(spawn, server, count):
    client, workers = (
        Client(server.url, workers=0, **QUICK),
        [spawn("worker", "--redis", server.url) for _ in range(count)],
    )
    until(lambda: len(client.nodes()) == count)
    return client, workers


@pytest.mark.slow
def test_a_job_survives_a_killed_worker_a_frozen_one_and_a_redis_restart(site, spawn, own_redis):
    hosts = [site({"/0": status(404)}, missing=Answer(delay=0.3)) for _ in range(40)]
    listed = [url for host in hosts for url in host.urls(15)]
    client, (killed, frozen, _) = start_workers(spawn, own_redis, 3)
    command = spawn(
        "check", *listed, "--redis", own_redis.url, "--workers", 0, "--job", "j", "--host-rate", 2, "-o", "out.jsonl"
    )
    until(lambda: sum(len(host.requests) for host in hosts) > 60)
    end(killed)
    frozen.send_signal(signal.SIGSTOP)
    own_redis.kill()
    own_redis.start()
    until(lambda: len(client.nodes()) == 1)
    frozen.send_signal(signal.SIGCONT)
    assert command.wait(PATIENCE) == 1
    with open("out.jsonl") as report:
        rows = [json.loads(line) for line in report]
    assert [(row["url"], row["reason"]) for row in rows] == [
        (url, "not_found" if url.endswith("/0") else "ok") for url in listed
    ]
    assert client.status("j").finished == len(listed)
    until(lambda: len(client.nodes()) == 2)


def test_sigterm_drains(site, spawn, own_redis):
    host = site(missing=Answer(delay=1))
    client, (worker,) = start_workers(spawn, own_redis, 1)
    job = client.submit(host.urls(50), soft_404=False)  # so that no page waits for a probe
    until(lambda: host.open)
    worker.terminate()
    assert worker.wait(PATIENCE) == 0
    assert (client.status(job).finished, client.nodes()) == (len(host.requests), [])
    assert 0 < len(host.requests) < 50


def test_scrapy_crawl_is_a_worker_that_takes_start_urls(site, spawn, own_redis):
    host, client = site({"/0": Answer()}), Client(own_redis.url, workers=0)
    own_redis.client.lpush(keys.START_URLS, host.url("/0"), b"\xff junk", json.dumps({"url": host.url("/1")}))
    words = (
        "-s",
        "REDIS_HOST=127.0.0.1",
        "-s",
        f"REDIS_PORT={own_redis.port}",
        "-s",
        f"REDIS_PARAMS={json.dumps({'password': own_redis.password})}",
    )
    worker = spawn(
        *words, command=[sys.executable, "-m", "scrapy", "crawl", "linkcheck"], cwd=ROOT, stderr=subprocess.PIPE
    )
    (job,) = until(lambda: [each for each in client.jobs() if each.is_over])
    assert sorted(result.reason for result in client.results(job.id)) == ["invalid_url", "not_found", "ok"]
    worker.terminate()
    assert own_redis.password not in worker.communicate(timeout=PATIENCE)[1]


@pytest.mark.slow
def test_three_workers_start_one_job_for_each_due_time(site, spawn, own_redis):
    host = site(missing=Answer())
    client, _ = start_workers(spawn, own_redis, 3)
    client.add_schedule("often", [host.url()], cron="*/2 * * * * *")
    until(lambda: len(host.requests) >= 4)
    client.remove_schedule("often")
    runs = [
        client.wait(job.id)
        for job in reversed(until(lambda: all(job.is_over for job in client.jobs()) and client.jobs()))
    ]
    due = [datetime.strptime(run.id, "often-%Y%m%d-%H%M%S") for run in runs]
    assert all(time.second % 2 == 0 for time in due) and len(set(due)) == len(host.requests)
    assert all(later.baseline == earlier.id for earlier, later in pairwise(runs))


def test_downtime_is_caught_up_once_and_runs_do_not_overlap(store):
    Client(store.url).add_schedule("daily", ["http://a.test/"], cron="0 3 1 1 *", timezone="Europe/Berlin")
    for days_late in (900, 400):
        store.redis.zadd(keys.SCHEDULES_DUE, {"daily": time.time() - days_late * 86_400})
        firing.fire_due(store)
        firing.fire_due(store)
        assert len(jobs.newest(store)) == 1
        assert store.redis.zscore(keys.SCHEDULES_DUE, "daily") > time.time()
    with pytest.raises(JobExistsError, match="has not finished"):
        firing.run_now(store, "daily")


def test_the_schedule_commands(site, run):
    assert (
        run(
            "schedule",
            "add",
            "weekly",
            "--site",
            site({"/": Answer()}).url(),
            "--cron",
            "0 3 * * 1",
            "--timezone",
            "Asia/Tokyo",
        ).returncode
        == 0
    )
    assert run("schedule", "run", "weekly").returncode == 0
    (listed,) = json.loads(run("schedule", "list", "--json").stdout)
    assert (listed["next_run_at"][-9:], listed["runs"][0]["counts"]["ok"]) == ("18:00:00Z", 1)
    assert (run("schedule", "remove", "weekly").returncode, run("schedule", "remove", "weekly").returncode) == (0, 2)


@pytest.mark.parametrize("sender", ["command", "worker"])
def test_the_webhook_is_signed_and_tried_again(site, client, sender):
    receiver, listed = site(missing=in_turn(status(500), status(204))), [site().url()]
    hook = {"webhook": f"http://{receiver.address}:{receiver.port}/s3cret", "webhook_secret": "key"}
    # Where a command and a standing worker share a Redis, either may send it. So each case has only one of them.
    if sender == "command":
        with Client(**QUICK) as alone:
            ended = alone.status(alone.check_urls(listed, **hook).job)
    else:
        job = client.submit(listed, **hook)
        until(lambda: "The webhook was delivered on try 2." in client.status(job).notices)
        ended = client.status(job)
    assert len(receiver.requests) == 2 and "s3cret" not in repr(ended)
    call = receiver.requests[1]
    signed = call.headers["x-linkcheck-timestamp"].encode() + b"." + call.body
    assert call.headers["x-linkcheck-signature"] == "sha256=" + hmac.new(b"key", signed, hashlib.sha256).hexdigest()
    assert (json.loads(call.body)["job"]["id"], json.loads(call.body)["changes"]["newly_broken"]) == (ended.id, 1)


def test_a_slack_message_can_not_be_made_to_mention_anyone(site, client):
    receiver = site(missing=status(200))
    client.check_urls(
        ["<!channel> hello"], webhook=f"http://{receiver.address}:{receiver.port}/", webhook_format="slack"
    )
    (call,) = until(lambda: receiver.requests)
    assert "&lt;!channel&gt; hello (invalid_url)" in json.loads(call.body)["text"]


@pytest.mark.slow
def test_the_compose_files_commands_work_as_plain_processes(site, spawn, tmp_path, monkeypatch):
    services = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
    assert "ports" not in services["redis"]
    server = RedisServer(tmp_path, str(ROOT / "docker/redis.conf"))
    try:
        assert server.client.config_get("maxmemory-policy", "appendonly") == {
            "maxmemory-policy": "noeviction",
            "appendonly": "yes",
        }
        values, port = {"REDIS_PASSWORD": server.password, "LINKCHECK_API_KEY": "a-long-key"}, free_port()
        for service in (services["worker"], services["web"]):
            for name, value in service["environment"].items():
                filled = re.sub(r"\$\{(\w+)[^}]*\}", lambda match: values.get(match[1], ""), value)
                monkeypatch.setenv(
                    name,
                    filled.replace("redis:6379", f"127.0.0.1:{server.port}").replace(
                        "/etc/linkcheck", str(ROOT / "settings")
                    ),
                )
            spawn(*({"0.0.0.0": "127.0.0.1", "8080": port}.get(word, word) for word in service["command"]))
        remote = Client(base_url=f"http://127.0.0.1:{port}", api_key="a-long-key")
        until(lambda: is_listening(port))
        assert remote.check_urls([site().url()])[0].reason == "private_address"
    finally:
        server.kill()
