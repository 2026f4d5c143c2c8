"""Runs the real politeness and retry middlewares against a model of a server, on a clock of their own.

Only the network and the frontier's queue are modelled, since a limit of a few requests a minute would take hours.
"""

import asyncio
import heapq
import random
from collections import Counter, deque
from types import SimpleNamespace

from scrapy import Request

from linkcheck.core.hosts import pacing
from linkcheck.core.model.outcome import Retry, is_provisional
from linkcheck.core.model.task import Task
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.crawl.frontier.host_states import HostStates
from linkcheck.crawl.frontier.job_context import JobContext
from linkcheck.crawl.frontier.visit import META_KEY, Visit
from linkcheck.crawl.http.network_monitor import NetworkMonitor
from linkcheck.crawl.http.request import HttpRequest
from linkcheck.crawl.middlewares.politeness import PolitenessMiddleware
from linkcheck.crawl.middlewares.retry import RetryClassificationMiddleware
from linkcheck.crawl.responses import empty_response
from linkcheck.store.messages import Lease, to_json

START, LATENCY, HOST = 1_800_000_000, 0.01, "a.test"


class _Worker:
    def __init__(self, server):
        self.server, self.time = server, START
        self.hosts, self.job = HostStates(self), JobContext("job", JobSpec(), START)
        frontier = SimpleNamespace(hosts=self.hosts, free_slot=lambda visit: None)
        node = SimpleNamespace(frontier=frontier, http=self, network=NetworkMonitor())
        crawler = SimpleNamespace(spider=SimpleNamespace(node=node))
        self.politeness, self.retry = PolitenessMiddleware(crawler), RetryClassificationMiddleware(crawler)
        self.host = self.hosts.adopt(HOST, "", pacing.START_RATE)

    def now(self):
        return self.time

    async def fetch(self, request):
        reply = self.server(int(request.url.rpartition("/")[2]), self.time)
        reply.headers["content-type"] = "text/html"
        self.time += LATENCY
        return SimpleNamespace(reply=reply)

    async def visit(self, number, task):
        url = f"https://{HOST}/{number}"
        lease = Lease(1, "job", f"https://{HOST}", f"0{url}\n{to_json(task)}", paced=True, rate=self.host.pace.rate)
        visit = Visit(self.job, lease, "", self.hosts, self)
        sent = HttpRequest(url, visit.location, visit.options, lambda reply: 0, timeout=15)
        request, response = Request(url, meta={META_KEY: visit}), empty_response((await self.fetch(sent)).reply, sent)
        self.retry.process_response(request, await self.politeness.process_response(request, response))
        return visit


async def _check(server, count):
    worker, reasons = _Worker(server), Counter()
    queue, later = deque((number, Task()) for number in range(count)), []
    while queue or later:
        started = worker.time = worker.time if queue else max(worker.time, later[0][0])
        while later and later[0][0] <= started:
            queue.appendleft(heapq.heappop(later)[1:])
        number, task = queue.popleft()
        visit = await worker.visit(number, task)
        outcome = visit.outcome
        if isinstance(outcome, Retry) and outcome.goes_last:
            queue.append((number, visit.task))
        elif isinstance(outcome, Retry):
            heapq.heappush(later, (started + outcome.wait, number, visit.task))
        else:
            reasons[outcome.finding.reason if outcome else "ok"] += 1
            if outcome and outcome.host_finding:
                assert is_provisional(outcome.host_finding)
                return reasons + Counter({"given up": count - reasons.total()}), started - START, worker.host
        worker.time = max(started + max(worker.host.pace.delay, 1 / 30), worker.host.quiet_until, worker.time)
    return reasons, worker.time - START, worker.host


def check(server, count):
    """Asks `server(number, now)` for `count` pages, one at a time. Gives the reasons, the time and the host's state."""
    random.seed(0)  # for the jitter of retries
    return asyncio.run(_check(server, count))
