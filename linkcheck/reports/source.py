"""`Report`, the filtered view of a job's results that every writer reads."""

from collections.abc import Collection, Iterable, Iterator

from linkcheck.core import urls
from linkcheck.core.model.changes import Outline
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.findings import Referrer, Verdict
from linkcheck.core.model.jobs import JobState
from linkcheck.core.model.results import Result
from linkcheck.core.options import values as option_values
from linkcheck.jobs.assessment.assessment import Assessment, verdicts_for
from linkcheck.reports.look import Look
from linkcheck.reports.tally import Tally

_STANDINGS = ("new", "still", "fixed", "accepted")
_NEED_ATTENTION = frozenset(Verdict) - {Verdict.OK, Verdict.SKIPPED}


def checked_filter(only: str | Collection[str]) -> frozenset[str]:
    def word(value: object) -> str:
        return str(value) if value in _STANDINGS else option_values.result_filter(value)

    try:
        return frozenset(option_values.several(word, commas=True)(only))
    except ValueError as error:
        raise UsageError(f"only: {error}, nor one of {', '.join(_STANDINGS)}") from None


def shown_text(place: Referrer) -> str:
    """A link's text without any password, since the text of a bare link is its URL."""
    return urls.without_password(place.text) if "://" in place.text else place.text


def by_group(results: Iterable[Result]) -> Iterator[list[Result]]:
    """Each lone result in a list of its own, and then the groups, the smallest first."""
    groups: dict[tuple[str, str], list[Result]] = {}
    for result in results:
        if result.group:
            groups.setdefault((result.reason, result.group), []).append(result)
        else:
            yield [result]
    yield from sorted(groups.values(), key=len)


def likes(group: list[Result]) -> str:
    """What to say of the rest of a group, where only its first result is shown."""
    return f"And {len(group) - 1:,} more with the same cause: {group[0].group}." if len(group) > 1 else ""


class Report:
    """A job's assessment, with the options that select and present its results."""

    def __init__(
        self, run: Assessment, only: str | Collection[str] = (), all_referrers: bool = False, look: Look | None = None
    ) -> None:
        self.run, self.only, self.all_referrers = run, checked_filter(only), all_referrers
        self.source, self.status = run.source, run.status
        self.look = look or Look()
        self.wants_tally = False  # if so, the first writer that reads all results gathers it on the way
        self._tally: Tally | None = None

    def keeps(self, result: Result) -> bool:
        return not self.only or self.run.matches(result, self.only)

    def results(self, all_referrers: bool = False) -> Iterator[Result]:
        found = filter(self.keeps, self.run.results(all_referrers or self.all_referrers, verdicts_for(self.only)))
        return self._tallied(found) if self.wants_tally and not self._tally else found

    def _tallied(self, results: Iterable[Result]) -> Iterator[Result]:
        tally = Tally(self.only)
        for result in results:
            tally.add(result)
            yield result
        self._tally = tally

    @property
    def tally(self) -> Tally:
        if self._tally is None:
            self.wants_tally = True
            for _ in self.results():  # no writer has read them all
                pass
        assert self._tally is not None
        return self._tally

    def findings(self, all_referrers: bool = False) -> Iterator[Result]:
        """The results that match the filter or, without one, that need attention. Accepted results are left out."""
        if self.only:
            return (result for result in self.results(all_referrers) if not result.accepted)
        found = self.run.results(all_referrers or self.all_referrers, _NEED_ATTENTION)
        return (result for result in found if result.reason != "not_checked" and not result.accepted)

    def accepted_findings(self, all_referrers: bool = False) -> Iterator[Result]:
        return filter(self.keeps, self.run.accepted_results(all_referrers or self.all_referrers))

    @property
    def changes(self) -> Outline | None:
        return self.run.outline

    @property
    def notices(self) -> list[str]:
        status, notices = self.status, list(self.run.notices)
        if status.state is not JobState.DONE:
            progress = f"{status.finished:,} of {status.total:,} URLs have been checked"
            notices.insert(0, f"This report is partial: {progress}.")
        if "new" in self.only and "new" not in self.run.fail_on and not self.run.has_baseline:
            notices.append("There is no baseline, so all that fails is shown as new.")
        return notices
