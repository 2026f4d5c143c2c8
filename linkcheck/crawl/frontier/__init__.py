"""A worker's end of the frontier: taking leases, settling them, and its copies of what the fleet knows."""
