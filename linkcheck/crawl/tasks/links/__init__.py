"""What the links on a crawled page, and redirects, add to the job."""
