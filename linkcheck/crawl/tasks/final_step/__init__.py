"""A job's last task: once every page is in, it works out referrers, missing fragments, orphans and moves."""
