"""Schedules and their clients' keys, as users see them."""

from dataclasses import dataclass, field

from linkcheck.core.model.jobs import JobStatus


@dataclass(frozen=True)
class RunSummary:
    """What a schedule keeps of a finished run, also after the job has been deleted."""

    job: str
    started_at: str
    total: int
    failing: int  # broken and unreachable links that were not accepted
    is_blind: bool  # it could not see the site or list, so its counts mean nothing
    new: int = 0  # failures since the run before, without accepted and flaky ones
    fixed: int = 0
    examples: list[str] = field(default_factory=list)  # the first few new failures


@dataclass(frozen=True)
class Schedule:
    name: str
    cron: str
    timezone: str
    kind: str  # "list" or "audit"
    sources: list[str]
    next_run_at: str | None  # None while it is paused
    runs: list[JobStatus]  # newest first
    title: str | None = None
    paused: bool = False
    trend: list[RunSummary] = field(default_factory=list)  # newest first
    troubles: list[str] = field(default_factory=list)  # why it can't run, read its list or see its site
    unsent: list[str] = field(default_factory=list)  # why messages are overdue


@dataclass(frozen=True)
class ClientKey:
    """What a key for the dashboard and the REST API may do. It is stored: only add fields."""

    id: str
    label: str
    schedules: list[str]
    may_accept: bool
    created_at: str
