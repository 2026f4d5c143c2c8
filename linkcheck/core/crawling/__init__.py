"""Which URLs a crawl may fetch. Start with `screening` and `scope`; `actions` skips links that change something,
and `views` suspects those that only show a page in another way."""
