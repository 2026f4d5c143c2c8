"""The worker: all of Scrapy. One URL passes these parts in turn:

scheduler -> downloader -> middlewares/ -> download_handler -> middlewares/ -> spider -> pipeline

A retry or a redirect takes the same way to the spider's errback, and goes back to Redis as a task. `frontier/` is the
worker's side of the queues in Redis, `tasks/` is what each kind of task does, and `worker/` starts it all. Begin with
`frontier/visit.py`, the object that travels in each request's meta.
"""
