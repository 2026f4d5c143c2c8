"""Starting a worker, fitting it into Scrapy, and handing results to its user's pipelines."""
