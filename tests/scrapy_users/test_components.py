"""A user's components add to linkcheck's, and none of them can cost a link its result."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import httpx
import pytest

from linkcheck import Client
from linkcheck.config import scrapy_settings
from linkcheck.store import mailboxes
from linkcheck.store.connection import Store
from tests import reference
from tests.support.processes import PATIENCE, free_port, is_listening, until
from tests.support.proxies import EXIT, PASSWORD
from tests.support.sites import Answer, html, links, redirect

PARTS = "tests.scrapy_users.parts"


def scrapy(*words, project="linkcheck.crawl.settings", **given):
    named = [f"-s{name}={value if isinstance(value, str) else json.dumps(value)}" for name, value in given.items()]
    environment = os.environ | {"SCRAPY_SETTINGS_MODULE": project}
    command = [sys.executable, "-m", "scrapy", *words, *named]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stderr


def seen():
    return Path("seen.txt").read_text().splitlines()


def feed(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


@pytest.mark.parametrize("priority", [1, 999])
def test_components_at_any_priority(site, proxy, own_redis, priority):
    expected = {
        **dict.fromkeys(
            ["plain", "dropped", "raising", "selected", "made", "replaced", "fresh", "proxied", "mended"], "ok"
        ),
        **dict.fromkeys(["panic", "hanging", "refused"], "internal_error"),
        "gone": "not_found",
        "made-404": "not_found",
        "made-gone": "soft_404",
        "ignored": "excluded",
    }
    routes = {f"/{path}": Answer(headers={"X-Theirs": "2"}) for path in ("plain", "dropped", "raising", "selected")}
    host = site(
        routes | {"/other": Answer(), "/proxied": Answer(), "/refused": Answer(), "/mended": Answer(status=503)}
    )
    Path("urls.txt").write_text("\n".join(host.url(f"/{path}") for path in expected))
    log = scrapy(
        *("crawl", "linkcheck", "-a", "urls=urls.txt", "-a", "_job=from-scrapyd", "-a", "host_rate=0", "-O", "out.csv"),
        ITEM_PIPELINES={f"{PARTS}.Pipeline": priority, "scrapy_redis.pipelines.RedisPipeline": 1000},
        DOWNLOADER_MIDDLEWARES={f"{PARTS}.Downloading": priority},
        SPIDER_MIDDLEWARES={f"{PARTS}.Spidering": priority},
        EXTENSIONS={"scrapy.extensions.logstats.LogStats": 0},
        MY_PROXY=f"http://user:{quote(PASSWORD, safe='')}@127.0.0.1:{proxy().port}",
        REDIS_URL=f"redis://127.0.0.1:{own_redis.port}",
        REDIS_PARAMS={"password": own_redis.password},
        DOWNLOAD_MAXSIZE="0",
    )
    with Client(own_redis.url) as client:
        assert {result.url.rpartition("/")[2]: result.reason for result in client.results("from-scrapyd")} == expected
    assert [line for line in seen() if line != "A walk by the river 2"] == [
        *(f"item {path}" for path in expected),
        "closed",
    ]
    assert len(seen()) == len(expected) + 2
    assert all(request.headers["x-mine"] == "1" for request in host.requests)
    assert not {"/made", "/replaced", "/ignored"} & set(host.paths)
    assert [request.path for request in host.requests if request.client == EXIT] == ["/proxied"]
    rows = list(csv.DictReader(Path("out.csv").read_text().splitlines()))
    assert len(rows) == own_redis.client.llen("linkcheck:items") == len(expected) - 2
    assert f"'item_scraped_count': {len(rows)}" in log and "'linkcheck/verdict/ok': 9" in log
    assert PASSWORD not in log and own_redis.password not in log


def test_a_subclass_takes_arguments_and_adds_items_and_links(site):
    host = site({"/": html(links("/gone"))})
    words = ("crawl", "following", "-a", f"start_urls={host.url()}", "-a", "greeting=hello", "-O", "out.jsonl")
    scrapy(*words, SPIDER_MODULES=PARTS)
    rows = feed("out.jsonl")
    assert [row["reason"] for row in rows if "reason" in row] == ["ok", "not_found"]
    assert {"url": "greeting/hello"} in rows


def test_the_commands_honour_a_settings_module(site, run):
    host = site({"/": html(links("/gone"))})
    Path("mine.py").write_text(
        f"ITEM_PIPELINES = {{'{PARTS}.Pipeline': 1}}\nUSER_AGENT = 'Mine/2'\nFEEDS = {{'out.csv': {{'format': 'csv'}}}}"
    )
    assert run("audit", host.url(), env={"SCRAPY_SETTINGS_MODULE": "mine"}).returncode == 1
    assert (seen(), host.requests[0].headers["user-agent"]) == (["item ", "item gone", "closed"], "Mine/2")
    *_, gone = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert json.loads(gone["referrers"])[0]["url"] == host.url()
    assert "can't import the Scrapy settings 'absent'" in run("jobs", env={"SCRAPY_SETTINGS_MODULE": "absent"}).stderr


def test_a_worker_hands_on_the_results_of_start_urls_and_may_close_when_idle(site, own_redis):
    host = site({"/0": Answer()})
    own_redis.client.zadd("mine:linkcheck", {host.url("/0"): 1, json.dumps({"url": host.url("/1")}): 2, "junk": 0})
    given = {
        "REDIS_START_URLS_KEY": "mine:%(name)s",
        "REDIS_START_URLS_AS_ZSET": "1",
        "MAX_IDLE_TIME_BEFORE_CLOSE": "3",
    }
    scrapy("crawl", "linkcheck", "-O", "out.jsonl", REDIS_URL=own_redis.url, **given)
    assert sorted(row["reason"] for row in feed("out.jsonl")) == ["invalid_url", "not_found", "ok"]


def test_start_urls_come_from_a_list_a_set_or_a_sorted_set(store):
    store.redis.rpush("list", "a", "b")
    store.redis.sadd("set", "a", "b")
    store.redis.zadd("sorted", {"a": 2, "b": 1})
    taken = [mailboxes.take_start_urls(store, key) for key in ("list", "set", "sorted")]
    assert [taken[0], sorted(taken[1]), taken[2]] == [[b"a", b"b"]] * 3


def test_scrapy_redis_connection_settings_are_merged(own_redis):
    given = {"REDIS_URL": f"redis://127.0.0.1:{own_redis.port}", "REDIS_PARAMS": {"password": own_redis.password}}
    Store(scrapy_settings.as_options(given | {"REDIS_DB": 3})["redis"]).check()
    assert list(own_redis.client.info("keyspace")) == ["db3"]


@pytest.fixture
def project(site):
    """The manual's own example."""
    host = site({"/": Answer()})
    for name, code in re.findall(
        r"^```python\n# (\S+)\n(.*?)^```", (reference.DOCS / "scrapy.md").read_text(), re.S | re.M
    ):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(code.replace("https://example.com/", host.url()))
    Path("scrapy.cfg").write_text("[settings]\ndefault = shop.settings\n")
    return host


def test_the_manuals_project(project):
    scrapy("crawl", "titles", project="shop.settings")
    assert "Job" in scrapy("crawl", "linkcheck", "-a", f"urls={project.url()}", project="shop.settings")
    assert sorted(row.get("title") or row["reason"] for row in feed("titles.jsonl")) == [
        "A walk by the river",
        "not_found",
    ]
    assert {(each.headers["x-preview"], each.headers["user-agent"]) for each in project.requests} == {
        ("1", "ShopBot/1.0")
    }


@pytest.mark.slow
def test_under_scrapyd(project, spawn):
    port = free_port()
    with open("shop/settings.py", "a") as file:
        file.write("SPIDER_MODULES += ['linkcheck.addon']")
    Path("scrapyd.conf").write_text(f"[scrapyd]\nhttp_port = {port}\npoll_interval = 0.1\nitems_dir = items\n")
    spawn(command=[sys.executable, "-m", "scrapyd"], stdout=subprocess.DEVNULL)
    until(lambda: is_listening(port))
    api = httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE)
    order = {"project": "default", "spider": "linkcheck", "urls": project.url("/missing")}
    job = api.post("/schedule.json", data=order).json()["jobid"]
    until(lambda: api.get("/listjobs.json").json()["finished"])
    assert [row["reason"] for row in feed(f"items/default/linkcheck/{job}.jl")] == ["not_found"]


def test_scrapys_own_middlewares_hide_no_redirect_or_error_and_listed_cookies_count(site):
    host = site({"/here": Answer(), "/old": redirect("/here")})
    Path("urls.txt").write_text(f"{host.url('/old')}\n{host.url('/gone')}")
    scrapy(
        *("crawl", "linkcheck", "-a", "urls=urls.txt", "-a", "host_rate=0", "-O", "out.jsonl"),
        DOWNLOADER_MIDDLEWARES={
            "scrapy.downloadermiddlewares.redirect.RedirectMiddleware": 600,
            f"{PARTS}.ListedCookies": 700,
        },
        SPIDER_MIDDLEWARES={"scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": 50},
    )
    assert [row["reason"] for row in feed("out.jsonl")] == ["redirected", "not_found"]
    assert {request.headers["cookie"] for request in host.requests} == {"a=1"}


def test_a_spider_whose_only_input_is_start_is_refused(own_redis):
    source = "from linkcheck import addon\nclass Own(addon.LinkCheckSpider):\n  async def start(self): yield {}"
    Path("own.py").write_text(source)
    command = [sys.executable, "-m", "scrapy", "runspider", "own.py", f"-sREDIS_URL={own_redis.url}"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 2 and "set start_urls" in done.stderr


def test_a_middlewares_cookies_count_as_being_signed_in(site):
    host = site({"/go": redirect("/orders/4/ship")}, missing=Answer())
    words = ("crawl", "linkcheck", "-a", f"urls={host.url('/go')}", "-O", "out.jsonl")
    scrapy(*words, DOWNLOADER_MIDDLEWARES={f"{PARTS}.ListedCookies": 700})
    assert ([row["reason"] for row in feed("out.jsonl")], host.paths) == (["action_link"], ["/go"])


def test_a_crawl_ends_though_a_pipeline_is_busy_as_it_closes(site):
    host = site({"/": Answer(), "/later": Answer(status=503, headers={"Retry-After": "200"})})
    Path("urls.txt").write_text(f"{host.url()}\n{host.url('/later')}")
    scrapy(
        "crawl", "linkcheck", "-a", "urls=urls.txt", "-O", "out.jsonl", ITEM_PIPELINES={f"{PARTS}.ClosingPipeline": 1}
    )
    assert feed("out.jsonl")[0]["verdict"] == "ok"
