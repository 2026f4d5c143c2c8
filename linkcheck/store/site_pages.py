"""Which pages the audits of a site have seen. The list is filed in the history, as if it were one of the site's URLs,
so it too is closed to those who lack the login."""

import heapq
from collections.abc import Iterable, Mapping
from functools import partial

from msgspec.structs import replace

from linkcheck.core.model.history import KEPT_FOR, Memory, PageList
from linkcheck.store import parts
from linkcheck.store.jobs import Job

_MOST_PAGES = 200_000  # of one origin


def read(job: Job, origins: Iterable[str]) -> dict[str, int]:
    """Each page with the time of the last audit that saw it."""
    names = [_name(origin, acts) for origin in origins for acts in {False, job.spec().options.follow_actions}]
    oldest, memories = job.store.now() - KEPT_FOR, job.history.read(names)
    return {url: at for memory in memories for url, at in _pages(memory).items() if at >= oldest}


def add(job: Job, by_origin: Mapping[str, list[str]]) -> None:
    news = {_name(origin, job.spec().options.follow_actions): pages for origin, pages in by_origin.items()}
    job.history.merge(news, partial(_with, int(job.store.now())))


def _name(origin: str, follows_actions: bool) -> str:
    """An audit that follows actions has a list of its own, so that no other repeats them."""
    return f"{origin}/#:~:{'actions' if follows_actions else 'pages'}"


def _pages(memory: Memory) -> dict[str, int]:
    return parts.unpack(memory.site.packed) if memory.site else {}


def _with(now: int, memory: Memory, pages: list[str]) -> Memory:
    known = ((url, at) for url, at in (_pages(memory) | dict.fromkeys(pages, now)).items() if at >= now - KEPT_FOR)
    latest = heapq.nlargest(_MOST_PAGES, known, key=lambda entry: entry[1])
    return replace(memory, site=PageList(now, parts.pack(dict(sorted(latest)))))
