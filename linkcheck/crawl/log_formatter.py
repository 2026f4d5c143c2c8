"""Turns off Scrapy's log lines for each response and item, since their URLs may hold secrets."""

from typing import Any

from scrapy.logformatter import LogFormatter


class QuietLogFormatter(LogFormatter):
    def crawled(self, *_: Any) -> Any:
        return None

    def scraped(self, *_: Any) -> Any:
        return None
