"""How a visit ends. Each ends in exactly one of these, and `crawl.frontier.settling` alone says what Redis is told."""

from dataclasses import dataclass

from linkcheck.core.model.findings import Finding
from linkcheck.core.model.task import Task


@dataclass(frozen=True, slots=True)
class Done:
    """The URL has its verdict."""

    finding: Finding
    for_the_rest: Finding | None = None  # what the job's other URLs on this origin get, without a request


@dataclass(frozen=True, slots=True)
class Retry:
    """The task goes back to the frontier, and is fetched when the wait is over and its host allows."""

    wait: float = 0.0
    for_the_rest: Finding | None = None
    goes_last: bool = False  # behind its host's other tasks, and not before them; only without a wait


@dataclass(frozen=True, slots=True)
class Redirect:
    """The task goes on at another URL, under that host's pace."""

    url: str


@dataclass(frozen=True, slots=True)
class Await:
    """The task waits in Redis until `helper`, which the whole job shares, has fetched `url`."""

    url: str
    helper: Task
    for_the_rest: Finding | None = None


@dataclass(frozen=True, slots=True)
class Render:
    """The task waits for a worker that has a browser."""


@dataclass(frozen=True, slots=True)
class Established:
    """A helper has its fact, and the tasks that waited for it go on."""

    fact: str
    for_the_rest: Finding | None = None
    reopens_lane: bool = False


def is_provisional(for_the_rest: Finding) -> bool:
    """True for a host that was given up, and may yet come back. Such a finding carries the time at which it was."""
    return for_the_rest.checked_at > 0


Outcome = Done | Retry | Redirect | Await | Render | Established
