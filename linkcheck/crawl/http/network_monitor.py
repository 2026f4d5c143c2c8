"""Watching a worker's replies as a whole, for signs that its own network is at fault."""

import asyncio
import socket
import time
from collections import Counter

from linkcheck.core import urls
from linkcheck.core.hosts.interception import Mark, Sightings, WayOut
from linkcheck.core.recent import Recent

_LONGEST_WAIT, _POLL = 2.0, 0.02
_ACQUITTED_FOR = 30.0
_LATELY = 10.0


class Lookout:
    def __init__(self) -> None:
        self._sightings = Sightings()
        self._busy = Counter[str]()  # by host, the visits that may yet bring evidence
        self._acquitted: Recent[float] = Recent(1024)
        self._verified_at = 0.0
        self.way_out = WayOut()
        self.answered_start = 0.0  # when the latest request that got an answer began, by the fleet's clock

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
            self._sightings.clear()

    def others_answer(self, now: float) -> bool:
        return now - self.answered_start < _LATELY

    def is_alone(self, host: str) -> bool:
        """Then no mark can be shared."""
        return self._busy.keys() <= {host} and self._sightings.is_empty

    async def is_intercepted(self, host: str, mark: Mark, since: float) -> bool:
        """Waits a moment for the other hosts' replies. One over verified HTTPS after `since` settles it."""
        began = time.monotonic()
        if self._verified_at >= since:
            return False
        self._sightings.add(mark, urls.registrable_domain(host))
        if began - (self._acquitted.get(host) or -_ACQUITTED_FOR) >= _ACQUITTED_FOR:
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
        if self._sightings.is_interceptors(mark):
            return True
        self._acquitted.put(host, began)
        return False


def has_route(address: str) -> bool:
    """By this machine's own table. Connecting a datagram socket sends nothing."""
    try:
        with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.connect((address, 80))
    except OSError:
        return False
    return True
