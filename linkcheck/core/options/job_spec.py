"""What a job was asked to do. It is stored when the job is created, and never changes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from linkcheck.core.options.declarations import Options
from linkcheck.core.options.ignore import IgnorePolicy


@dataclass
class JobSpec:
    audit: bool = False
    sources: list[str] = field(default_factory=list)  # a description of the input, for display
    starts: list[str] = field(default_factory=list)  # an audit's start URLs
    stored_options: dict[str, Any] = field(default_factory=dict, repr=False)
    public_only: bool = False  # refuse private addresses even for listed URLs
    trace: bool = False
    schedule: str | None = None
    fingerprint: str = ""  # a hash of the input, to tell a rerun from different input under the same name
    planned: bool = False  # its input is a redirect map
    keeps_titles: bool = False  # record titles even of pages that are not crawled
    rechecks: bool = False  # links that were `ok` in the baseline are copied, not fetched
    locked: list[str] = field(default_factory=list)  # not stored: secret options that our key can't decrypt

    @cached_property
    def options(self) -> Options:
        return Options().updated(self.stored_options)

    @cached_property
    def ignore(self) -> IgnorePolicy:
        return IgnorePolicy(self.options.exclude, self.options.exclude_domain, self.options.ignore_status)

    @property
    def crawls(self) -> bool:
        return self.audit or bool(self.options.depth)
