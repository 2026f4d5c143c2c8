"""Scrapy settings. What users tune is in `core.options`."""

from scrapy.settings import default_settings

BOT_NAME = "linkcheck"
SPIDER_MODULES = ["linkcheck.crawl.spider"]

SCHEDULER = "linkcheck.crawl.scheduler.FrontierScheduler"
DOWNLOADER = "linkcheck.crawl.downloader.SlotlessDownloader"
ITEM_PIPELINES = {"linkcheck.crawl.pipeline.RedisResultsPipeline": 500}
DOWNLOAD_HANDLERS_BASE = dict.fromkeys(("http", "https"), "linkcheck.crawl.http.handler.CurlDownloadHandler")

# Requests pass these from the top down, and responses from the bottom up.
DOWNLOADER_MIDDLEWARES = {
    "linkcheck.crawl.middlewares.gate.GateMiddleware": 100,
    "linkcheck.crawl.middlewares.robots.RobotsMiddleware": 150,
    "linkcheck.crawl.middlewares.redirect.RedirectMiddleware": 200,
    "linkcheck.crawl.middlewares.proxy_fallback.ProxyFallbackMiddleware": 250,
    "linkcheck.crawl.middlewares.retry.RetryClassificationMiddleware": 300,
    "linkcheck.crawl.middlewares.address.AddressMiddleware": 400,
    "linkcheck.crawl.middlewares.politeness.PolitenessMiddleware": 500,
    "linkcheck.crawl.middlewares.tls.TlsMiddleware": 550,
    "linkcheck.crawl.middlewares.credentials.CredentialsMiddleware": 600,
    "linkcheck.crawl.middlewares.proxy_rotation.ProxyRotationMiddleware": 700,
    "linkcheck.crawl.middlewares.offline.OfflineMiddleware": 800,
}
# The built-in ones drop URLs without a result, or keep per process what must be shared.
DOWNLOADER_MIDDLEWARES_BASE: dict[str, int] = {}
SPIDER_MIDDLEWARES_BASE: dict[str, int] = {}

_KEPT = ("CloseSpider", "CoreStats", "FeedExporter", "LogCount")
EXTENSIONS_BASE = {path: order for path, order in default_settings.EXTENSIONS_BASE.items() if path.endswith(_KEPT)}
EXTENSIONS = {
    "linkcheck.crawl.throttle.SharedAutoThrottle": 0,
    "linkcheck.crawl.housekeeping.Housekeeping": 0,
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
CONCURRENT_ITEMS = 1  # halves the engine's cost
WARN_ON_GENERATOR_RETURN_VALUE = False

LOG_LEVEL = "INFO"
LOG_FORMATTER = "linkcheck.crawl.log_formatter.QuietLogFormatter"
FEED_EXPORT_ENCODING = "utf-8"
