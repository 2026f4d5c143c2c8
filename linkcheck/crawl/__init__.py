"""All of Scrapy: the spider, its scheduler, middlewares, download handler and pipeline."""
