"""What a job knows of a site with dead links, and giving those links the successors that were found."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from linkcheck.core import urls
from linkcheck.core.model.findings import MOVES, Notice
from linkcheck.core.moves.search import Lost, Search
from linkcheck.store import results
from linkcheck.store.jobs import Job
from linkcheck.store.messages import to_json

_BATCH = 1000


class Losses(Struct, omit_defaults=True):
    """It is stored as JSON while its site waits to be searched."""

    dead: dict[str, list[str]] = {}  # the rows, each with the texts of its links
    working: dict[str, str] = {}  # targets, each with where its redirects ended
    origins: dict[str, int] = {}  # where to look, each with its number of dead links


def site_of(url: str) -> str:
    location = urls.Location(url)
    return urls.registrable_domain(location.host, by_tenant=True) + location.authority.removeprefix(location.host)


def target_of(row: str) -> str:
    with suppress(urls.InvalidUrlError):  # a crawl's rows are normalised, and some would be refused in a list
        row = urls.normalise(row)
    return urls.split_fragment(row)[0]


def lost_pages(job: Job, losses: Losses) -> list[Lost]:
    texts: dict[str, list[str]] = defaultdict(list)
    for row, of_row in losses.dead.items():
        texts[target_of(row)] += of_row
    remembered = zip(texts.items(), job.history.read(list(texts)), strict=True)
    return [Lost(urls.without_userinfo(target), memory.page, of_it) for (target, of_it), memory in remembered]


def begin_search(job: Job, losses: Losses, lost: list[Lost]) -> Search:
    ends = ((urls.without_userinfo(target), end) for target, end in losses.working.items())
    search, targets = Search(lost, [(link, end) for link, end in ends if link != end]), list(losses.working)
    for start in range(0, len(targets), _BATCH):
        _add_pages(job, search, losses, targets[start : start + _BATCH])
    return search


def _add_pages(job: Job, search: Search, losses: Losses, targets: Sequence[str]) -> None:
    ends = [losses.working[target] for target in targets]
    for end, page, memory in zip(ends, results.fingerprints_of(job, targets), job.history.read(ends), strict=True):
        search.add_page(end, page or memory.page, memory.page_since)


def suggest(job: Job, losses: Losses, search: Search) -> None:
    """A successor takes the place of any other suggestion, such as an archived copy."""
    found, rows, changed = search.successors(), list(losses.dead), []
    for row, finding in zip(rows, results.findings(job, rows), strict=True):
        if finding and (successor := found.get(urls.without_userinfo(target_of(row)))):
            code, verb = ("moved", "has") if successor.is_sure else ("maybe_moved", "may have")
            warnings = [notice for notice in finding.warnings if notice.code not in MOVES]
            warnings.append(Notice(code, f"It {verb} moved to the suggested address: {successor.why}."))
            changed.append((row, to_json(replace(finding, suggestion=successor.url, warnings=tuple(warnings)))))
    job.write("rows", changed)
