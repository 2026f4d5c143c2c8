"""linkcheck in your own Scrapy project: an add-on, and a spider to subclass. Both names are public."""

from scrapy.settings import BaseSettings

from linkcheck.crawl import spider

__all__ = ["Addon", "LinkCheckSpider"]


class LinkCheckSpider(spider.LinkCheckSpider):
    """Checks `start_urls` or the file `urls`, or audits `site`. It stands here so that SPIDER_MODULES can name it."""


class Addon:
    """Makes the spider `linkcheck` known to the project. The project's other spiders run as before."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        modules = settings.getlist("SPIDER_MODULES")
        if not {__name__, spider.__name__} & set(modules):
            settings.set("SPIDER_MODULES", [*modules, __name__], settings.getpriority("SPIDER_MODULES") or "addon")
