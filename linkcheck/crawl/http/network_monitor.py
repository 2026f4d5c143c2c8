"""Compares the replies from all of a worker's hosts, for signs that its own network is at fault."""

import asyncio
import socket
import time
from collections import Counter

from cachetools import TTLCache

from linkcheck.core import urls
from linkcheck.core.hosts.interception import Connectivity, Signature, SignatureLog

_LONGEST_WAIT, _POLL = 2.0, 0.02
_LATELY = 10.0


class NetworkMonitor:
    def __init__(self) -> None:
        self._signatures = SignatureLog()
        self._busy = Counter[str]()  # how many visits are open on each host
        self._cleared: TTLCache[str, bool] = TTLCache(1024, 30)  # hosts that were lately found not to be intercepted
        self._verified_at = 0.0  # the last reply over verified HTTPS
        self.connectivity = Connectivity()
        self.answered_start = 0.0  # when the latest request that got an answer began, by Redis's clock

    def enter(self, host: str) -> None:
        self._busy[host] += 1

    def leave(self, host: str) -> None:
        self._busy[host] -= 1
        if not self._busy[host]:
            del self._busy[host]

    def answered(self, started: float, is_verified: bool) -> None:
        self.answered_start = max(self.answered_start, started)
        if is_verified:
            self._verified_at = time.monotonic()
            self._signatures.clear()

    def others_answer(self, now: float) -> bool:
        return now - self.answered_start < _LATELY

    def is_alone(self, host: str) -> bool:
        """With one host active, a captive portal can't be detected."""
        return self._busy.keys() <= {host} and self._signatures.is_empty

    async def is_intercepted(self, host: str, signature: Signature, since: float) -> bool:
        """Waits a moment to see whether other hosts show the same signature. A reply over verified HTTPS after
        `since` proves that nothing intercepts."""
        began = time.monotonic()
        if self._verified_at >= since:
            return False
        self._signatures.add(signature, urls.registrable_domain(host))
        if host not in self._cleared:
            self.leave(host)
            try:
                while (
                    self._verified_at < since
                    and self._busy.keys() - {host}
                    and time.monotonic() - began < _LONGEST_WAIT
                ):
                    await asyncio.sleep(_POLL)
            finally:
                self.enter(host)
        if self._signatures.points_to_interceptor(signature):
            return True
        self._cleared[host] = True
        return False


def has_route(address: str) -> bool:
    """Whether this machine's routing table has a way there. Connecting a datagram socket sends nothing."""
    try:
        with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect((address, 80))
    except OSError:
        return False
    return True
