"""Keeps visits out of the log: they hold a job's options, and with them its secrets."""

from typing import Any

from scrapy.logformatter import LogFormatter


class QuietLogFormatter(LogFormatter):
    def crawled(self, *_: Any) -> Any:
        return None

    def scraped(self, *_: Any) -> Any:
        return None
