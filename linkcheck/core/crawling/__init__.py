"""Which URLs a crawl may fetch: scope, robots.txt, sitemaps, redirects, traps, and links that change something."""
