"""Which URLs a crawl may fetch. Start with `screening` and `scope`; `actions` skips links that change something."""
