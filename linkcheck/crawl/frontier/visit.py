"""`Visit`: one leased task on its way through this worker. It makes at most one request of its own."""

from __future__ import annotations

import asyncio
from functools import cached_property

from scrapy import Request

from linkcheck.core import urls
from linkcheck.core.documents import fragments
from linkcheck.core.hosts import pacing
from linkcheck.core.hosts.feedback import Advice
from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.model.history import NO_MEMORY
from linkcheck.core.model.outcome import Done, Outcome
from linkcheck.core.model.task import Kind
from linkcheck.core.options.host_rules import login_for
from linkcheck.core.urls import addresses, routes, schemes
from linkcheck.crawl.frontier.clock import Clock
from linkcheck.crawl.frontier.host_states import HostStates
from linkcheck.crawl.frontier.job_context import JobContext
from linkcheck.crawl.frontier.side_requests import SideRequest
from linkcheck.store.messages import Lease, Settlement, decode_finding

META_KEY = "visit"
_LONGEST_TRACE = 200
_REQUESTS_A_VISIT = 3  # its own, and two canary requests or a look at the certificates
_SPARE_SECONDS = 45.0  # for the DNS, and for reading the reply


class Visit:
    """It travels in the request's meta. What outlives it is in `task`.

    A middleware may set its `outcome` early, by `end`. Otherwise `tasks.ending` works one out from the reply.
    """

    def __init__(self, job: JobContext, lease: Lease, fact: str, hosts: HostStates, clock: Clock) -> None:
        self.job, self.options, self.lease = job, job.options, lease
        self._hosts, self.now = hosts, clock.now
        self.started = clock.now()
        self.target, self.task = lease.unpack()
        # For a task that has waited for a fact: which kind, and its value.
        self.awaited, self.fact = self.task.awaiting, fact
        self.task.awaiting = None
        self.url = self.task.url or self.target  # differs from the target after a redirect
        self.location = urls.Location("http://no-url" if self.task.kind in (Kind.FINAL_STEP, Kind.SEARCH) else self.url)
        self.host_settings = self.options.for_host(self.location.host)
        self.login = login_for(self.options.hosts, self.location)
        self.spellings = lease.other_spellings()
        self.host_finding = decode_finding(lease.host_finding) if lease.host_finding else None
        self.memory = NO_MEMORY  # for a link, what earlier jobs found
        self.side_request: SideRequest | None = None  # set where the browser or a search wants this fetched

        # Set on the way to the server.
        self.secret_headers: list[str] = []  # the names of the headers that must not go to another origin
        self.own_cookies = ""
        self.proxy = ""  # the one that we chose, credentials and all
        self.proxy_label = ""
        self.addresses: list[str] = []
        self.has_sent_credentials = False

        # Set on the way back.
        self.advice = Advice()
        self.settlement = Settlement(lease.token)  # collects what the visit adds to the job, besides its outcome
        self.offered: set[str] = set()  # the URLs and blocks of links in that settlement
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
        """Sets the outcome; None leaves the visit open. A second outcome is a bug, and so gives `unknown`."""
        if outcome is not None and self.outcome is not None:
            raise RuntimeError(f"{self!r} has ended twice")
        self.outcome = outcome or self.outcome

    def done(self, reason: str, detail: str, status: int | None = None) -> Done:
        """Makes an outcome with this finding. It does not end the visit."""
        return Done(self.task.finding(reason, detail, status, self.now()))

    def restart_deadline(self) -> None:
        self.seconds_left = _REQUESTS_A_VISIT * self.options.timeout + _SPARE_SECONDS

    def note(self, evidence: str) -> None:
        """Adds a line to the trace that `linkcheck explain` shows."""
        if self.job.spec.trace and len(self.task.trace) < _LONGEST_TRACE:
            self.task.trace.append(urls.without_userinfo(evidence))

    @property
    def is_public(self) -> bool:
        """Whether its host has resolved to an address on the web."""
        return any(map(addresses.is_public, self.addresses))

    @property
    def is_signed_in(self) -> bool:
        """Whether this hop has credentials, from the options, in its URL, or from a user's middleware."""
        from_a_middleware = self.has_sent_credentials and self.side_request is None
        is_known = self.login.has_secrets or self.task.renders_signed_in
        return is_known or from_a_middleware or urls.has_userinfo(self.url)

    @property
    def is_filed_with_its_login(self) -> bool:
        """Whether the link's memory is closed to those who lack the credentials that this hop had, if any.

        It is filed under the link's own login. That of a later hop, or of a user's middleware, is not part of the name.
        """
        has_own_login = self.login.has_secrets or urls.has_userinfo(self.url)
        return not self.is_signed_in or (
            has_own_login and self.login == login_for(self.options.hosts, urls.Location(self.target))
        )

    @property
    def may_use_pool(self) -> bool:
        """A request whose credentials a proxy could read goes directly, unless the proxy mode is `always`."""
        is_readable = self.location.scheme == "http" or self.options.insecure
        is_kept_out = is_readable and self.is_signed_in and self.options.proxy_mode != "always"
        return self.task.kind is not Kind.ARCHIVE and not is_kept_out

    def by_http(self, spelling: str) -> str | None:
        """The URL to try if HTTPS fails, where the user typed this spelling of the target with no scheme."""
        spec = self.job.spec
        typed = spec.sources if spelling in spec.starts else [spelling]
        return next(filter(None, (schemes.as_http(each, self.target) for each in typed)), None)

    def save_host(self, pause: float = 0.0) -> None:
        """Reports the changes made to `host`, and optionally keeps all workers away from it for some seconds."""
        self._hosts.change(self.host_key, self.host, self.now() + pause if pause else 0.0)

    @property
    def host_key(self) -> str:
        return self.lease.queue.partition("//")[2]

    @property
    def host(self) -> HostState:
        hosts, key = self._hosts, self.host_key
        return hosts.get(key) or hosts.adopt(key, self.lease.host_state, pacing.START_RATE)

    @cached_property
    def listed_fragments(self) -> dict[str, str]:
        """For each spelling of this URL in the input that has a fragment, the anchor that it needs."""
        if not (self.spellings and self.options.fragments):
            return {}
        renders = self.options.renders
        named = ((url, routes.split(urls.normalise(url), renders)[1]) for url in self.spellings if "#" in url)
        return {url: name for url, fragment in named if (name := fragments.anchor_name(fragment))}

    @cached_property
    def uses_head(self) -> bool:
        wanted = self.options.method == "head" and self.task.kind is Kind.LINK and not self.task.confirm_by_get
        return wanted and not (self.job.spec.crawls or self.listed_fragments or self.options.renders)
