"""What every writer reads from."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from linkcheck.core import urls
from linkcheck.core.model.changes import Diff
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.jobs import JobState
from linkcheck.core.model.results import Result
from linkcheck.core.options import values as option_values
from linkcheck.jobs import comparison
from linkcheck.store import results
from linkcheck.store.jobs import Job


def checked_filter(only: str | Collection[str]) -> frozenset[str]:
    try:
        return frozenset(option_values.several(option_values.result_filter, commas=True)(only))
    except ValueError as error:
        raise UsageError(f"only: {error}") from None


class Report:
    def __init__(self, job: Job, only: str | Collection[str] = (), all_referrers: bool = False) -> None:
        self.job, self.only, self.all_referrers = job, checked_filter(only), all_referrers
        self.status = job.status()

    def keeps(self, result: Result) -> bool:
        return not self.only or result.matches(self.only)

    def results(self, all_referrers: bool = False) -> Iterator[Result]:
        return filter(self.keeps, results.in_order(self.job, all_referrers or self.all_referrers))

    def findings(self, all_referrers: bool = False) -> Iterator[Result]:
        """For formats that list only what needs attention, unless a filter says what that is."""
        for result in self.results(all_referrers):
            if self.only or (result.verdict not in (Verdict.OK, Verdict.SKIPPED) and result.reason != "not_checked"):
                yield result

    @cached_property
    def changes(self) -> Diff | None:
        baseline = self.job.baseline()
        return comparison.diff(baseline, self.job) if baseline else None

    @property
    def notices(self) -> list[str]:
        status = self.status
        if status.state is JobState.DONE:
            return status.notices
        return [
            f"This report is partial: {status.finished:,} of {status.total:,} URLs have been checked.",
            *status.notices,
        ]


def shown(url: str) -> str:
    """A file by its path from the working folder, and a URL without its password."""
    if not url.startswith("file:///"):
        return urls.without_password(url)
    target, mark, fragment = url.partition("#")
    path = Path(unquote(target.removeprefix("file://")))
    return (os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)) + mark + fragment
