"""What a job was asked to do. It is stored when the job is created, and never changes."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from linkcheck.core.options.declarations import Options
from linkcheck.core.options.ignore import IgnorePolicy


@dataclass
class JobSpec:
    audit: bool = False
    sources: list[str] = field(default_factory=list)  # what the input was, for people
    starts: list[str] = field(default_factory=list)  # an audit's start URLs
    stored_options: dict[str, Any] = field(default_factory=dict, repr=False)
    public_only: bool = False  # not even a listed URL may be private
    trace: bool = False
    schedule: str | None = None
    fingerprint: str = ""  # of the input, to tell a repeated command from another under the same name
    planned: bool = False  # its input is a redirect map
    keeps_titles: bool = False  # also those of pages that are not crawled
    rechecks: bool = False  # it takes over what was `ok` in its baseline
    locked: list[str] = field(default_factory=list)  # not stored: the options that need another key, and are left out

    @cached_property
    def options(self) -> Options:
        return Options().updated(self.stored_options)

    @cached_property
    def ignore(self) -> IgnorePolicy:
        return IgnorePolicy(self.options.exclude, self.options.exclude_domain, self.options.ignore_status)

    @property
    def crawls(self) -> bool:
        return self.audit or bool(self.options.depth)
