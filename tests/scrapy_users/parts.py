"""Components as a user of Scrapy writes them."""

import asyncio

from itemadapter import ItemAdapter
from scrapy import Request
from scrapy.exceptions import DropItem, IgnoreRequest
from scrapy.http import HtmlResponse

from linkcheck.addon import LinkCheckSpider


class Panic(BaseException):
    pass


def record(line):
    with open("seen.txt", "a") as file:
        file.write(f"{line}\n")


class Pipeline:
    def process_item(self, item):
        path = ItemAdapter(item)["url"].rpartition("/")[2]
        record(f"item {path}")
        if path == "dropped":
            raise DropItem("unwanted")
        if path == "raising":
            raise ValueError
        return item

    def close_spider(self):
        record("closed")


class Downloading:
    """What it does depends on the URL's last segment."""

    async def process_request(self, request):
        path = request.url.rpartition("/")[2]
        request.headers["X-Mine"] = "1"
        if path in ("made", "made-gone", "made-404"):
            title = "Page not found" if path == "made-gone" else "A walk by the river"
            body = f"<title>{title}</title><h1>{title}</h1>" + "<p>The river runs past the mill.</p>" * 30 * (
                path == "made"
            )
            return HtmlResponse(request.url, status=404 if path == "made-404" else 200, body=body, encoding="utf-8")
        if path == "replaced":
            return request.replace(url=request.url.replace("replaced", "other"))
        if path == "fresh":
            return Request(request.url.replace("fresh", "other"))
        if path == "proxied":
            request.meta["proxy"] = self.proxy
        if path == "ignored":
            raise IgnoreRequest
        if path == "panic":
            raise Panic
        if path == "hanging":
            request.meta["visit"].seconds_left = 0.1
            await asyncio.sleep(600)
        return None

    def process_response(self, request, response):
        if request.url.endswith("/selected"):
            record(f"{response.css('h1::text').get()} {response.headers['X-Theirs'].decode()}")
        return response.replace(status=200) if request.url.endswith("/mended") else response

    @classmethod
    def from_crawler(cls, crawler):
        made = cls()
        made.proxy = crawler.settings["MY_PROXY"]
        return made


class Spidering:
    def process_spider_input(self, response):
        if response.url.endswith("/refused"):
            raise ValueError


class Following(LinkCheckSpider):
    name = "following"
    greeting = "none"

    async def parse(self, response):
        yield {"url": f"greeting/{self.greeting}"}
        for href in response.css("a::attr(href)").getall():
            yield response.follow(href)


class ListedCookies:
    def process_request(self, request):
        request.cookies = [{"name": b"a", "value": 1}, {"name": "b", "value": "2", "domain": "other.test"}]


class ClosingPipeline:
    """It is still busy with an item when the spider closes."""

    @classmethod
    def from_crawler(cls, crawler):
        cls.crawler, cls.closing = crawler, None
        return cls()

    async def process_item(self, item):
        self.closing = self.closing or asyncio.ensure_future(self.crawler.engine.close_spider_async())
        await asyncio.sleep(0.3)
        return item
