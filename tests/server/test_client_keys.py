"""A client's key reaches its own schedules, and nothing of another's by any route."""

from types import SimpleNamespace

import httpx
import pytest

from linkcheck import Client, UsageError
from linkcheck.core.options.declarations import Options
from linkcheck.server import app
from linkcheck.server.guard import Access
from linkcheck.service.local_backend import LocalBackend
from tests.server.test_api import alone, api, finished  # noqa: F401

# ruff: noqa: F811

ROUTES = [
    (method.upper(), path.removeprefix("/api/v1"))
    for path, methods in app.create(LocalBackend(Options()), Access()).openapi()["paths"].items()
    for method in methods
    if path != "/healthz"
]
READS = {
    *("/access", "/history", "/jobs", "/schedules", "/schedules/{name}"),
    *(f"/jobs/{{job}}{part}" for part in ("", "/input", "/results", "/report", "/redirects", "/diff")),
    *("/jobs/{job}/overview", "/jobs/{job}/findings"),
}
# Nothing listens there, so both schedules have failures. Both have the first link.
SHARED, OURS, THEIRS = (f"http://127.0.0.1:1/{name}" for name in ("shared", "our-link", "their-link"))


def with_key(server, key):
    return httpx.Client(base_url=f"{server}/api/v1", headers={"Authorization": f"Bearer {key}"}, timeout=60)


@pytest.fixture(scope="module")
def agency(server):
    owner, runs = with_key(server, "the-api-key"), {}
    for name, own in (("theirs", THEIRS), ("ours", OURS)):
        options = {"retries": 0, "retry_backoff": 0.01}
        owner.post("/schedules", json={"name": name, "cron": "0 0 29 2 *", "urls": [SHARED, own], "options": options})
        runs[name] = finished(owner, owner.post(f"/schedules/{name}/run").json()["id"])["id"]
    keys = [owner.post("/keys", json={"schedules": ["ours"], "may_accept": may}).json() for may in (False, True)]
    reader, editor = (with_key(server, each["key"]) for each in keys)
    yield SimpleNamespace(owner=owner, reader=reader, editor=editor, runs=runs, keys=keys)
    for name in runs:
        owner.delete(f"/schedules/{name}")


def ask(client, agency, method, route, whose):
    path = route.format(job=agency.runs.get(whose, whose), name=whose, id=agency.keys[0]["id"])
    body = {"job": agency.runs.get(whose, whose)} if route.endswith("/accepted") else {}
    query = {"url": SHARED} | ({"schedule": whose} if route == "/history" else {})
    return client.request(method, path, params=query, json=body if method in ("POST", "PATCH") else None)


@pytest.mark.parametrize(("method", "route"), ROUTES)
def test_a_key_gets_nothing_of_anothers(agency, method, route):
    before = agency.owner.get("/schedules/theirs").json()
    for client in (agency.reader, agency.editor):
        is_open = (method == "GET" and route in READS) or (route.endswith("/accepted") and client is agency.editor)
        own, other, absent = (ask(client, agency, method, route, whose) for whose in ("ours", "theirs", "absent"))
        answered = 422 if route.endswith("/redirects") else 200  # these runs are no audits
        assert own.status_code == (answered if is_open else 403) and "their" not in own.text
        if is_open and ("{" in route or route == "/history"):
            named = other.text.replace(agency.runs["theirs"], "absent").replace("theirs", "absent")
            assert (other.status_code, named) == (404, absent.text)
        else:
            assert other.text == own.text
    assert agency.owner.get("/schedules/theirs").json() == before
    agency.owner.delete("/schedules/ours/accepted", params={"url": [SHARED, OURS]})


def test_nor_by_naming_it_beside_its_own(agency, server):
    ours, theirs = agency.runs["ours"], agency.runs["theirs"]
    assert agency.editor.get(f"/jobs/{ours}/diff", params={"old": theirs}).status_code == 404
    assert agency.editor.post("/schedules/ours/accepted", json={"job": theirs}).status_code == 404
    assert agency.editor.get("/jobs", params={"search": "their"}).headers["X-Total-Count"] == "0"
    assert agency.editor.get(f"{server}/metrics").status_code == 401


def test_nor_through_the_history_of_a_link_that_both_have(agency):
    def checks(client, url, **more):
        return sum(spell["checks"] for spell in client.get("/history", params={"url": url, **more}).json())

    assert [checks(agency.reader, url) for url in (SHARED, THEIRS)] == [1, 0]
    assert checks(agency.reader, SHARED, schedule="") == 1
    assert [checks(agency.owner, url) for url in (SHARED, THEIRS)] == [2, 1]


def test_a_key_is_stored_hashed_and_ends_when_revoked_or_with_its_schedule(api, server, fleet, run):
    def add():
        api.post("/schedules", json={"name": "passing", "cron": "0 0 29 2 *", "urls": [OURS]})

    add()
    made = [run("key", "add", "passing", "--label", label, "--redis", fleet.url) for label in ("first", "second")]
    first, second = (with_key(server, each.stdout.strip()) for each in made)
    assert made[0].stdout.strip() not in repr(fleet.client.hgetall("linkcheck:client_keys")) + api.get("/keys").text
    run("key", "revoke", made[0].stderr.split()[-1], "--redis", fleet.url)
    assert [each.get("/schedules").status_code for each in (first, second)] == [401, 200]
    api.delete("/schedules/passing")
    add()
    assert second.get("/schedules").status_code == 401
    api.delete("/schedules/passing")


def test_a_server_refuses_private_targets_and_lists_also_in_a_change(alone, own_redis):
    _, url = alone("--redis", own_redis.url)
    inside = "json://127.0.0.1:1/s3cret"
    with Client(base_url=url) as remote, Client(own_redis.url) as local:
        local.add_schedule("a", sites="http://127.0.0.1:1/", cron="0 0 29 2 *", notify=inside)
        kept = remote.schedule_settings("a")["notify"]
        remote.edit_schedule("a", cron="@weekly", notify=[*kept, "editor@a.test"], paused=True)
        for wrong in (
            {"notify": "json://10.0.0.1/"},
            {"owner": "/ json://localhost/"},
            {"files": "http://127.0.0.1:1/a"},
        ):
            with pytest.raises(UsageError, match="private"):
                remote.edit_schedule("a", **wrong)
        with pytest.raises(UsageError, match="http or https"):
            remote.edit_schedule("a", files="links.csv", reread=True)

        def spec_of_a_run():
            with local._backend.job(job := local.run_schedule("a")) as found:
                local.cancel(job)
                return found.spec()

        spec = spec_of_a_run()
        assert (spec.options.notify[0], spec.public_only, spec.has_public_targets) == (inside, False, False)
        remote.edit_schedule("a", sites="http://127.0.0.1:2/", notify="json://chat.test/")
        spec = spec_of_a_run()
        assert spec.public_only and spec.has_public_targets
    assert "LINKCHECK_API_KEY" in httpx.post(f"{url}/api/v1/keys", json={"schedules": ["a"]}).text
