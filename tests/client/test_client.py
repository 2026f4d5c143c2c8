"""The same tests run against Redis directly and against a server."""

import asyncio
import csv
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from linkcheck import Client, JobExistsError, JobNotFoundError, RunError, UsageError
from tests.conftest import QUICK
from tests.inputs.test_files import xlsx
from tests.support.sites import Answer, hang, html, in_turn, links, redirect, status


@pytest.fixture(params=["redis", "server"])
def either(request):
    if request.param == "redis":
        return request.getfixturevalue("client")
    return Client(base_url=request.getfixturevalue("server"), api_key="the-api-key", **QUICK)


def test_check_urls(either, site):
    host, seen = site({"/a": redirect("/b"), "/b": Answer(), "/soft": "<h1>Page not found</h1>"}), []
    found = either.check_urls(map(host.url, ["/a", "/gone", "/soft"]), progress=seen.append)
    assert [(each.status_code, each.is_broken, each.is_soft_404) for each in found] == [
        (200, False, False),
        (404, True, False),
        (200, True, True),
    ]
    assert (found.broken, found.soft_404s) == (found[1:], [found[host.url("/soft")]])
    assert (found[0].final_url, found[0].redirect_chain) == (host.url("/b"), [host.url("/a"), host.url("/b")])
    assert (seen[-1].finished, seen[-1].state) == (3, "done")


def test_files_audits_reports_and_explain(either, site):
    host = site({"/": html(links("/gone"))})
    Path("in.csv").write_text(f"a,b\n{host.url()},{host.url('/gone')}")
    assert either.check_files("in.csv", column="b")[0].reason == "not_found"
    found = either.audit(host.url())
    assert found.broken[0].referrers[0].url == host.url()
    either.report(found.job, "out.json", only="broken")
    assert json.loads(Path("out.json").read_text())["results"] == [found.broken[0].to_dict()]
    assert "404" in either.explain(host.url("/gone")).trace[0]


def test_submit_stream_cancel_and_resume(either, site):
    host = site({"/slow": in_turn(hang, Answer())}, missing=Answer())
    job = either.submit([host.url("/a"), host.url("/slow")], timeout=3, retry_backoff=2)
    stream = either.stream(job)
    assert next(stream).url == host.url("/a")
    with pytest.raises(TimeoutError):
        either.wait(job, timeout=0)
    either.cancel(job)
    assert [each.reason for each in either.results(job)] == ["ok", "not_checked"]
    either.resume(job)
    assert [each.url for each in stream] == [host.url("/slow")]
    assert job in [each.id for each in either.jobs()] and either.nodes()
    either.delete(job)
    with pytest.raises(JobNotFoundError):
        either.status(job)


def test_recheck_and_cache_fetch_only_what_was_not_ok(either, site):
    host = site({"/0": Answer(), "/1": in_turn(status(404), status(404), Answer())})
    first = either.check_urls(host.urls(2))
    assert [each.verdict for each in either.check_urls(host.urls(2), cache="1d")] == ["ok", "broken"]
    again = either.recheck(first.job)
    assert ([each.verdict for each in again], sorted(host.paths)) == (["ok", "ok"], ["/0", "/1", "/1", "/1"])
    assert [(change.url, change.before.reason) for change in either.diff(None, again.job).fixed] == [
        (host.url("/1"), "not_found")
    ]


def test_schedules(either, site):
    host = site()
    added = either.add_schedule(host.name, [host.url()], cron="0 3 1 1 *")
    job = either.wait(either.run_schedule(host.name)).id
    assert [
        (each.next_run_at, [run.id for run in each.runs]) for each in either.schedules() if each.name == host.name
    ] == [(added.next_run_at, [job])]
    either.remove_schedule(host.name)
    assert host.name not in [each.name for each in either.schedules()]


def test_bad_arguments_name_the_cause(either):
    for arguments, cause in (
        ({"urls": []}, "empty"),
        ({"urls": [7]}, "urls"),
        ({"urls": ["x"], "timeot": 1}, "timeout"),
        ({}, "one of"),
    ):
        with pytest.raises(UsageError, match=cause):
            either.submit(**arguments)
    job = either.submit(["x"])
    with pytest.raises(JobExistsError):
        either.submit(["y"], job=job)
    for method in (either.status, either.wait, either.recheck, either.cancel, either.run_schedule):
        with pytest.raises(UsageError, match="string, not NoneType"):
            method(None)
    with pytest.raises(UsageError, match="string, not JobStatus"):
        either.results(either.status(job))


def test_it_works_alone_many_times_and_inside_a_running_loop(site):
    host = site(missing=Answer())

    async def main():
        first = Client().check_urls([host.url("/a")])
        with Client() as client:
            return first[0].verdict, client.wait(client.submit([host.url("/b")])).counts["ok"]

    with ThreadPoolExecutor() as pool:  # the browser tests keep a loop running in the main thread
        assert pool.submit(asyncio.run, main()).result() == ("ok", 1)


@pytest.mark.parametrize(
    ("option", "reason"),
    [
        ({"not_found_phrase": "old mill"}, "soft_404"),
        ({"exclude": "."}, "excluded"),
        ({"ignore_status": 200}, "ignored_status"),
    ],
)
def test_the_cache_does_not_override_the_new_runs_rules(check, site, option, reason):
    url = site({"/page": Answer()}).url("/page")
    assert check(url).reason == "ok"
    assert check(url, cache="1h", **option).reason == reason


def test_a_rate_that_would_stall_the_host_for_other_jobs_is_refused():
    with pytest.raises(UsageError, match=r"at least 0\.01"):
        Client(host_rate=0.001)


def test_another_kind_of_server_is_named_as_such(site):
    web = site()
    with pytest.raises(RunError, match="linkcheck server"):
        Client(base_url=f"http://{web.address}:{web.port}").jobs()


def test_a_hyperlinks_target_is_in_the_report(either, site):
    url = site().url()
    Path("in.xlsx").write_bytes(xlsx(S=[["Id", "Link"], [1, ("click", url)], [2, url]]))
    either.report(either.check_files("in.xlsx", column=2, exclude=".").job, "out.csv")
    rows = csv.DictReader(Path("out.csv").read_text().splitlines())
    assert [(row["Link"], row["hyperlink"]) for row in rows] == [("click", url), (url, "")]
