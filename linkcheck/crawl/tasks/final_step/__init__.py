"""A crawl's last task: once every page is in, it works out referrers, missing fragments and orphans."""
