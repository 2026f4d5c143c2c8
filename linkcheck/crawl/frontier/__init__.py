"""A worker's side of the frontier, the queues in Redis. `client` leases tasks and reports on them, each as a
`visit`."""
