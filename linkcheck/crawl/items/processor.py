"""Scrapy's manager of item pipelines, extended to feed the user's pipelines with the job's results."""

from scrapy.pipelines import ItemPipelineManager

from linkcheck.crawl.items.delivery import Delivery
from linkcheck.crawl.worker.node import node_of


class ItemProcessor(ItemPipelineManager):
    async def open_spider_async(self) -> None:
        assert self.crawler is not None
        await super().open_spider_async()
        self._node, self._delivery = node_of(self.crawler), Delivery(self.crawler)

    async def close_spider_async(self) -> None:
        """The user's pipelines stay open until the last results have reached Redis, and from there the pipelines."""
        try:
            await self._node.leave()
            await self._delivery.finish()
        finally:
            await super().close_spider_async()
