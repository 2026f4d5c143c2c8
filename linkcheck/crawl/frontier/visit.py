"""One lease on its way through Scrapy."""

from __future__ import annotations

import asyncio
from functools import cached_property

from scrapy import Request

from linkcheck.core import urls
from linkcheck.core.documents import fragments
from linkcheck.core.hosts import pacing
from linkcheck.core.hosts.feedback import Lesson
from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.model.outcome import Done, Outcome
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.task import Kind
from linkcheck.core.options.host_rules import login_for
from linkcheck.core.urls import addresses, routes
from linkcheck.crawl.frontier.browser_requests import Errand
from linkcheck.crawl.frontier.clock import Clock
from linkcheck.crawl.frontier.host_states import HostLedger
from linkcheck.crawl.frontier.job_context import JobContext
from linkcheck.crawl.http.request import Wire
from linkcheck.store.messages import Claim, Settlement

META_KEY = "visit"
_LONGEST_TRACE = 200
_REQUESTS_A_VISIT = 3  # its own, and two controls or a look at the certificates
_SPARE_SECONDS = 45.0  # for the DNS, and for reading the reply


class Visit:
    """A task from its claim to its one outcome. It travels in the request's meta, and is private to linkcheck."""

    def __init__(self, job: JobContext, claim: Claim, fact: str, hosts: HostLedger, clock: Clock) -> None:
        self.job, self.options, self.claim = job, job.options, claim
        self._hosts, self.now = hosts, clock.now
        self.started = clock.now()
        self.target, self.task = claim.unpack()
        self.awaited, self.fact = self.task.awaiting, fact  # the kind and value of the fact that it comes back with
        self.task.awaiting = None
        self.url = self.task.url or self.target
        self.location = urls.Location("http://closing" if self.task.kind is Kind.CLOSING else self.url)
        self.host_settings = self.options.for_host(self.location.host)
        self.login = login_for(self.options.hosts, self.location)
        self.spellings = claim.other_spellings()
        self.errand: Errand | None = None  # for a browser's request

        # Set on the way to the server.
        self.secret_headers: list[str] = []  # the names of those that are meant for this origin alone
        self.own_cookies = ""
        self.proxy = ""  # the one that we chose, credentials and all
        self.proxy_label = ""
        self.addresses: list[str] = []
        self.wire: Wire | None = None  # what was sent last

        # Set on the way back.
        self.reply: Reply | None = None
        self.lesson = Lesson()
        self.effects = Settlement(claim.token)  # what it adds to the job, besides its outcome
        self.offered: set[str] = set()  # the links and runs among those effects
        self.outcome: Outcome | None = None

        # For the watchdog.
        self.runner: asyncio.Task[object] | None = None
        self.seconds_left = 0.0
        self.restart_deadline()

    def __repr__(self) -> str:
        return f"<visit of {urls.without_userinfo(self.url)}>"

    @staticmethod
    def of(request: Request) -> Visit:
        visit: Visit = request.meta[META_KEY]
        return visit

    def end(self, outcome: Outcome | None) -> None:
        """None leaves it open. A second outcome is a fault, and so gives `unknown`."""
        if outcome is not None and self.outcome is not None:
            raise RuntimeError(f"{self!r} has ended twice")
        self.outcome = outcome or self.outcome

    @property
    def open_reply(self) -> Reply | None:
        """The reply, as long as nothing has been made of it."""
        return self.reply if self.outcome is None else None

    def done(self, reason: str, detail: str, status: int | None = None) -> Done:
        return Done(self.task.finding(reason, detail, status, self.now()))

    def restart_deadline(self) -> None:
        self.seconds_left = _REQUESTS_A_VISIT * self.options.timeout + _SPARE_SECONDS

    def note(self, evidence: str) -> None:
        if self.job.spec.trace and len(self.task.trace) < _LONGEST_TRACE:
            self.task.trace.append(urls.without_userinfo(evidence))

    @property
    def is_public(self) -> bool:
        """Whether its host has resolved to an address on the web."""
        return any(map(addresses.is_public, self.addresses))

    @property
    def is_signed_in(self) -> bool:
        """Whether this hop has credentials, from the options, in its URL, or from a user's middleware."""
        was_given_some = self.wire is not None and self.wire.has_credentials and self.errand is None
        is_known = self.login.has_secrets or self.task.renders_signed_in
        return is_known or was_given_some or urls.has_userinfo(self.url)

    @property
    def may_use_pool(self) -> bool:
        """Unless the user allows no other way, a stranger's proxy gets no request whose credentials it could read."""
        is_readable = self.location.scheme == "http" or self.options.insecure
        is_kept_out = is_readable and self.is_signed_in and self.options.proxy_mode != "always"
        return self.task.kind is not Kind.ARCHIVE and not is_kept_out

    @property
    def host_key(self) -> str:
        return self.claim.lane.partition("//")[2]

    @property
    def host(self) -> HostState:
        hosts, key = self._hosts, self.host_key
        return hosts.get(key) or hosts.adopt(key, self.claim.host_state, pacing.START_RATE)

    @cached_property
    def listed_fragments(self) -> dict[str, str]:
        """For each listed spelling that needs an anchor, its name."""
        if not (self.spellings and self.options.fragments):
            return {}
        renders = self.options.renders
        named = ((url, routes.split(urls.normalise(url), renders)[1]) for url in self.spellings if "#" in url)
        return {url: name for url, fragment in named if (name := fragments.anchor_name(fragment))}

    @cached_property
    def uses_head(self) -> bool:
        wanted = self.options.method == "head" and self.task.kind is Kind.LINK and not self.task.confirm_by_get
        return wanted and not (self.job.spec.crawls or self.listed_fragments or self.options.renders)
