"""Starting a worker. There are three ways, and each makes a `WorkerNode` and runs the spider with it:

`scrapy crawl linkcheck` starts in `spider_arguments`, `linkcheck worker` in `process`, and the workers of any other
command in `child_process`. `components` puts our parts into Scrapy's settings.
"""
