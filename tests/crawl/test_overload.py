"""A worker that has too little of the CPU."""

import asyncio
import time

from linkcheck.core.model.reply import Trouble
from linkcheck.core.options.declarations import Options
from linkcheck.core.urls import Location
from linkcheck.crawl.http.client import HttpClient
from linkcheck.crawl.http.request import HttpRequest
from tests.support.sites import hang


def test_a_timeout_is_not_the_hosts_fault_where_the_worker_lost_much_of_that_time(site):
    host = site({"/": hang})
    request = HttpRequest(
        host.url(), Location(host.url()), Options(), lambda _: 1000, 2.0, addresses=[host.address], may_be_private=True
    )

    async def fetch():
        asyncio.get_running_loop().call_soon(time.sleep, 1.5)
        client = HttpClient(connections=1)
        reply = (await client.fetch(request)).reply
        await client.close()
        return reply

    assert asyncio.run(fetch()).trouble is Trouble.OFFLINE
