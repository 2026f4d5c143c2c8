"""The worker: all of Scrapy. One URL passes these parts in turn:

scheduler -> downloader -> middlewares/ -> download_handler -> middlewares/ -> spider -> pipeline

`frontier/` is the worker's side of the queues in Redis, `tasks/` is what each kind of task does, and `worker/` starts
it all. Begin with `frontier/visit.py`, the object that travels in each request's meta.
"""
