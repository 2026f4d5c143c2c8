"""Handing results to the user's own pipelines and feeds, as Scrapy items."""
