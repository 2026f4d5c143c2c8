"""What a release has stored opens whole in every later one. A sample, once committed, is never changed."""

import base64
import json
from pathlib import Path

import pytest

from linkcheck import Client
from linkcheck.store.connection import FORMAT_VERSION
from tests.conftest import QUICK
from tests.support.sites import Answer, html, links, redirect

SAMPLES = Path(__file__).with_name("formats")
FINISHED = ("first", "second", "audit")


def encoded(value):
    try:
        return value.decode()
    except UnicodeDecodeError:
        return {"base64": base64.b64encode(value).decode()}


def as_commands(redis):
    """Plain commands, since one server's dump need not load in another."""
    for key in sorted(redis.keys()):
        kind = redis.type(key).decode()
        words = {
            "string": lambda key: [b"SET", redis.get(key)],
            "list": lambda key: [b"RPUSH", *redis.lrange(key, 0, -1)],
            "set": lambda key: [b"SADD", *redis.smembers(key)],
            "hash": lambda key: [b"HSET", *(part for pair in redis.hgetall(key).items() for part in pair)],
            "zset": lambda key: [
                b"ZADD",
                *(part for name, score in redis.zrange(key, 0, -1, withscores=True) for part in (b"%r" % score, name)),
            ],
        }[kind](key)
        yield [*map(encoded, [words[0], key, *words[1:]])]


def what_users_see(client):
    client.report("second", "second.csv")
    return {
        "rows": {job: [each.to_dict() for each in client.results(job, all_referrers=True)] for job in FINISHED},
        "changes": client.diff(None, "second").counts,
        "table": [line.split(",")[:3] for line in Path("second.csv").read_text().splitlines()],
        "schedules": [[each.name, each.cron, each.timezone] for each in client.schedules()],
    }


def holds(new, old):
    """Later releases may add fields."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


def test_the_current_format_has_a_sample(own_redis, site):
    path = SAMPLES / f"{FORMAT_VERSION}.json"
    if path.exists():
        assert ["SET", "linkcheck:format", str(FORMAT_VERSION)] in json.loads(path.read_text())["commands"]
        return
    routes = {"/": Answer(html(links("/old", "/new#nowhere", "/missing"))), "/old": redirect("/new", 301)}
    made = site(routes | {"/new": Answer(), "/doomed": Answer()})
    rows = "".join(f"Zoë,{made.url(each)}\n" for each in ("/old", "/missing", "/doomed", "/old"))
    Path("links.csv").write_text(f"Owner,Link\n{rows}")
    with Client(own_redis.url, retention=0, hosts={"a.test": {"rate": 1, "headers": {"A": "b"}}}, **QUICK) as client:
        client.check_files("links.csv", job="first")
        del made.routes["/doomed"]
        client.check_files("links.csv", job="second")
        client.audit(made.url(), job="audit")
        client.submit([f"http://gone{n}.test/" for n in range(3)], job="unfinished", workers=0)
        client.add_schedule("weekly", ["http://gone.test/"], cron="0 3 * * 1", timezone="Europe/Berlin")
        sample = {"expected": what_users_see(client), "commands": list(as_commands(own_redis.client))}
    path.write_text(json.dumps(sample).replace('], ["', '],\n["') + "\n")
    pytest.fail(f"{path.name} has been written; commit it")


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_stored_data_opens_whole_and_its_work_goes_on(version, own_redis):
    sample = json.loads((SAMPLES / f"{version}.json").read_text())
    for words in sample["commands"]:
        own_redis.client.execute_command(*(w if isinstance(w, str) else base64.b64decode(w["base64"]) for w in words))
    with Client(own_redis.url) as client:
        assert holds(what_users_see(client), sample["expected"])
        for job, size in (("unfinished", 3), (client.run_schedule("weekly"), 1)):
            client.wait(job)
            assert [result.reason for result in client.results(job)] == ["no_such_domain"] * size
