"""The spider: `scrapy crawl linkcheck -a urls=FILE_OR_URL`, `-a site=URL`, or with neither, a worker."""

from __future__ import annotations

import asyncio
import logging
import sys
from collections.abc import AsyncIterator
from typing import Any, Self

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from linkcheck.core import urls
from linkcheck.core.model.errors import LinkCheckError
from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.task import Kind
from linkcheck.core.verdicts import archive
from linkcheck.crawl import facts, judging, launch
from linkcheck.crawl.middlewares import tls
from linkcheck.crawl.node import WorkerNode
from linkcheck.crawl.visit import Visit
from linkcheck.jobs import closing
from linkcheck.store.connection import OUTAGES
from linkcheck.store.jobs import Job
from linkcheck.store.messages import Settlement

logger = logging.getLogger(__name__)


class LinkCheckSpider(Spider):
    name = "linkcheck"
    node: WorkerNode

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, node: WorkerNode | None = None, **arguments: Any) -> Self:
        spider = super().from_crawler(crawler)
        try:
            spider.node = node or launch.from_arguments(crawler, arguments)
        except LinkCheckError as error:
            print(f"linkcheck: {error}", file=sys.stderr)
            raise SystemExit(error.exit_status) from None
        if node is None:
            crawler.signals.connect(spider._sum_up, signals.spider_closed)
        return spider

    async def start(self) -> AsyncIterator[Any]:
        """Yields nothing: the seeds are in the frontier before the crawl begins."""
        for nothing in list[Any]():
            yield nothing

    async def parse(self, response: Response) -> list[Visit]:
        assert response.request is not None
        visit = Visit.of(response.request)
        try:
            if visit.task.kind is Kind.CLOSING:
                await _close_job(visit)
            else:
                _work_on(visit)
        except Exception as error:
            _give_up(visit, error)
        return [visit]

    def recover(self, failure: Failure) -> list[Visit]:
        """Whatever a middleware raises, the URL still gets its result."""
        visit = Visit.of(failure.request)  # type: ignore[attr-defined]
        _give_up(visit, failure.value)
        return [visit]

    def _sum_up(self) -> None:
        if job := self.node.only_job:
            launch.sum_up(job)


def _work_on(visit: Visit) -> None:
    task = visit.task
    if task.awaiting is Kind.ISSUER and not visit.finding:
        tls.resume(visit)
        if visit.settlement.onward:
            return
    if task.kind is not Kind.LINK:
        facts.establish(visit)
        return
    if task.awaiting is Kind.ARCHIVE and task.draft:
        visit.finding = task.draft
        task.draft.suggestion = None if visit.fact == facts.NO_SNAPSHOT else visit.fact
        return
    if task.awaiting is Kind.PROBE and not visit.finding:
        judging.resume(visit)
    elif visit.reply and not visit.finding:
        judging.judge(visit, visit.reply)
    if visit.finding:
        _note_unread_start(visit)
        if visit.options.suggest_archive and visit.finding.reason in archive.WORTH_ASKING:
            task.draft = visit.finding
            visit.await_fact(Kind.ARCHIVE, visit.target, archive.question(visit.options.archive_api, visit.target))


def _note_unread_start(visit: Visit) -> None:
    trail, finding = visit.task.trail, visit.finding
    if not (finding and visit.job.spec.audit and trail and trail.depth == 0 and visit.options.depth != 0):
        return
    page = visit.settlement.page
    if page is None or page.record == "[]":
        codes = {each.code for each in finding.warnings}
        why = "It shows no links without scripts, or is no HTML." if finding.verdict is Verdict.OK else finding.detail
        why = "It has no links within --max-page-size." if "page_truncated" in codes else why
        url = urls.without_userinfo(visit.target)
        visit.settlement.notices[f"start {url}"] = f"Nothing was crawled from the start page {url}. {why}"
        visit.settlement.incomplete = page is None or bool(codes & {"script_only", "page_truncated"})


async def _close_job(visit: Visit) -> None:
    if visit.finding:
        raise MemoryError(visit.finding.detail)
    while True:
        try:
            job = Job(visit.node.store, visit.job.uid, "")
            visit.settlement.links, visit.settlement.notices = await asyncio.to_thread(
                closing.close, job, visit.job.spec
            )
            return
        except OUTAGES:
            await asyncio.sleep(1)


def _give_up(visit: Visit, error: BaseException | None) -> None:
    logger.error("A fault in linkcheck on %r", visit, exc_info=error)
    visit.settlement, visit.offered = Settlement(visit.claim.token), set()
    visit.conclude("internal_error", f"A fault in linkcheck ({type(error).__name__}); the worker's log has more.")
    if visit.task.kind is Kind.CLOSING:
        visit.settlement.notices["closing"] = "Referrers and fragments are missing: the step that joins them failed."
        visit.settlement.incomplete = True
    elif visit.task.kind is not Kind.LINK:
        facts.establish(visit)
