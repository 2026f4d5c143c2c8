"""What all workers know about one host, or about a host group: hosts on one domain or address."""

from enum import StrEnum

from msgspec import Struct, field

from linkcheck.core.hosts.circuit_breaker import CircuitBreaker
from linkcheck.core.hosts.pacing import Pace


class Route(StrEnum):
    DIRECT = "direct"
    TRIAL = "trial"  # we can't reach it directly, and are finding out whether a proxy can
    PROXY = "proxy"  # it blocks us or can't be reached, and a proxy got through
    NO_USE = "no_use"  # proxies fared no better


class HostState(Struct, omit_defaults=True, rename={"groups": "families", "page_refusals": "own_refusals"}):
    """Stored in Redis as JSON under the host's name. Each worker has a copy, and reports its changes."""

    serial: int = 0  # counts the changes
    pace: Pace = field(default_factory=Pace)
    breaker: CircuitBreaker = field(default_factory=CircuitBreaker)
    groups: list[str] = []  # the keys of the host groups that it belongs to
    route: Route = Route.DIRECT
    routed_at: float = 0.0
    trial_reason: str = "host_down"  # what its URLs get if the proxies fail too
    proxy_misses: float = 0.0  # how often proxies failed to reach it while its route was TRIAL
    exit: int = 0  # raised when a bot wall blocks a proxy's exit address, so that we get another
    page_refusals: int = 0  # refusals that canaries showed to be about one page; a refused canary lowers it
    took_burst_at: float = 0.0  # when it last served two canary requests in a row
    quiet_until: float = 0.0  # when its latest pause ends; Redis keeps this state at least that long
    refuses_until: float = 0.0  # the end of a Retry-After too long to wait for; till then, one request at a time
    why: str = ""  # the last refusal or failure, to show in a job's status

    @property
    def version(self) -> int:
        """Of two workers' copies the higher version wins. One that has cut the rate beats any that has not."""
        return self.pace.cuts * 10**9 + self.serial
