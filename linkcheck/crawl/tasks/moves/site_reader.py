"""Reading a site for a search: its home page, its sitemaps, and the pages that may be the ones that were lost."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from linkcheck.core import urls
from linkcheck.core.crawling import sitemaps
from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.model.history import NO_MEMORY
from linkcheck.core.model.inquiry import Inquiry, Sketch, Stage
from linkcheck.core.model.reply import Reply
from linkcheck.core.moves.shortlist import Shortlist
from linkcheck.core.urls import Location
from linkcheck.core.verdicts import probes, recognition, soft404
from linkcheck.core.verdicts.examination import Question, examine, examine_probe, sketch
from linkcheck.crawl.tasks.links import admission
from linkcheck.crawl.tasks.moves.losses import site_of
from linkcheck.crawl.tasks.moves.site_requests import SiteRequests, is_success

_MOST_SITEMAPS, _MOST_LISTED = 20, 200_000  # for the whole site
_MOST_HOME_LINKS = 1000


class SiteReader:
    def __init__(self, requests: SiteRequests) -> None:
        self._requests, self._visit, self._options = requests, requests.visit, requests.visit.options
        self._probes: dict[str, Sketch] = {}  # by the made-up URL, or by the origin for one that all folders share
        self._probes_turn = asyncio.Lock()
        self._read: set[str] = set()  # the sitemaps
        self._room = _MOST_LISTED

    async def home(self, origin: str) -> tuple[str, Fingerprint | None, list[tuple[str, str]]]:
        """Where the home page is, its fingerprint, and those of its links that are safe to fetch, with their texts."""
        reply, url = await self._requests.get(f"{origin}/")
        question = Question(url, url, self._options, wants_links=True)
        if not is_success(reply) or (seen := examine(question, reply)).reason:
            return f"{origin}/", None, []
        page = recognition.recognise(question, reply, seen, NO_MEMORY, self._visit.now()).fingerprint
        links = [link for link in seen.links or () if link.valid and link.element == "a" and urls.is_web(link.url)]
        safe = (link for link in links[:_MOST_HOME_LINKS] if not admission.action(self._visit, link.url, link))
        return url, page, [(target, link.text) for link in safe for target in _web_urls(url, [link.url])]

    async def sitemaps(self, origin: str, shortlist: Shortlist) -> list[str]:
        """The pages that the origin's sitemaps list, unless those have been read."""
        listed: list[str] = []
        named = await self._requests.sitemaps_of(origin) or ["/sitemap.xml"]
        waiting = _web_urls(origin, named[: _MOST_SITEMAPS + 1])
        while waiting := [url for url in waiting if url not in self._read]:
            if len(self._read) >= _MOST_SITEMAPS or not self._room:
                self._requests.note("its sitemaps are too large to be read whole")
                break
            self._read.add(waiting[0])
            reply, url = await self._requests.get(waiting[0], self._options.max_page_size)
            pages, more = await asyncio.to_thread(self._entries, reply, url, shortlist)
            listed, waiting = shortlist.of(listed + pages), waiting + more
        # A sitemap must not be able to send us to any site that it likes.
        sites = (self._requests.site, site_of(f"{origin}/"))
        return [url for url in listed if site_of(url) in sites]

    def _entries(self, reply: Reply, url: str, shortlist: Shortlist) -> tuple[list[str], list[str]]:
        """A sitemap's pages, and its further sitemaps."""
        if not is_success(reply):
            return [], []
        entries, fault = sitemaps.from_body(reply.body, not (reply.flaw or reply.truncated), self._room)
        # Sites that answer every path send a page for a sitemap that is not there.
        if fault and (entries or reply.media_type != "text/html"):
            self._requests.note(f"the sitemap {url} could not be read whole, as {fault}")
        self._room -= len(entries)
        pages = shortlist.of([entry.url for entry in entries if not entry.is_sitemap])
        more = [entry.url for entry in entries if entry.is_sitemap]
        return _web_urls(url, pages), _web_urls(url, more[: _MOST_SITEMAPS + 1])

    async def page(self, url: str, follows_stubs: bool = True) -> tuple[str, Fingerprint | None] | None:
        """Where the URL ends, and its page's fingerprint. None unless it is seen to work."""
        reply, end = await self._requests.get(url)
        if not is_success(reply) or soft404.sends_home(url, end):
            return None
        seen = examine(question := Question(url, end, self._options), reply)
        if seen.onward:
            onward = _web_urls(end, [seen.onward])
            return await self.page(onward[0], follows_stubs=False) if onward and follows_stubs else None
        known = recognition.recognise(question, reply, seen, NO_MEMORY, self._visit.now())
        if seen.reason or known.taken_over or (seen.inquiry and not await self._proves_real(seen.inquiry, reply)):
            return None
        return end, known.fingerprint

    async def _proves_real(self, inquiry: Inquiry, reply: Reply) -> bool:
        while inquiry.places:
            url = probes.made_up_url(inquiry.places[0], self._visit.job.uid, inquiry.stage is Stage.ROOT)
            subject = Location(url).origin if inquiry.stage is Stage.SHARED else url
            async with self._probes_turn:
                answer = self._probes[subject] = self._probes.get(subject) or await self._probe(url)
            if answer.is_success and not inquiry.page:
                inquiry.page = sketch(inquiry.places, inquiry.landed, reply)
            if probes.advance(inquiry, answer):
                return False
        return True

    async def _probe(self, url: str) -> Sketch:
        reply, end = await self._requests.get(url)
        if not is_success(reply):
            return Sketch(0 if reply.status < 400 else reply.status, end)
        answer = examine_probe(Question(url, end, self._options), reply)
        return Sketch() if isinstance(answer, str) else answer  # a refresh proves nothing


def _web_urls(base: str, references: Iterable[str]) -> list[str]:
    found = []
    for reference in references:
        with suppress(urls.InvalidUrlError):
            found.append(urls.without_userinfo(urls.split_fragment(urls.resolve(base, reference))[0]))
    return list(filter(urls.is_web, found))
