"""A worker's copy of the hosts' states, and the changes that it still has to report."""

import msgspec

from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.recent import Recent
from linkcheck.crawl.frontier.clock import Clock
from linkcheck.store.messages import Closure, HostUpdate, to_json

_KEPT = 900  # seconds
_KEPT_ONCE_CUT = 35 * 86_400  # a rate that was learned the hard way serves the next weekly or monthly run

_decoder = msgspec.json.Decoder(HostState)


class HostLedger:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._states: Recent[HostState] = Recent(4096)
        self._changed: dict[str, HostState] = {}
        self._holds: dict[str, float] = {}
        self._closures: dict[str, Closure] = {}

    def get(self, key: str) -> HostState | None:
        return self._states.get(key)

    def adopt(self, key: str, stored: str, start_rate: float) -> HostState:
        """The newer of our copy and the one that came with a claim."""
        ours = self._states.get(key)
        if stored:
            theirs = _decoder.decode(stored)
            return ours if ours and ours.version >= theirs.version else self._states.put(key, theirs)
        if ours and (key in self._changed or ours.serial < 20):
            return ours  # it has not reached Redis yet; one with a longer history has expired there
        state = HostState()
        state.pace.rate = start_rate
        return self._states.put(key, state)

    def change(self, key: str, state: HostState, hold_until: float = 0.0, closed: Closure | None = None) -> None:
        state.serial += 1
        state.quiet_until = max(state.quiet_until, hold_until, closed.until_ if closed else 0.0)
        self._changed[key] = state
        if hold_until:
            self._holds[key] = max(hold_until, self._holds.get(key, 0.0))
        if closed:
            self._closures[key] = closed

    def take_updates(self) -> list[HostUpdate]:
        updates = [
            HostUpdate(
                key,
                state.version,
                to_json(state),
                state.pace.delay,
                self._kept_for(state),
                state.breaker.trials > 0,
                " ".join(state.families) or None,
                self._holds.get(key),
                self._closures.get(key),
                state.pace.most_open,
            )
            for key, state in self._changed.items()
        ]
        self._changed, self._holds, self._closures = {}, {}, {}
        return updates

    def _kept_for(self, state: HostState) -> int:
        if state.pace.cuts and not state.pace.is_tentative:
            return _KEPT_ONCE_CUT
        return _KEPT + max(0, int(state.quiet_until - self._clock.now()))
