import asyncio
import inspect
import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from linkcheck import AsyncClient, Client, JobOptions
from linkcheck.core.options.declarations import DECLARATIONS
from linkcheck.service.job_workers import JobWorkers
from tests.client.test_client import either  # noqa: F401
from tests.conftest import QUICK
from tests.support.processes import until
from tests.support.sites import Answer, hang


def test_every_option_has_a_type():
    assert JobOptions.__annotations__.keys() == DECLARATIONS.keys(), "see client/option_types.py"


def test_headers_and_cookies_may_be_mappings(site, client):
    host = site()
    client.check_urls([host.url("/a")], header={"X-Token": "abc"}, cookie={"id": "7", "theme": "dark"})
    sent = host.requests[0].headers
    assert (sent["x-token"], sent["cookie"]) == ("abc", "id=7; theme=dark")


def test_results_in_step_with_the_input(either, site):  # noqa: F811
    good, dead = site({"/0": Answer()}).urls(2)
    Path("in.csv").write_text(f"n,url\n1,{dead}\n2,\n3,{good}\n4,{dead}\n5,\n")
    for found in (either.check_urls([dead, None, good, dead, math.nan]), either.check_files("in.csv")):
        assert [each and each.verdict for each in either.rows(found.job)] == ["broken", None, "ok", "broken", None]


def test_the_async_client_has_the_same_methods():
    def methods(kind):
        return {name: list(inspect.signature(each).parameters) for name, each in vars(kind).items() if name[0] != "_"}

    assert methods(AsyncClient) == methods(Client)


def test_the_async_client_streams_and_can_be_cancelled(fleet, site):
    host, seen = site({"/0": Answer(), "/slow": hang}), []

    async def main():
        async with AsyncClient(fleet.url, workers=0, **QUICK) as client:
            found = await client.check_urls(host.urls(2), progress=seen.append)
            streamed = [each.url async for each in client.stream(found.job)]
            job = await client.submit([host.url("/slow")])
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(client.wait(job), 0.1)
            await client.delete(job)
            return [each.verdict for each in found], sorted(streamed), seen[-1].state

    with ThreadPoolExecutor() as pool:  # the browser tests keep a loop running in the main thread
        assert pool.submit(asyncio.run, main()).result() == (["ok", "broken"], host.urls(2), "done")


def test_submitted_jobs_take_turns_for_workers():
    class Workers:
        is_working, failure = True, None

        def __init__(self):
            started.append(self)

        def stop(self):
            self.is_working = False

    all_workers, started = JobWorkers(), []
    for number in range(20):
        all_workers.queue(str(number), Workers)
    at_once = len(started)
    started[0].stop()
    until(lambda: len(started) == at_once + 1)
    all_workers.close()
    assert at_once <= 8 and not any(workers.is_working for workers in started)
