"""What a run takes from earlier ones: its name, its baseline and its acceptances."""

from tests.server.test_api import api, finished  # noqa: F401
from tests.support.processes import until
from tests.support.sites import html, links

# ruff: noqa: F811


def started(api, path, **details):
    return finished(api, api.post(path, **details).json()["id"])


def test_accepting_all_leaves_what_is_in_force_and_a_renewal_keeps_its_note(api, site):
    host = site({"/": html(links("/known", "/spreads", "/fresh", "/more")), "/more": html(title="More")})
    api.post("/schedules", json={"name": "noted", "cron": "0 3 1 1 *", "sites": [host.url()]})
    first = started(api, "/schedules/noted/run")["id"]
    urls = [host.url("/known"), host.url("/spreads")]
    api.post("/schedules/noted/accepted", json={"job": first, "urls": urls, "note": "Old", "until": "2999-01-01"})

    def notes_after_accepting_all(job, note):
        api.post("/schedules/noted/accepted", json={"job": job, "note": note})
        rows = api.get(f"/jobs/{job}/results", params={"verdict": "broken"}).json()["results"]
        return {row["url"].rpartition("/")[2]: row["accepted"] for row in rows}

    expected = {"known": "Old", "spreads": "Old", "fresh": "New"}
    assert notes_after_accepting_all(first, "New") == expected
    host.routes["/more"] = html(links("/spreads"), "More")
    assert notes_after_accepting_all(started(api, "/schedules/noted/run")["id"], "") == expected
    api.delete("/schedules/noted")


def test_a_used_name_returns_its_job_and_says_so(api):
    first, again = (
        api.post("/jobs", json={"name": "twice", "urls": ["x"], "options": options}) for options in ({}, {"depth": 1})
    )
    assert (first.json()["notices"], again.status_code, again.json()["id"]) == ([], 202, "twice")
    assert "keeps its original options" in again.json()["notices"][0]


def test_a_name_is_the_same_however_its_accents_are_typed(api):
    whole, in_parts = "Pr\u00fcfung", "Pru\u0308fung"
    assert api.post("/schedules", json={"name": in_parts, "cron": "0 3 1 1 *", "urls": ["x"]}).json()["name"] == whole
    job = started(api, f"/schedules/{in_parts}/run")["id"]
    assert job.startswith(whole) and api.get(f"/jobs/{job.replace(whole, in_parts)}").json()["id"] == job
    assert [api.delete(f"/schedules/{name}").status_code for name in (in_parts, whole)] == [204, 404]
    unsafe = ["-a", "a b", "a\u00a0b", "a$b", "a/b", "a\n", "a\u202eb", "\u0308a", "ü" * 101]
    assert {api.post("/jobs", json={"name": name, "urls": ["x"]}).status_code for name in unsafe} == {422}


def test_a_pasted_list_is_compared_only_with_the_same_list(api, site):
    shared, ours, theirs = site().urls(3)

    def upload(name, *urls):
        return started(api, "/jobs/upload", files={"file": (name, "\n".join(urls).encode())})

    pasted, named = upload("pasted list", shared, ours), upload("mine.txt", ours, shared)
    assert upload("pasted list", shared, theirs)["baseline"] is None
    assert upload("pasted list", shared, ours)["baseline"] == pasted["id"]
    assert upload("mine.txt", theirs, shared)["baseline"] == named["id"]


def test_an_audit_after_a_recheck_is_compared_with_the_recheck(api, site):
    host = site({"/": html(links("/first", "/second", "/third"))})
    audit = started(api, "/jobs", json={"sites": [host.url()], "options": {"depth": 3}})["id"]
    host.routes["/first"] = html(title="First")
    recheck = started(api, f"/jobs/{audit}/recheck")["id"]
    host.routes["/"] = html(links("/first", "/third"))
    diff = api.get(f"/jobs/{started(api, f'/jobs/{recheck}/repeat')['id']}/diff").json()
    changes = [[each["url"] for each in diff[kind]] for kind in ("fixed", "still_broken", "newly_broken")]
    assert (diff["old"], changes) == (recheck, [[host.url("/second")], [host.url("/third")], []])


def test_the_short_list_of_schedules_has_the_same_trend(api):
    api.post("/schedules", json={"name": "short", "cron": "0 0 29 2 *", "urls": ["no url", "https://"]})
    for _ in range(2):
        last = finished(api, api.post("/schedules/short/run").json()["id"])["id"]

    def listed(**query):
        return next(each for each in api.get("/schedules", params=query).json() if each["name"] == "short")

    until(lambda: [run["id"] for run in listed(all_runs=False)["runs"]] == [last])
    until(lambda: listed(all_runs=False)["trend"] == listed()["trend"])
    assert len(listed()["runs"]) == len(listed(all_runs=False)["trend"]) == 2
    api.delete("/schedules/short")
