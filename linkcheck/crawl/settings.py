"""Scrapy settings. The spider installs them in whatever project it runs. What users tune is in `core.options`."""

from scrapy.settings import default_settings

BOT_NAME = "linkcheck"
SPIDER_MODULES = ["linkcheck.crawl.spider"]

SCHEDULER = "linkcheck.crawl.scheduler.FrontierScheduler"
DOWNLOADER = "linkcheck.crawl.downloader.SlotlessDownloader"
ITEM_PROCESSOR = "linkcheck.crawl.pipeline.ResultsFirst"
TWISTED_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
ITEM_PIPELINES = {"linkcheck.crawl.pipeline.RedisResultsPipeline": 500}
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(("http", "https"), "linkcheck.crawl.download_handler.CurlDownloadHandler")

# Requests pass these from the top down, and responses from the bottom up. The downloader holds them to this order,
# whatever numbers a project gives them, for the reason beside each.
DOWNLOADER_MIDDLEWARES = {
    # First, since a task that needs no request must cost no other middleware anything.
    "linkcheck.crawl.tasks.dispatch.GateMiddleware": 100,
    # Before anything is sent, and before a proxy is paid for.
    "linkcheck.crawl.middlewares.robots.RobotsMiddleware": 150,
    # Gets only replies that are no trouble, and after the fallback has noted the way by which this hop was reached.
    "linkcheck.crawl.middlewares.redirect.RedirectMiddleware": 200,
    # After the retry decision, since it overrules only a final one.
    "linkcheck.crawl.middlewares.proxy_fallback.ProxyFallbackMiddleware": 250,
    # After politeness, whose lesson it needs.
    "linkcheck.crawl.middlewares.retry.RetryClassificationMiddleware": 300,
    # After the three below have taken out all trouble that is not the host's.
    "linkcheck.crawl.middlewares.politeness.PolitenessMiddleware": 500,
    # After the proxies, whose own replies say nothing about our network.
    "linkcheck.crawl.middlewares.own_network.OfflineMiddleware": 550,
    "linkcheck.crawl.middlewares.credentials.CredentialsMiddleware": 600,
    # After TLS, so that a chain that can be completed is not blamed on a proxy.
    "linkcheck.crawl.middlewares.proxy_rotation.ProxyRotationMiddleware": 700,
    "linkcheck.crawl.middlewares.tls.TlsMiddleware": 800,
    # Last of all, and even after the user's, since it must see the URL and the proxy that are really used.
    "linkcheck.crawl.middlewares.address.AddressMiddleware": 1000,
}
# The built-in ones drop URLs without a result, or keep per process what must be shared.
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}

_KEPT = ("CloseSpider", "CoreStats", "FeedExporter", "LogCount")
EXTENSIONS_BASE = {path: order for path, order in default_settings.EXTENSIONS_BASE.items() if path.endswith(_KEPT)}
EXTENSIONS = {
    "linkcheck.crawl.extensions.throttle.SharedAutoThrottle": 0,
    "linkcheck.crawl.extensions.housekeeping.Housekeeping": 0,
}
AUTOTHROTTLE_ENABLED = True
AUTOTHROTTLE_MAX_DELAY = 10.0
TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

DEFAULT_REQUEST_HEADERS = {
    "Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8",
    "Accept-Language": "en,*;q=0.5",
}

SCRAPER_SLOT_MAX_ACTIVE_SIZE = 64_000_000
CONCURRENT_ITEMS = 1  # Scrapy starts so many coroutines for every response
WARN_ON_GENERATOR_RETURN_VALUE = False

LOG_LEVEL = "INFO"
LOG_FORMATTER = "linkcheck.crawl.log_formatter.QuietLogFormatter"
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS_BASE = default_settings.FEED_EXPORTERS_BASE | {"csv": "linkcheck.crawl.items.exporters.CsvExporter"}
