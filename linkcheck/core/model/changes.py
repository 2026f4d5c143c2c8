"""What changed between two runs."""

from dataclasses import dataclass, field
from typing import Any

from linkcheck.core.model.results import Result, result_from_row

KINDS = ("newly_broken", "fixed", "still_broken")


@dataclass(frozen=True)
class Change:
    url: str
    since: str | None  # when its current streak of failures began
    before: Result | None  # None where the old job did not have it
    after: Result | None  # None where the new job no longer has it
    new_pages: list[str] = field(default_factory=list)  # of a link that was already broken: the pages it has spread to

    def to_dict(self) -> dict[str, Any]:
        before, after = (result and result.to_dict() for result in (self.before, self.after))
        return {"url": self.url, "since": self.since, "before": before, "after": after, "new_pages": self.new_pages}


@dataclass(frozen=True)
class Outline:
    """What reports say of a `Diff`. It holds no results, so a job with many failures does not fill the memory."""

    old: str | None
    old_at: str | None
    counts: dict[str, int]
    new_pages: dict[str, list[str]] = field(default_factory=dict)  # by URL, as in `Change`

    @property
    def heading(self) -> str:
        """For a report's readers, to whom a job's id or a local path means nothing."""
        at = self.old_at
        return f"Since the run of {at[:10]} at {at[11:16]} UTC" if at else "Since the last run"

    @property
    def tally(self) -> str:
        return ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in self.counts.items())


@dataclass(frozen=True)
class Diff:
    old: str | None
    new: str
    newly_broken: list[Change] = field(default_factory=list)
    fixed: list[Change] = field(default_factory=list)
    still_broken: list[Change] = field(default_factory=list)
    old_at: str | None = None  # when the old job ran

    @property
    def counts(self) -> dict[str, int]:
        return {kind: len(getattr(self, kind)) for kind in KINDS}

    @property
    def tally(self) -> str:
        return Outline(self.old, self.old_at, self.counts).tally

    def to_dict(self) -> dict[str, Any]:
        changes = {kind: [each.to_dict() for each in getattr(self, kind)] for kind in KINDS}
        return {"old": self.old, "old_at": self.old_at, "new": self.new, **changes}


def diff_from_dict(data: dict[str, Any]) -> Diff:
    def change(row: dict[str, Any]) -> Change:
        before, after = (row[side] and result_from_row(row[side]) for side in ("before", "after"))
        return Change(row["url"], row["since"], before, after, row.get("new_pages", []))

    changes = {kind: [*map(change, data[kind])] for kind in KINDS}
    return Diff(data["old"], data["new"], old_at=data.get("old_at"), **changes)
