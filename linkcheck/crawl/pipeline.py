"""Writes each visit's results to the shared Redis, and gives a feed export the whole job."""

from __future__ import annotations

import asyncio

from msgspec.structs import replace
from scrapy import signals
from scrapy.crawler import Crawler

from linkcheck.core import urls
from linkcheck.core.documents import fragments
from linkcheck.core.model.findings import Finding, Verdict
from linkcheck.core.model.task import Kind
from linkcheck.crawl.visit import Visit
from linkcheck.store import results
from linkcheck.store.messages import Row


class RedisResultsPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> RedisResultsPipeline:
        return cls(crawler)

    def process_item(self, item: Visit) -> Visit:
        if item.finding and item.task.kind is Kind.LINK:
            item.settlement.rows = _rows(item, item.finding)
        item.node.queue.settle(item)
        return item

    async def close_spider(self) -> None:
        crawler = self._crawler
        node = crawler.spider.node  # type: ignore[union-attr]
        await node.queue.leave()
        if node.only_job is None or not crawler.settings.getdict("FEEDS"):
            return
        for batch in results.url_batches(node.only_job):
            for result in results.for_urls(node.only_job, batch):
                crawler.signals.send_catch_log(
                    signals.item_scraped, item=result.to_dict(), response=None, spider=crawler.spider
                )
            await asyncio.sleep(0)


def _rows(visit: Visit, finding: Finding) -> list[Row]:
    if visit.task.trace:
        finding = replace(finding, trace=tuple(visit.task.trace))
    rows = [Row.of(visit.target, finding)]
    if not visit.spellings:
        return rows
    target, needed = urls.without_userinfo(visit.target), visit.listed_fragments
    if finding.status_code and not finding.final_url:
        finding = replace(finding, final_url=target)
    for url in visit.spellings:
        nearest = visit.task.missing_fragments.get(needed.get(url, ""))
        is_missing = nearest is not None and finding.verdict is Verdict.OK
        rows.append(
            Row.of(url, fragments.missing(finding, target, needed[url], nearest or "") if is_missing else finding)
        )
    return rows
