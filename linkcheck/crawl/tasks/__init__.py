"""What follows a fetch: judging a reply, following a page's links, and closing a crawl."""
