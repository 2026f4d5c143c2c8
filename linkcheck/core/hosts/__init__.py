"""How each host is treated: how fast it is asked, when a URL is tried again, and through which proxy.

After each reply, `feedback` updates the `HostState` and returns advice, from which `retry_decision` makes another try
or a verdict. A host is given up in one of two ways: by `pacing` if it throttles us for too long, or by
`circuit_breaker` if it keeps failing in other ways. `routing` chooses proxies. Redis stores the state and enforces the
delay. A "backoff unit" is the `retry_backoff` option, by default 1 s.
"""
