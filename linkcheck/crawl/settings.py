"""Scrapy settings. The spider installs them in whatever project it runs. What users tune is in `core.options`."""

from scrapy.settings import default_settings

BOT_NAME = "linkcheck"
SPIDER_MODULES = ["linkcheck.crawl.spider"]

SCHEDULER = "linkcheck.crawl.scheduler.FrontierScheduler"
DOWNLOADER = "linkcheck.crawl.downloader.SlotlessDownloader"
ITEM_PROCESSOR = "linkcheck.crawl.items.processor.ItemProcessor"
TWISTED_REACTOR = "twisted.internet.asyncioreactor.AsyncioSelectorReactor"
ITEM_PIPELINES = {"linkcheck.crawl.pipeline.RedisResultsPipeline": 500}
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(("http", "https"), "linkcheck.crawl.download_handler.CurlDownloadHandler")

# Requests pass these from the top down, and responses from the bottom up. The downloader keeps this order whatever
# numbers a project gives them.
DOWNLOADER_MIDDLEWARES = {
    # Sees requests first, so that no proxy is paid for a URL that robots.txt forbids.
    "linkcheck.crawl.middlewares.robots.RobotsMiddleware": 150,
    # Sees responses last: by then any trouble has been dealt with.
    "linkcheck.crawl.middlewares.redirect.RedirectMiddleware": 200,
    # Sees responses after the retry decision, since it overrules only a final one.
    "linkcheck.crawl.middlewares.proxy_fallback.ProxyFallbackMiddleware": 250,
    # Sees responses after politeness, whose advice it needs.
    "linkcheck.crawl.middlewares.retry.RetryClassificationMiddleware": 300,
    # Sees responses after those below have taken out all trouble that is not the host's.
    "linkcheck.crawl.middlewares.politeness.PolitenessMiddleware": 500,
    # Sees responses after the proxy rotation, since a proxy's own reply says nothing about our network.
    "linkcheck.crawl.middlewares.own_network.OwnNetworkFaultMiddleware": 550,
    "linkcheck.crawl.middlewares.credentials.CredentialsMiddleware": 600,
    # Sees responses after TLS, so that an incomplete certificate chain is not blamed on a proxy.
    "linkcheck.crawl.middlewares.proxy_rotation.ProxyRotationMiddleware": 700,
    "linkcheck.crawl.middlewares.tls.TlsMiddleware": 800,
    # Sees requests last, even after the user's, since it must check the URL and the proxy that are really used.
    "linkcheck.crawl.middlewares.address.AddressMiddleware": 1000,
}
# The built-in ones drop URLs without a result, or keep per process what must be shared.
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}

_KEPT = ("CloseSpider", "CoreStats", "FeedExporter", "LogCount")
EXTENSIONS_BASE = {path: order for path, order in default_settings.EXTENSIONS_BASE.items() if path.endswith(_KEPT)}
EXTENSIONS = {
    "linkcheck.crawl.extensions.watchdog.Watchdog": 0,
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
CONCURRENT_ITEMS = 1  # Scrapy starts this many coroutines for every response
WARN_ON_GENERATOR_RETURN_VALUE = False

LOG_LEVEL = "INFO"
LOG_FORMATTER = "linkcheck.crawl.log_formatter.QuietLogFormatter"
FEED_EXPORT_ENCODING = "utf-8"
FEED_EXPORTERS_BASE = default_settings.FEED_EXPORTERS_BASE | {"csv": "linkcheck.crawl.items.exporters.CsvExporter"}
