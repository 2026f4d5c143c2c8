"""Updates the host's rate and circuit breaker after each reply (`core.hosts.feedback`). Redis then enforces them."""

import dataclasses
import zlib

from scrapy import Request
from scrapy.http import Response

from linkcheck.core import urls
from linkcheck.core.hosts import feedback, pacing
from linkcheck.core.hosts.feedback import Advice, Canary, HostGroup
from linkcheck.core.hosts.retry_rules import RULES
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Kind
from linkcheck.core.verdicts import archive
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.middlewares.base import VisitMiddleware
from linkcheck.crawl.responses import ReplyResponse
from linkcheck.store.messages import HostFinding, to_json

_LONGEST_STAY_AWAY = 86_400.0


class PolitenessMiddleware(VisitMiddleware):
    async def process_response(self, request: Request, response: ReplyResponse) -> Response:
        visit, reply = Visit.of(request), response.reply
        if visit.outcome:
            return response
        if visit.task.kind is Kind.ARCHIVE:
            reply.trouble, reply.evidence = archive.diagnose(reply)
        subject, options = zlib.crc32(visit.url.encode()), visit.options
        attempt = pacing.Attempt(
            subject, visit.started, visit.now(), visit.lease.rate, visit.task.refused_at, reply.others_open
        )
        ceiling = visit.host_settings.rate
        policy = feedback.Policy(options.retry_backoff, ceiling, options.max_retry_after)
        if feedback.is_answer(reply):
            groups = self._groups(visit, attempt)
            for state in (visit.host, *(group.state for group in groups)):
                state.pace.begin_job(visit.job.created_at, ceiling)
            visit.advice = feedback.from_answer(visit.host, groups, reply, attempt, policy)
            if response.sent:
                _remember_for_canaries(visit, reply)
            self.node.frontier.free_slot(visit)
        elif reply.ask_again_in or (visit.uses_head and reply.trouble is not Trouble.TOO_MANY_REQUESTS):
            return response  # it is asked again in another way, and only that counts against the host
        else:
            canary = await self._send_canaries(visit, response, attempt)
            groups = self._groups(visit, attempt)
            visit.advice = feedback.from_trouble(visit.host, groups, reply, attempt, policy, canary)
            if visit.task.kind is Kind.ARCHIVE and visit.advice.is_throttled:
                feedback.spare_the_archive(visit.host, visit.advice, policy)
        self._report(visit, reply, groups)
        return response

    async def _send_canaries(self, visit: Visit, response: ReplyResponse, attempt: pacing.Attempt) -> Canary:
        """Tests now, without waiting for the host's turn: later its limit has reset, and we would blame the page."""
        reply, sent, canary_url = response.reply, response.sent, visit.job.canary_urls.get(visit.lease.queue)
        if (
            sent is None
            or sent.url != visit.url
            or canary_url in (None, visit.url)
            or visit.task.kind is Kind.HOST_CHECK
        ):
            return Canary.NONE
        if sent.method != "GET" or not feedback.wants_canary(visit.host, reply, attempt):
            return Canary.NONE
        canary = dataclasses.replace(sent, url=canary_url or "", location=urls.Location(canary_url or ""), jar=[])
        for _ in range(feedback.canaries_needed(visit.host, attempt.now)):
            answer = (await self.node.http.fetch(canary)).reply
            if visit.proxy:
                visit.settlement.proxy_bytes[visit.proxy_label] += answer.wire_bytes
            visit.note(f"To tell whether the host or the page refuses, {canary_url}: {answer.evidence}")
            if (result := Canary.of(answer, reply)) is not Canary.SERVED:
                return result
        return Canary.SERVED

    def _groups(self, visit: Visit, attempt: pacing.Attempt) -> list[HostGroup]:
        return [
            HostGroup(
                share.key,
                self.node.frontier.hosts.adopt(share.key, share.state, pacing.GROUP_START_RATE),
                pacing.Attempt(zlib.crc32(visit.host_key.encode()), attempt.started, attempt.now, share.rate),
            )
            for share in visit.lease.groups
        ]

    def _report(self, visit: Visit, reply: Reply, groups: list[HostGroup]) -> None:
        hosts, advice, now = self.node.frontier.hosts, visit.advice, visit.now()
        for group in groups:
            pause = advice.group_pauses.get(group.key)
            hosts.change(group.key, group.state, now + pause if pause else 0.0)
        if host_finding := _host_finding(visit, reply, advice) if reply.trouble else None:
            visit.settlement.host_finding, visit.host.refuses_until = host_finding, host_finding.expires
        visit.save_host(advice.pause)


def _remember_for_canaries(visit: Visit, reply: Reply) -> None:
    """Keeps a URL that worked, for canary requests. A page is best, since limits often exempt files and redirects."""
    is_page = reply.status == 200 and reply.media_type == "text/html"
    if visit.task.kind is Kind.LINK and (is_page or not visit.job.canary_urls.get(visit.lease.queue)):
        visit.job.canary_urls[visit.lease.queue] = visit.url


def _host_finding(visit: Visit, reply: Reply, advice: Advice) -> HostFinding | None:
    """If the host asks for a longer pause than the job waits, this is the finding for the job's other URLs there."""
    assert reply.trouble is not None
    longest, now = visit.options.max_retry_after, visit.now()
    asked = advice.asked_wait or 0.0
    is_about_the_host = reply.is_forbidden or reply.status == 429 or not visit.host.pace.is_answering(now)
    if asked <= longest or not (is_about_the_host or visit.task.kind is Kind.ARCHIVE):
        return None
    reason = "rate_limited" if advice.is_throttled else RULES[reply.trouble].reason
    finding = Finding(reason, f"The host asked for a pause of {asked:,.0f} s, so this URL was not requested.")
    return HostFinding(now + min(asked, _LONGEST_STAY_AWAY), to_json(finding))
