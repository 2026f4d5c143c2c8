"""Puts our parts into the settings of any Scrapy project, so that the user's own add to them and replace none."""

from scrapy.settings import BaseSettings

from linkcheck.crawl import settings as ours

_ABOVE_ALL = 100  # a priority that not even -s beats
_ESSENTIAL = (
    "SCHEDULER",
    "DOWNLOADER",
    "ITEM_PROCESSOR",
    "SPIDER_MIDDLEWARES_BASE",
    "DOWNLOAD_HANDLERS_BASE",
    "TWISTED_REACTOR",
)
_LISTS = ("DOWNLOADER_MIDDLEWARES", "ITEM_PIPELINES", "EXTENSIONS")
_OF_THE_PROJECT = ("BOT_NAME", "SPIDER_MODULES")


def install(settings: BaseSettings) -> None:
    for name in filter(str.isupper, vars(ours)):
        value = getattr(ours, name)
        if name.startswith("_") or name in _OF_THE_PROJECT or name.removesuffix("_BASE") in _LISTS:
            continue
        settings.set(name, value, _ABOVE_ALL if name in _ESSENTIAL else "addon")
    for name in _LISTS:
        settings.set(f"{name}_BASE", getattr(ours, f"{name}_BASE", {}) | getattr(ours, name), _ABOVE_ALL)


def has_consumers(settings: BaseSettings) -> bool:
    """Whether the user has a feed, a pipeline or an extension that would get items."""
    added = (
        path
        for name in ("ITEM_PIPELINES", "EXTENSIONS")
        for path, order in settings.getdict(name).items()
        if order is not None and path not in getattr(ours, name)
    )
    return bool(settings.getdict("FEEDS")) or any(added)
