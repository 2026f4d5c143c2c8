"""Creating a job (`intake`) and interpreting its results (`assessment`). The checking itself is in `crawl`."""
