"""Everything that is kept in Redis. No other package imports the Redis client.

Start at `keys` (the data layout), `connection` (the `Store`) and `jobs`. `frontier` and the scripts in `lua/` hand
tasks to workers. `embedded` runs a private server when the user names no Redis.
"""
