"""Scrapy's downloader without its slots. The frontier hands out only what may start at once."""

from scrapy import Request, signals
from scrapy.core.downloader import Downloader
from scrapy.http import Response


class SlotlessDownloader(Downloader):
    async def _enqueue_request(self, request: Request) -> Response:
        response = await self.handlers.download_request_async(request)
        self.signals.send_catch_log(
            signals.response_downloaded, response=response, request=request, spider=self.crawler.spider
        )
        return response

    def needs_backout(self) -> bool:
        return False
