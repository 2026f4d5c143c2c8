"""Our downloader middlewares, in the order that `settings` gives. The decisions themselves are made in `core`."""
