"""A task that searches sites for their moved pages, one site in each visit."""

import asyncio
from collections import Counter
from functools import partial

import msgspec

from linkcheck.core import urls
from linkcheck.core.model.errors import JobNotFoundError
from linkcheck.core.model.jobs import JobState
from linkcheck.core.model.outcome import FactFound, Retry
from linkcheck.core.moves import neighbours
from linkcheck.core.moves.search import Search
from linkcheck.core.moves.shortlist import Shortlist
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.tasks.moves import losses
from linkcheck.crawl.tasks.moves.losses import Losses
from linkcheck.crawl.tasks.moves.site_reader import SiteReader
from linkcheck.crawl.tasks.moves.site_requests import SiteRequests
from linkcheck.crawl.worker.node import WorkerNode
from linkcheck.store.connection import OUTAGES
from linkcheck.store.jobs import Job, JobDeletedError, LeaseLostError

_PAGES_A_SITE, _PAGES_A_LINK = 10, 3
_AT_ONCE = 8
_MOST_ORIGINS, _MOST_NEIGHBOURS = 10, 5
_LOOKS_AT_THE_JOB_EVERY = 1.0  # seconds, so that it stops when the job is cancelled or deleted
_DONE = "searched"


async def search_next_site(visit: Visit, node: WorkerNode) -> FactFound | Retry:
    job, task = Job(node.store, visit.job.uid, "").under_lease(node.name, visit.lease.token), visit.task
    visit.seconds_left = float("inf")  # each of its requests has a deadline
    searching = asyncio.ensure_future(_search(visit, node, job, task.sites[0]))
    try:
        while not searching.done():
            if await asyncio.to_thread(job.state) is not JobState.RUNNING:
                return Retry()
            await asyncio.wait([searching], timeout=_LOOKS_AT_THE_JOB_EVERY)
        searching.result()
    except (LeaseLostError, JobDeletedError, JobNotFoundError, *OUTAGES):
        return Retry()  # after all but an outage, Redis drops this settlement too
    finally:
        searching.cancel()
    del task.sites[0]
    return Retry() if task.sites else FactFound(_DONE)


def failed(visit: Visit) -> str:
    _say_cut_short(visit, visit.task.sites[0], "a fault in linkcheck; the log has more")
    return _DONE


async def _search(visit: Visit, node: WorkerNode, job: Job, site: str) -> None:
    (stored,) = await asyncio.to_thread(job.look_up, "losses", [site])
    if stored is None:
        return
    of_site = msgspec.json.decode(stored, type=Losses)
    lost = await asyncio.to_thread(losses.lost_pages, job, of_site)
    search = await asyncio.to_thread(losses.begin_search, job, of_site, lost)
    linked = [origin for origin, _ in Counter(of_site.origins).most_common(_MOST_ORIGINS)]
    # The search may go to private addresses only if the dead links did.
    is_private = None not in await asyncio.to_thread(job.look_up, "intranet", linked)
    reader = SiteReader(requests := SiteRequests(visit, node.frontier, job, site, is_private))
    await _read_sitemaps(reader, search, Shortlist(lost), linked)
    first_seen = partial(_first_seen, job)
    await asyncio.to_thread(search.rule_out_older, first_seen)
    budget = _PAGES_A_SITE + _PAGES_A_LINK * len(lost)
    while budget and not requests.has_given_up:
        if not (wanted := await asyncio.to_thread(search.next_to_fetch, min(budget, _AT_ONCE))):
            break
        budget -= len(wanted)
        pages = list(filter(None, await asyncio.gather(*map(reader.page, wanted))))
        times = await asyncio.to_thread(first_seen, [url for url, _ in pages])
        for (url, page), since in zip(pages, times, strict=True):
            search.add_page(url, page, since)
    await asyncio.to_thread(losses.suggest, job, of_site, search)
    if not budget or len(linked) < len(of_site.origins):
        requests.note("its budget of requests was spent")
    if requests.hindrance:
        _say_cut_short(visit, site, requests.hindrance)


def _first_seen(job: Job, listed: list[str]) -> list[float]:
    return [memory.page_since for memory in job.history.read(listed)]


async def _read_sitemaps(reader: SiteReader, search: Search, shortlist: Shortlist, linked: list[str]) -> None:
    """Those of the dead links' hosts, of where their home pages lead, and of the site's other hosts."""
    others: list[str] = []
    for origin in linked:
        home, page, links = await reader.home(origin)
        if page:
            search.add_page(home, page, first_seen=1)  # it shows what is boilerplate, and is no page's successor
        await asyncio.to_thread(search.add_listed, await reader.sitemaps(origin, shortlist))
        search.add_links(link for link in links if losses.site_of(link[0]) == losses.site_of(home))
        others += [urls.Location(home).origin, *neighbours.of(home, (url for url, _ in links))]
    for origin in [each for each in dict.fromkeys(others) if each not in linked][:_MOST_NEIGHBOURS]:
        await asyncio.to_thread(search.add_listed, await reader.sitemaps(origin, shortlist))


def _say_cut_short(visit: Visit, site: str, why: str) -> None:
    visit.settlement.notices["moves"] = (
        f"The search for moved pages may have missed some, since not every site could be searched in full. One is "
        f"{site}: {why}."
    )
