import asyncio
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from linkcheck import AsyncLinkChecker, Client, IgnorePolicy, UsageError
from tests.support.processes import until
from tests.support.sites import Answer, hang, status


def finish(coroutine):
    with ThreadPoolExecutor() as pool:  # the browser tests keep a loop running in the main thread
        return pool.submit(asyncio.run, coroutine).result()


def test_statuses_and_references(site):
    host = site({"/ok": Answer(), "/403": status(403), "/500": status(500), "/slow": hang})
    config = {
        "exclude": ["skip$"],
        "exclude_domain": ["no.test"],
        "ignore_status": ["403"],
        "user_agent": "Mine",
        "retries": 1,
    }
    checker = AsyncLinkChecker.from_config(config | {"retry_backoff": 0.01, "timeout": 2, "other": 1})
    urls = [*map(host.url, ["/ok", "/gone", "/403", "/500", "/slow", "/skip"]), "http://www.no.test/"]
    found = finish(checker.check_links([(url, "a.md") for url in urls] + [(urls[0], "b.md")]))
    assert [found[url].status for url in urls] == ["ok", "broken", "ignored", "error", "error", "ignored", "ignored"]
    assert (found[urls[0]].first_ref, found[urls[0]].ref_count, found[urls[0]].kind) == ("a.md", 2, "external")
    assert (
        found[urls[2]].ignored,
        "403" in found[urls[2]].ignore_reason,
        "within 2 s" in found[urls[4]].error_message,
    ) == (True,) * 3
    assert json.loads(json.dumps(found[urls[1]].to_dict()))["status_code"] == 404
    methods = {path: [each.method for each in host.requests if each.path == path] for path in ("/ok", "/500")}
    assert methods == {"/ok": ["HEAD"], "/500": ["HEAD", "GET", "GET"]}
    assert {request.headers["user-agent"] for request in host.requests} == {"Mine"}


@pytest.mark.parametrize("limit", ["max_concurrency", "per_host_limit"])
def test_limits_take_effect(site, limit):
    host = site(missing=Answer(delay=0.6))
    finish(AsyncLinkChecker(**{limit: 1}).check_links([(url, "") for url in host.urls(4)]))
    assert (len(host.requests), host.most_open) == (4, 1)


def test_cancelling_stops_the_work(site):
    host = site(missing=hang)

    async def main():
        checking = asyncio.create_task(AsyncLinkChecker(timeout=600).check_links([(host.url(), "")]))
        await asyncio.to_thread(until, lambda: host.open)
        checking.cancel()

    finish(main())
    until(lambda: not host.open)
    assert Client().jobs() == []


def test_bad_arguments_are_refused_at_once():
    for make in (
        lambda: IgnorePolicy(["("]),
        lambda: IgnorePolicy(status_ranges=["5xx"]),
        lambda: AsyncLinkChecker(timeout=-1),
    ):
        with pytest.raises(UsageError):
            make()
    assert finish(AsyncLinkChecker().check_links([])) == {}
