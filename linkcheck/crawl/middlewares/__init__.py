"""Downloader middlewares. Each asks `core` and acts on the request's visit. `settings` gives their order."""
