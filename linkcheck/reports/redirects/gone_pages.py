"""Reads the pages that an audit found to be gone, and what else it knows of their site."""

from dataclasses import dataclass
from enum import StrEnum

from linkcheck.core import urls
from linkcheck.core.crawling import scope
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.jobs import JobState
from linkcheck.core.model.results import Result
from linkcheck.jobs.assessment import stored_source
from linkcheck.store import results
from linkcheck.store.jobs import Job


class Kind(StrEnum):
    SURE = "sure"
    UNSURE = "unsure"
    NO_SUCCESSOR = "no_successor"
    LEFT_OUT = "left_out"  # it has a successor, but the format can't say so


_KINDS_BY_WARNING = {"moved": Kind.SURE, "maybe_moved": Kind.UNSURE}


@dataclass(frozen=True)
class GonePage:
    url: str
    kind: Kind
    successor: str = ""


def of(job: Job) -> list[GonePage]:
    """Returns them in the order of their URLs, with the sure ones first."""
    spec = job.spec()
    if spec.rechecks:
        raise UsageError(f"job {job.name} is a recheck, and only a whole audit of a site finds its gone pages")
    if not (spec.audit and spec.starts):
        raise UsageError(f"job {job.name} is no audit of a site, so it knows of no gone pages")
    if (state := job.state()) is not JobState.DONE:
        raise UsageError(f"job {job.name} is {state}, and its gone pages are known only once it has finished")
    if job.field("has_unmet_pages"):
        raise UsageError(
            f"job {job.name} saw only part of the site, so it can't tell which of the other pages are gone"
        )
    gone = sorted(url for url, _ in job.read("gone"))
    pages = map(_page, gone, stored_source.of(job).look_up(gone))
    return sorted(pages, key=lambda page: page.kind is not Kind.SURE)


def _page(url: str, result: Result | None) -> GonePage:
    if result and result.suggestion and urls.is_web(result.suggestion):
        for warning in result.warnings:  # without one of these, the suggestion is an archive's copy
            if kind := _KINDS_BY_WARNING.get(warning.code):
                return GonePage(url, kind, result.suggestion)
    return GonePage(url, Kind.NO_SUCCESSOR)


def verdicts_on_site(job: Job, pages: list[GonePage]) -> dict[str, str]:
    """The verdict on each URL of the audited site's hosts, whatever its port."""
    spec = job.spec()
    sites = {scope.of_site(_home(url)) for url in [*spec.starts, *(page.url for page in pages)]}

    def is_on_site(url: str) -> bool:
        return urls.is_web(url) and scope.is_same_site(sites, _home(url), spec.options.subdomains)

    return {url: verdict for url, verdict in results.verdicts(job) if is_on_site(url)}


def _home(url: str) -> str:
    return f"http://{urls.Location(url).host}/"
