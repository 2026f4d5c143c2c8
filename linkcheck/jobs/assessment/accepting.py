"""Choosing the findings to accept."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence

from linkcheck.core import urls
from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.findings import FAILING
from linkcheck.core.model.jobs import JobState
from linkcheck.core.model.results import Result, shown
from linkcheck.core.text import encodable, excerpt
from linkcheck.jobs.assessment import accepted_file
from linkcheck.jobs.assessment.source import Source


def candidates(source: Source, named: Sequence[str]) -> Iterable[Result]:
    """The results that `entries` needs of a job, which spares reading the others."""
    if source.status().state is not JobState.DONE:
        return source.results()
    if not named:
        return source.results(FAILING)
    wanted = _wanted(named)
    return filter(None, source.look_up([url for url in source.urls() if not wanted.isdisjoint(_names(url))]))


def entries(
    results: Iterable[Result],
    named: Sequence[str],
    note: str,
    until: object,
    known: Iterable[AcceptedLink],
    as_of: str | None = None,
) -> list[AcceptedLink]:
    """Builds entries for the `named` links (as a report shows them), or else for all that still fail the run.

    A link does not fail if one of the `known` entries is in force for it on the day `as_of`, by default today.
    An entry that replaces a known one keeps its note and a last day that is still ahead, unless others are given.
    """
    day, today = accepted_file.last_day(until) if until else None, dt.datetime.now(dt.UTC).date().isoformat()
    if day and day < today:
        raise UsageError(f"until: {day} has passed")
    by_url, results, built = {entry.url: entry for entry in known}, _finished(results), []
    for result in _named(results, named) if named else (each for each in results if each.is_broken):
        old = by_url.get(urls.without_userinfo(result.url))
        if old is None:
            built.append(AcceptedLink.of(result, encodable(note), day))
        elif named or old.lapse(result, as_of or today):
            day_ahead = old.until if old.until and old.until >= today else None
            built.append(AcceptedLink.of(result, encodable(note) or old.note, day or day_ahead))
    return built


def _finished(results: Iterable[Result]) -> Iterator[Result]:
    """Refuses an unfinished job. An audit has no referrers until it ends, so its entries would apply to any page."""
    for result in results:
        if result.reason == "not_checked":
            raise UsageError("the run has not finished; resume it, and accept its findings then")
        yield result


def _wanted(named: Sequence[str]) -> set[str]:
    return {name.removeprefix("./") for name in named}


def _names(url: str) -> set[str]:
    return {url, shown(url), urls.without_userinfo(url)}


def _named(results: Iterable[Result], named: Sequence[str]) -> list[Result]:
    wanted, found = _wanted(named), {}
    for result in results:
        for name in wanted & _names(result.url):
            found[name] = result
    for name in sorted(wanted):
        label = excerpt(urls.without_password(name), 200)
        if name not in found:
            raise UsageError(f"the run has no link {label}; give it as the report shows it")
        if not AcceptedLink.of(found[name], "", None).is_needed_for(found[name]):
            raise UsageError(f"{label} is {found[name].verdict}, so there is nothing to accept")
    return list(found.values())
