"""A job's beginning (`intake`) and what its results mean (`assessment`). The checking in between is in `crawl`."""
