"""Downloader middlewares. Each applies a decision of `core` to the visit. `settings` gives their order."""
