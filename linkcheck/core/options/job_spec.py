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
    is_second_look: bool = False  # it checks again the new failures of a run of `schedule`
    public_targets: bool | None = None  # like `public_only`, for webhooks and chats; None for the same as that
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

    @property
    def has_final_step(self) -> bool:
        """If so, its results are complete only when it has ended."""
        return self.crawls or self.options.suggest_moved

    @property
    def is_a_run(self) -> bool:
        """Whether it is one of a schedule's runs."""
        return self.schedule is not None and not self.is_second_look

    @property
    def has_public_targets(self) -> bool:
        return self.public_only if self.public_targets is None else self.public_targets

    def looks_for(self, reason: str) -> bool:
        """Whether its options let it find such a fault. If not, its `ok` does not show that the fault is gone."""
        if reason.startswith("certificate_"):
            return not self.options.insecure
        if reason == "mixed_content":
            return self.crawls
        if reason in ("wrong_target", "wrong_status"):
            return self.planned
        if reason in ("soft_404", "parked", "taken_over"):
            return self.options.soft_404
        return reason != "missing_fragment" or self.options.fragments
