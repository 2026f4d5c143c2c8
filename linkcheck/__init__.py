"""Checks long lists of URLs and audits whole sites. `__all__` is the public API; submodules are private."""

from importlib import import_module
from typing import TYPE_CHECKING

from linkcheck.core.version import VERSION as __version__

if TYPE_CHECKING:
    from linkcheck.api.async_checker import AsyncLinkChecker, LinkCheckResult, LinkKind, LinkStatus
    from linkcheck.api.client import Client
    from linkcheck.api.results import Results
    from linkcheck.core.changes import Change, Diff
    from linkcheck.core.errors import JobExistsError, JobNotFoundError, LinkCheckError, RunError, UsageError
    from linkcheck.core.findings import Hop, Notice, Referrer, Verdict
    from linkcheck.core.ignore import IgnorePolicy
    from linkcheck.core.jobs import JobState, JobStatus, Node, Schedule, WaitingHost
    from linkcheck.core.results import Result

__all__ = [
    "AsyncLinkChecker",
    "Change",
    "Client",
    "Diff",
    "Hop",
    "IgnorePolicy",
    "JobExistsError",
    "JobNotFoundError",
    "JobState",
    "JobStatus",
    "LinkCheckError",
    "LinkCheckResult",
    "LinkKind",
    "LinkStatus",
    "Node",
    "Notice",
    "Referrer",
    "Result",
    "Results",
    "RunError",
    "Schedule",
    "UsageError",
    "Verdict",
    "WaitingHost",
    "__version__",
]

# Loaded on first use, so that a worker does not pay for the client, nor the client for a worker.
_HOMES = (
    "core.errors",
    "core.findings",
    "core.ignore",
    "core.results",
    "core.changes",
    "core.jobs",
    "api.results",
    "api.client",
    "api.async_checker",
)


def __getattr__(name: str) -> object:
    for home in _HOMES if name in __all__ else ():
        if hasattr(module := import_module(f"linkcheck.{home}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'linkcheck' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
