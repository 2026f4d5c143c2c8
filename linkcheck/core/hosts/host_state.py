"""All that the fleet knows about a host, or about a family of hosts that may share a limit."""

from enum import StrEnum

from msgspec import Struct, field

from linkcheck.core.hosts.circuit_breaker import Breaker
from linkcheck.core.hosts.pacing import Pace


class Route(StrEnum):
    DIRECT = "direct"
    TRIAL = "trial"  # it can't be reached, and its URLs try the proxies one at a time
    PROXY = "proxy"  # it blocks us or can't be reached, and a proxy got through
    NO_USE = "no_use"  # proxies fared no better


class HostState(Struct, omit_defaults=True):
    """Stored as JSON under the host's name. Each worker has a copy, and reports its changes."""

    serial: int = 0  # counts the changes
    pace: Pace = field(default_factory=Pace)
    breaker: Breaker = field(default_factory=Breaker)
    families: list[str] = []
    route: Route = Route.DIRECT
    routed_at: float = 0.0
    proxy_misses: float = 0.0  # in the trial
    exit: int = 0  # raised whenever a proxy's exit meets a wall here, to get another
    own_refusals: int = 0  # how often lately a refusal has proved to be the page's own
    took_burst_at: float = 0.0  # when it last served two controls in a row
    quiet_until: float = 0.0  # the end of its last pause, which this state must outlive
    refuses_until: float = 0.0  # it asked for a pause that no job waits for, and gets one request at a time till then
    why: str = ""  # the last push-back or failure, for people

    @property
    def version(self) -> int:
        """Of two workers' copies the higher wins, so that no cut is ever overwritten by good news."""
        return self.pace.cuts * 10**9 + self.serial
