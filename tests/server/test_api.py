from pathlib import Path

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from linkcheck import Client
from linkcheck.core.options.declarations import Options
from linkcheck.jobs.intake import job_inputs, submitting
from linkcheck.monitoring.sending import webhooks
from linkcheck.server.guard import Access
from tests.support.processes import end, serve, until
from tests.support.sites import Answer, redirect


@pytest.fixture
def api(server):
    return httpx.Client(base_url=f"{server}/api/v1", headers={"Authorization": "Bearer the-api-key"}, timeout=60)


@pytest.fixture
def alone(request):
    def start(*words, **details):
        process, url = serve(*words, **details)
        request.addfinalizer(lambda: end(process))
        return process, url

    return start


def finished(api, job):
    return until(lambda: (status := api.get(f"/jobs/{job}").json())["state"] == "done" and status)


def test_results_by_cursor_with_filters(api, site):
    host = site({"/0": Answer()})
    job = finished(api, api.post("/jobs", json={"urls": host.urls(6)}).json()["id"])["id"]
    seen, page = [], {"cursor": 0, "done": False}
    while not page["done"]:
        page = api.get(
            f"/jobs/{job}/results", params={"cursor": page["cursor"], "limit": 2, "verdict": "broken"}
        ).json()
        seen += [row["url"] for row in page["results"]]
    assert sorted(seen) == host.urls(6)[1:]
    assert [
        row["url"] for row in api.get(f"/jobs/{job}/results", params={"search": f"{host.port}/3"}).json()["results"]
    ] == [host.url("/3")]


def test_an_idempotency_key_gives_one_job(api):
    first, again, other = (
        api.post("/jobs", json={"urls": [url]}, headers={"Idempotency-Key": "once"}) for url in "aab"
    )
    assert (first.status_code, first.json()["id"], other.status_code) == (202, again.json()["id"], 409)


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "urls"),
        ({"urls": []}, "urls"),
        ({"urls": [1]}, "urls.0"),
        ({"urls": ["x"], "name": "../a"}, "name"),
        ({"urls": ["x"], "settings": {"FEEDS": "/tmp/x"}}, "settings"),
        ({"sites": ["/etc"]}, "sites"),
        ({"sites": ["file:///etc/"]}, "sites"),
        ({"urls": ["x"], "options": {"timeout": "soon"}}, "timeout"),
        ({"urls": ["x"], "options": {"proxies": "/etc/passwd"}}, "proxies"),
        ({"urls": ["x"], "options": {"allow-private": True}}, "allow_private"),
        ({"urls": ["x"], "options": {"data_dir": "/tmp"}}, "data_dir"),
        ({"urls": ["x"], "options": {"DOWNLOADER": "os.system"}}, "DOWNLOADER"),
    ],
)
def test_a_bad_request_names_its_field(api, body, field):
    response = api.post("/jobs", json=body)
    assert (response.status_code, field in response.json()["detail"]) == (422, True)


def test_a_listed_file_name_is_only_a_bad_url(api, tmp_path):
    (tmp_path / "list.txt").write_text("http://a.test/")
    assert (
        finished(api, api.post("/jobs", json={"urls": [str(tmp_path / "list.txt")]}).json()["id"])["counts"]["broken"]
        == 1
    )


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Authorization": ""}, 401),
        ({"Authorization": "Bearer the-api-keY"}, 401),
        ({"Origin": "http://evil.test"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Host": "evil.test"}, 403),
        ({}, 200),
    ],
)
def test_the_key_origin_and_host_are_checked(api, server, headers, code):
    assert [api.get(path, headers=headers).status_code for path in ("/jobs", f"{server}/metrics")] == [code] * 2


def test_names_under_which_the_server_answers():
    assert Access("0.0.0.0", "the-api-key").allows_host("any.test")
    named = Access("0.0.0.0", "the-api-key", ["Links.test"])
    assert [named.allows_host(host) for host in ("links.test:80", "[::1]:80", "links.test.evil.test")] == [
        True,
        True,
        False,
    ]


def test_stored_secrets_are_never_returned(api, site):
    host = site()
    options = {
        "hosts": {host.name: {"basic_auth": "me:s3cret"}},
        "webhook": f"http://{host.address}:{host.port}/s3cret",
        "webhook_secret": "s3cret",
    }
    api.post("/schedules", json={"name": "secretive", "cron": "0 3 1 1 *", "urls": [host.url()], "options": options})
    job = finished(api, api.post("/schedules/secretive/run").json()["id"])["id"]
    paths = [
        "/schedules",
        "/jobs",
        f"/jobs/{job}/results",
        *(f"/jobs/{job}/report?format={name}" for name in ("json", "html")),
    ]
    responses = [*map(api.get, paths), api.post("/jobs", json={"urls": "s3cret", "options": options})]
    assert [("s3cret" in response.text, response.status_code) for response in responses] == [(False, 200)] * 5 + [
        (False, 422)
    ]


def test_health_metrics_and_the_openapi_document(api, server):
    assert httpx.get(f"{server}/healthz", timeout=60).json() == {"status": "ok"}
    until(lambda: api.get("/fleet").json()["nodes"])
    families = {family.name: family for family in text_string_to_metric_families(api.get(f"{server}/metrics").text)}
    assert families["linkcheck_nodes"].samples[0].value >= 1
    assert "/api/v1/jobs/{job}/results" in httpx.get(f"{server}/openapi.json", timeout=60).json()["paths"]


def test_by_default_nothing_reaches_a_private_address_and_large_uploads_are_refused(alone, site):
    inside = site(missing=redirect("/"))
    _, url = alone("--max-upload", "10kB")
    api = httpx.Client(base_url=f"{url}/api/v1", timeout=60)
    found = Client(base_url=url).check_urls([inside.url(), f"http://{inside.address}:{inside.port}/"])
    assert [result.reason for result in found] == ["private_address"] * 2
    hook = {"webhook": f"http://{inside.address}:{inside.port}/"}
    assert api.post("/jobs", json={"urls": ["x"], "options": hook}).status_code == 422
    assert not inside.requests
    chunked = api.post("/jobs", content=iter([b" " * 20_000]), headers={"Content-Type": "application/json"})
    assert (api.post("/jobs/upload", files={"file": b"x" * 20_000}).status_code, chunked.status_code) == (413, 413)


def test_a_webhook_that_resolves_to_a_private_address_is_not_called(store, site):
    inside, order = site(missing=Answer()), job_inputs.for_urls(["x"])
    order.public_only = True
    job = submitting.submit(store, order, Options(webhook=(f"http://{inside.address}:{inside.port}/",)))
    webhooks.deliver_due(store)
    assert (inside.connections, "its address is private" in job.status().notices[0]) == (0, True)


def test_a_restart_in_the_middle_of_a_job_loses_nothing(alone, site):
    host = site(missing=Answer())
    process, url = alone("--allow-private")
    client = Client(base_url=url)
    job = client.submit(host.urls(50), host_rate=10)
    until(lambda: len(host.requests) > 8)
    end(process)
    alone("--allow-private", port=httpx.URL(url).port)
    assert client.wait(job).counts["ok"] == 50 and len(host.requests) <= 54


@pytest.mark.slow
def test_a_server_whose_workers_keep_dying_is_unhealthy_and_says_why(alone):
    Path("fatal.py").write_text("import os, sys\nif sys.argv[0].endswith('child_process.py'):\n    os._exit(7)\n")
    with open("log", "w") as log:
        _, url = alone("--scrapy-settings", "fatal", "--workers", "1", stderr=log)
    until(lambda: httpx.get(f"{url}/healthz", timeout=60).status_code == 503)
    assert "workers have stopped" in httpx.get(f"{url}/healthz").json()["detail"]
    until(lambda: "keep dying, the last with status 7" in Path("log").read_text())
    assert httpx.get(f"{url}/api/v1/fleet").json()["nodes"] == []
