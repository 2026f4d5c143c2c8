"""A job's name and status, as users see them."""

import unicodedata
from dataclasses import dataclass
from enum import StrEnum

from linkcheck.core.model.errors import UsageError

LONGEST_JOB_NAME = 100
MOSTLY = 9  # at this many unverified links per verified one, a job has checked almost nothing


def is_next_to_nothing(verified: int, unverified: int) -> bool:
    return unverified >= max(MOSTLY * verified, 1)


class JobState(StrEnum):
    LOADING = "loading"
    RUNNING = "running"
    CANCELLED = "cancelled"
    DONE = "done"


@dataclass(frozen=True)
class WaitingHost:
    """A host that the job still has URLs for."""

    host: str
    queued: int
    rate: float
    state: str  # "steady", "throttled" or "set aside"
    why: str


@dataclass(frozen=True)
class Node:
    """A live worker."""

    id: str
    open_requests: int


@dataclass(frozen=True)
class JobStatus:
    id: str
    state: JobState
    kind: str  # "list" or "audit"
    sources: list[str]
    total: int
    finished: int
    counts: dict[str, int]
    created_at: str
    finished_at: str | None
    elapsed_s: float
    schedule: str | None
    baseline: str | None
    notices: list[str]  # messages for the user, such as a crawl cut short or a proxy's bad credentials
    incomplete: bool  # part of the work could not be done, such as reading an audit's start page
    proxy_bytes: dict[str, int]
    waiting: list[WaitingHost]
    accepted: int = 0  # how many of the broken and unreachable are accepted
    growing: str | None = None  # while a crawl runs: the commonest pattern among its newest URLs
    finishing: str | None = None  # once its URLs are checked: what its final step is doing

    @property
    def tally(self) -> str:
        return ", ".join(f"{count:,} {verdict}" for verdict, count in self.counts.items() if count) or "no results"

    @property
    def failing(self) -> int:
        """The number of broken and unreachable links that are not accepted."""
        return self.counts["broken"] + self.counts["unreachable"] - self.accepted

    @property
    def saw_little(self) -> bool:
        """Whether so little was verified that the number of failures is meaningless."""
        blocked, verified = self.counts["blocked"], sum(self.counts[each] for each in ("ok", "broken", "unreachable"))
        return self.incomplete or 2 * self.counts["unknown"] > self.total or is_next_to_nothing(verified, blocked)

    @property
    def is_over(self) -> bool:
        return self.state in (JobState.DONE, JobState.CANCELLED)


def name_as_text(name: object) -> str:
    """The name as it is stored. "ü" may be typed as one character or as two, and both mean the same name."""
    if not isinstance(name, str):
        raise UsageError(f"give the job's id or the schedule's name as a string, not {type(name).__name__}")
    return unicodedata.normalize("NFC", name)


def is_name(text: str) -> bool:
    """Names need no quotes in a shell. Many scripts write their vowels as marks (category M), so those count too."""
    are_allowed = (each.isalnum() or each in "._-" or unicodedata.category(each)[0] == "M" for each in text)
    return len(text) <= LONGEST_JOB_NAME and text[:1].isalnum() and all(are_allowed)


def checked_name(name: str) -> str:
    """Returns the name as it is stored."""
    if not is_name(name := name_as_text(name)):
        raise UsageError(
            f"the name {name[:LONGEST_JOB_NAME]!r} must be up to {LONGEST_JOB_NAME} letters, digits, dots, dashes "
            "and underscores, and start with a letter or digit"
        )
    return name


@dataclass(frozen=True)
class ProxyStatus:
    label: str  # host and port, and never the credentials
    state: str  # "healthy", "cooling off" or "on trial"
    why: str
