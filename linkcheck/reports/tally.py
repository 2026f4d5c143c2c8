"""Counts and examples of a report's results, by cause. They are gathered while the report is written."""

from collections import Counter, defaultdict
from collections.abc import Collection

from linkcheck.core.model.results import Result

SHOW_ALL_UP_TO = 20  # with more findings than this, each cause shows only a few examples
EXAMPLES = 3


class Tally:
    def __init__(self, only: Collection[str]) -> None:
        self._only = only
        self.causes, self.warnings = Counter[str](), Counter[str]()
        self.accepted: list[Result] = []
        self.changed: list[Result] = []
        self._examples: dict[tuple[str, bool], list[Result]] = defaultdict(list)  # by cause, and whether they are new
        self._lone = Counter[tuple[str, bool]]()

    def add(self, result: Result) -> None:
        if result.accepted and "accepted" not in self._only:
            self.accepted.append(result)
            return
        self.causes[result.reason] += 1
        if result.warnings:
            self.warnings.update(notice.code for notice in result.warnings)
            if len(self.changed) < EXAMPLES and not self._only and result.has_changed:
                self.changed.append(result)
        kind = result.reason, result.change == "new"
        if self._only or result.group or self._lone[kind] <= SHOW_ALL_UP_TO:
            self._examples[kind].append(result)
            self._lone[kind] += not result.group

    def examples(self, reason: str) -> list[Result]:
        """The new ones come first. With a filter, these are all of the cause's results."""
        return self._examples[reason, True] + self._examples[reason, False]
