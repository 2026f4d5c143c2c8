"""The item pipeline that writes results to the shared Redis."""

from dataclasses import dataclass, field
from typing import Any, Self

from scrapy.crawler import Crawler

from linkcheck.core.model.outcome import Outcome
from linkcheck.core.model.reply import Reply
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.worker.node import node_of


@dataclass(slots=True)
class EndedVisit:
    """Our item. It is handed to the pipeline directly: if it were yielded, a user's component could drop it."""

    visit: Visit
    outcome: Outcome
    reply: Reply = field(default_factory=Reply)


class RedisResultsPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._stats, self._frontier = crawler.stats, node_of(crawler).frontier

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: Any) -> Any:
        """The write is batched: it goes out with the worker's next exchange. The user's own items pass through."""
        if isinstance(item, EndedVisit) and self._frontier.is_open(item.visit):
            self._frontier.settle(item.visit, item.outcome, item.reply)
            for row in item.visit.settlement.rows:
                self._stats.inc_value(f"linkcheck/verdict/{row.verdict}")
        return item


def pipeline_of(crawler: Crawler) -> RedisResultsPipeline:
    return next(each for each in crawler.engine.scraper.itemproc.middlewares if isinstance(each, RedisResultsPipeline))
