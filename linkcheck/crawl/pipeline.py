"""The item pipeline that writes results to the shared Redis."""

from dataclasses import dataclass, field
from typing import Any

from scrapy.crawler import Crawler

from linkcheck.core.model.outcome import Outcome
from linkcheck.core.model.reply import Reply
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.worker.node import Component


@dataclass(slots=True)
class EndedVisit:
    """Our item. It is handed to the pipeline directly: if it were yielded, a user's component could drop it."""

    visit: Visit
    outcome: Outcome
    reply: Reply = field(default_factory=Reply)


class RedisResultsPipeline(Component):
    def process_item(self, item: Any) -> Any:
        """The write is batched: it goes out with the worker's next exchange. The user's own items pass through."""
        if isinstance(item, EndedVisit) and self.node.frontier.is_open(item.visit):
            self.node.frontier.settle(item.visit, item.outcome, item.reply)
            for row in item.visit.settlement.rows:
                self.crawler.stats.inc_value(f"linkcheck/verdict/{row.verdict}")
        return item


def pipeline_of(crawler: Crawler) -> RedisResultsPipeline:
    return next(each for each in crawler.engine.scraper.itemproc.middlewares if isinstance(each, RedisResultsPipeline))
