"""The link checker that one writes in ten minutes: Scrapy with its default settings. It checks $URLS into $OUT."""

import json
import os
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from pathlib import Path

from scrapy import Request, Spider
from scrapy.http import Response
from twisted.python.failure import Failure

WALLS = (401, 403, 429, 999)


class StockSpider(Spider):
    name = "stock"

    async def start(self) -> AsyncIterator[Request]:
        # Line by line, so that what it has done counts if its time runs out.
        self.out = open(os.environ["OUT"], "w", buffering=1)  # noqa: SIM115
        for url in Path(os.environ["URLS"]).read_text().splitlines():
            yield Request(url, errback=self.failed, cb_kwargs={"url": url}, dont_filter=True)

    def parse(self, response: Response, url: str) -> None:
        self.record(url, "ok")

    def failed(self, failure: Failure) -> None:
        response = getattr(failure.value, "response", None)
        status = response.status if response else 599
        self.record(
            failure.request.cb_kwargs["url"],
            "blocked" if status in WALLS else "broken" if status < 500 else "unreachable",
        )

    def record(self, url: str, verdict: str) -> None:
        print(json.dumps({"url": url, "verdict": verdict, "checked_at": datetime.now(UTC).isoformat()}), file=self.out)
