"""One lease on its way through Scrapy. It is all that the components pass to each other."""

from __future__ import annotations

from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

from linkcheck.core import urls
from linkcheck.core.documents import fragments
from linkcheck.core.hosts import pacing
from linkcheck.core.hosts.host_state import HostState
from linkcheck.core.model.findings import Finding, Notice
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Kind, Task, Tls
from linkcheck.core.options.host_rules import rule_for
from linkcheck.store.messages import Claim, Closure, Helper, Onward, Settlement, lane_of, to_json

if TYPE_CHECKING:
    from linkcheck.crawl.job_context import JobContext
    from linkcheck.crawl.node import WorkerNode

NO_STATUS = 599  # stands in a Response where no server answered
_LANE_CLOSED_FOR = 300.0
_LONGEST_TRACE = 200


class Visit:
    def __init__(self, node: WorkerNode, job: JobContext, claim: Claim, started: float, fact: str) -> None:
        self.node, self.job, self.options, self.claim = node, job, job.options, claim
        self.started = started
        self.fact = fact  # the one that the task was waiting for
        self.target, self.task = claim.unpack()
        self.url = self.task.url or self.target
        self.location = urls.Location(self.url if self.task.kind is not Kind.CLOSING else "http://closing")
        self.rule = rule_for(self.options.hosts, self.location.host)
        self.spellings = claim.other_spellings()
        self.settlement = Settlement(claim.token)
        self.offered: set[str] = set()

        self.addresses: list[str] = []
        self.proxy = ""  # its URL, credentials and all
        self.proxy_label = ""
        self.cookies = ""  # the user's own, sent beside those of the redirect chain
        self.reply: Reply | None = None  # None where nobody was asked
        self.pushed_back = False
        self.retry_after: float | None = None
        self.gives_up = False  # waiting for this host has been tried long enough
        self.finding: Finding | None = None
        self.verdict_trouble: Trouble | None = None  # what led to the finding

    def __repr__(self) -> str:
        return f"<visit of {urls.without_userinfo(self.url)}>"

    @staticmethod
    def of(request: Request) -> Visit:
        visit: Visit = request.meta["visit"]
        return visit

    @property
    def host_key(self) -> str:
        return self.claim.lane.partition("//")[2]

    @property
    def host(self) -> HostState:
        hosts, key = self.node.hosts, self.host_key
        return hosts.get(key) or hosts.adopt(key, self.claim.host_state, pacing.START_RATE)

    @property
    def listed_fragments(self) -> dict[str, str]:
        """For each listed spelling that needs an anchor, its name."""
        if not (self.spellings and self.options.fragments):
            return {}
        named = ((url, urls.split_fragment(urls.normalise(url))[1]) for url in self.spellings if "#" in url)
        return {url: name for url, fragment in named if (name := fragments.anchor_name(fragment))}

    @property
    def uses_head(self) -> bool:
        if self.task.tls is Tls.UNCHAINED:
            return True
        wanted = self.options.method == "head" and self.task.kind is Kind.LINK and not self.task.confirm_by_get
        return wanted and not self.job.spec.crawls and not self.listed_fragments

    def note(self, evidence: str) -> None:
        if self.job.spec.trace and len(self.task.trace) < _LONGEST_TRACE:
            self.task.trace.append(urls.without_userinfo(evidence))

    def warn(self, notice: Notice | None) -> None:
        if notice and all(each.code != notice.code for each in self.task.warnings):
            self.task.warnings.append(notice)

    def response(self, request: Request) -> Response:
        reply = self.reply
        return Response(request.url, (reply and reply.status) or NO_STATUS, body=reply.body if reply else b"")

    def fail(self, request: Request, trouble: Trouble, evidence: str) -> Response:
        """Stands in for a reply where the request could not even be sent."""
        self.reply = Reply(trouble=trouble, evidence=evidence)
        return self.response(request)

    def conclude(self, reason: str, detail: str, status: int | None = None) -> Finding:
        task = self.task
        final_url = task.url or self.target
        self.finding = Finding(
            reason,
            detail,
            status or None,
            task.attempts,
            task.elapsed_ms,
            int(self.node.clock.now()),
            urls.without_userinfo(final_url) if task.hops else None,
            tuple(task.hops),
            tuple(task.warnings),
        )
        return self.finding

    def go_on(self, wait: float = 0.0) -> None:
        """Sends the task back to the frontier, to be fetched when its host allows."""
        self.finding = None
        lane = lane_of(self.task.url or self.target, self.task)
        self.settlement.onward = Onward(self.target, to_json(self.task), lane, wait or None)

    def await_fact(self, kind: Kind, subject: str, url: str) -> None:
        """Parks the task until a helper, which the whole job shares, has fetched `url`."""
        self.finding, self.task.awaiting = None, kind
        helper = Helper.of(url, Task(kind, f"{kind}:{subject}", private=self.inherited_privacy(kind)))
        self.settlement.onward = Onward(self.target, to_json(self.task), self.claim.lane, awaits=helper)

    def inherited_privacy(self, kind: Kind) -> bool | None:
        # The archive's address is the user's own word, like a listed URL.
        return None if kind is Kind.ARCHIVE else self.task.private

    def close_lane(self, reason: str, detail: str) -> None:
        """Gives the job's other URLs on this origin a finding, unasked."""
        self.settlement.closed = Closure(self.node.clock.now() + _LANE_CLOSED_FOR, to_json(Finding(reason, detail)))
