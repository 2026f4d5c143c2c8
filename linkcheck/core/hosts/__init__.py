"""How each host is treated: how fast it is asked, when a URL is tried again, and through which proxy.

After each reply, `feedback` updates the host's `HostState` (its `pacing` and its `circuit_breaker`) and returns advice,
from which `retry_decision` makes another try or a verdict. `routing` does the like for proxies. Redis stores the state
and enforces the delay. Waits that are given "in backoff units" are multiplied by the `retry_backoff` option, by default
1 s.
"""
