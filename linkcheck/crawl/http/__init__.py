"""Sending one request: libcurl for HTTP (start at `client`), c-ares for DNS. It knows nothing of Scrapy or of tasks."""
