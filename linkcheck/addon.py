"""linkcheck in your own Scrapy project: an add-on, and a spider to subclass. Both names are public."""

from scrapy.settings import BaseSettings

from linkcheck.crawl.spider import LinkCheckSpider

__all__ = ["Addon", "LinkCheckSpider"]


class Addon:
    """Makes the spider `linkcheck` known to the project. The project's other spiders run as before."""

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        modules = dict.fromkeys([*settings.getlist("SPIDER_MODULES"), LinkCheckSpider.__module__])
        settings.set("SPIDER_MODULES", list(modules), settings.getpriority("SPIDER_MODULES") or "addon")
