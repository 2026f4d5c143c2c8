"""Checks long lists of URLs and audits whole sites. `__all__` is the public API; submodules are private."""

from importlib import import_module
from typing import TYPE_CHECKING

from linkcheck.core.version import VERSION as __version__

if TYPE_CHECKING:
    from linkcheck.client.async_checker import AsyncLinkChecker, LinkCheckResult, LinkKind, LinkStatus
    from linkcheck.client.async_client import AsyncClient
    from linkcheck.client.client import Client
    from linkcheck.client.option_types import ClientOptions, JobOptions
    from linkcheck.client.results import Results
    from linkcheck.core.model.changes import Change, Diff
    from linkcheck.core.model.errors import JobExistsError, JobNotFoundError, LinkCheckError, RunError, UsageError
    from linkcheck.core.model.findings import Hop, Notice, Referrer, Verdict
    from linkcheck.core.model.jobs import JobState, JobStatus, Node, WaitingHost
    from linkcheck.core.model.results import Result, Spell
    from linkcheck.core.model.schedules import RunSummary, Schedule
    from linkcheck.core.options.ignore import IgnorePolicy

__all__ = [
    "AsyncClient",
    "AsyncLinkChecker",
    "Change",
    "Client",
    "ClientOptions",
    "Diff",
    "Hop",
    "IgnorePolicy",
    "JobExistsError",
    "JobNotFoundError",
    "JobOptions",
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
    "RunSummary",
    "Schedule",
    "Spell",
    "UsageError",
    "Verdict",
    "WaitingHost",
    "__version__",
]

# The modules that define the public names. Importing them on first use keeps a worker from loading the client.
_PUBLIC_MODULES = (
    "core.model.errors",
    "core.model.findings",
    "core.options.ignore",
    "core.model.results",
    "core.model.changes",
    "core.model.jobs",
    "core.model.schedules",
    "client.results",
    "client.option_types",
    "client.client",
    "client.async_client",
    "client.async_checker",
)


def __getattr__(name: str) -> object:
    for path in _PUBLIC_MODULES if name in __all__ else ():
        if hasattr(module := import_module(f"linkcheck.{path}"), name):
            return getattr(module, name)
    raise AttributeError(f"module 'linkcheck' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
