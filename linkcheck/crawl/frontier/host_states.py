"""A worker's copies of the hosts' states, and the changes that it has yet to report to Redis."""

import msgspec
from cachetools import LRUCache

from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.hosts.pacing import Pace
from linkcheck.crawl.frontier.clock import Clock
from linkcheck.store.messages import HostUpdate, to_json

_KEPT = 900  # seconds
_KEPT_ONCE_CUT = 35 * 86_400  # so that the next weekly or monthly run starts at the rate that was learned
_CLOCK_SLACK = 5.0

_decoder = msgspec.json.Decoder(HostState)


class HostStates:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._states = LRUCache[str, HostState](4096)
        self._changed: dict[str, HostState] = {}
        self._holds: dict[str, float] = {}

    def get(self, key: str) -> HostState | None:
        return self._states.get(key)

    def adopt(self, key: str, stored: str, start_rate: float) -> HostState:
        """The newer of our copy and the one that came with a lease."""
        state, now = self._newer(key, stored, start_rate), self._clock.now()
        if max(state.pace.cut_at, state.pace.answered_at, state.pace.refused_at) > now + _CLOCK_SLACK:
            # Redis's clock has stepped back. With its old times, the state would ignore every reply until then.
            pace = Pace(rate=state.pace.rate, cuts=state.pace.cuts, cut_at=min(state.pace.cut_at, now))
            state = HostState(state.serial + 1, pace, groups=state.groups)
        self._states[key] = state
        return state

    def _newer(self, key: str, stored: str, start_rate: float) -> HostState:
        ours = self._states.get(key)
        if stored:
            theirs = _decoder.decode(stored)
            return ours if ours and ours.version >= theirs.version else theirs
        if ours and (key in self._changed or ours.serial < 20):
            # Redis has no state. A young one of ours is still on its way there, but an old one has expired.
            return ours
        return HostState(pace=Pace(rate=start_rate))

    def change(self, key: str, state: HostState, hold_until: float = 0.0) -> None:
        state.serial += 1
        state.quiet_until = max(state.quiet_until, hold_until, state.refuses_until)
        self._changed[key] = state
        if hold_until:
            self._holds[key] = max(hold_until, self._holds.get(key, 0.0))

    def take_updates(self) -> list[HostUpdate]:
        updates = [
            HostUpdate(
                key,
                state.version,
                to_json(state),
                state.pace.delay,
                self._kept_for(state),
                state.breaker.times_opened > 0 or state.refuses_until > self._clock.now(),
                " ".join(state.groups) or None,
                self._holds.get(key),
                state.pace.most_open,
            )
            for key, state in self._changed.items()
        ]
        self._changed, self._holds = {}, {}
        return updates

    def _kept_for(self, state: HostState) -> int:
        if state.pace.cuts and not state.pace.is_tentative:
            return _KEPT_ONCE_CUT
        return _KEPT + max(0, int(state.quiet_until - self._clock.now()))
