"""Choosing the findings to accept."""

import datetime as dt
from collections.abc import Iterable, Iterator, Sequence

from linkcheck.core import urls
from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.results import Result, shown
from linkcheck.core.text import encodable, excerpt
from linkcheck.jobs.assessment import accepted_file


def entries(results: Iterable[Result], named: Sequence[str], note: str, until: object) -> list[AcceptedLink]:
    """Builds entries for the `named` links (as a report shows them), or for all failing links if none is named."""
    day = accepted_file.last_day(until) if until else None
    if day and day < dt.datetime.now(dt.UTC).date().isoformat():
        raise UsageError(f"until: {day} has passed")
    results = _finished(results)
    chosen = _named(results, named) if named else (result for result in results if result.is_broken)
    return [AcceptedLink.of(result, encodable(note), day) for result in chosen]


def _finished(results: Iterable[Result]) -> Iterator[Result]:
    """Refuses an unfinished job. An audit has no referrers until it ends, so its entries would apply to any page."""
    for result in results:
        if result.reason == "not_checked":
            raise UsageError("the run has not finished; resume it, and accept its findings then")
        yield result


def _named(results: Iterable[Result], named: Sequence[str]) -> list[Result]:
    wanted, found = {name.removeprefix("./") for name in named}, {}
    for result in results:
        for name in wanted & {result.url, shown(result.url), urls.without_userinfo(result.url)}:
            found[name] = result
    for name in sorted(wanted):
        label = excerpt(urls.without_password(name), 200)
        if name not in found:
            raise UsageError(f"the run has no link {label}; give it as the report shows it")
        if not AcceptedLink.of(found[name], "", None).is_needed_for(found[name]):
            raise UsageError(f"{label} is {found[name].verdict}, so there is nothing to accept")
    return list(found.values())
