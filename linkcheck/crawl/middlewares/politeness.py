"""Learns each host's pace and health from its replies. The frontier enforces what is decided here."""

import dataclasses
import zlib

from scrapy import Request
from scrapy.http import Response

from linkcheck.core import urls
from linkcheck.core.hosts import feedback, pacing
from linkcheck.core.hosts.feedback import Control, Family, Lesson
from linkcheck.core.hosts.retry_rules import RULES
from linkcheck.core.model.findings import Finding
from linkcheck.core.model.reply import Reply, Trouble
from linkcheck.core.model.task import Kind
from linkcheck.crawl.frontier.visit import Visit
from linkcheck.crawl.middlewares.base import VisitMiddleware
from linkcheck.crawl.scheduler import queue_of
from linkcheck.store.messages import Closure, to_json

_LONGEST_CLOSURE = 86_400.0
_ARCHIVE_CLOSURE = 3600.0


class PolitenessMiddleware(VisitMiddleware):
    async def process_response(self, request: Request, response: Response) -> Response:
        visit = Visit.of(request)
        reply = visit.open_reply
        if reply is None:
            return response
        subject, options = zlib.crc32(visit.url.encode()), visit.options
        attempt = pacing.Attempt(
            subject, visit.started, visit.now(), visit.claim.rate, visit.task.refused_at, reply.others_open
        )
        ceiling = visit.host_settings.rate
        policy = feedback.Policy(options.retry_backoff, ceiling, options.max_retry_after)
        if feedback.is_answer(reply):
            families = self._families(visit, attempt)
            for state in (visit.host, *(family.state for family in families)):
                state.pace.begin_run(visit.job.created_at, ceiling)
            visit.lesson = feedback.from_answer(visit.host, families, reply, attempt, policy)
            _remember_as_witness(visit, reply)
            queue_of(self.crawler).free_slot(visit)
        elif reply.ask_again_in or (visit.uses_head and reply.trouble is not Trouble.TOO_MANY_REQUESTS):
            return response  # only a plain GET counts against a host
        else:
            control = await self._control(visit, reply, attempt)
            families = self._families(visit, attempt)
            visit.lesson = feedback.from_trouble(visit.host, families, reply, attempt, policy, control)
        self._report(visit, reply, families)
        return response

    async def _control(self, visit: Visit, reply: Reply, attempt: pacing.Attempt) -> Control:
        """At once, and so out of turn: after a wait it would take the host's next token, and frame the page."""
        wire, witness = visit.wire, visit.job.witnesses.get(visit.claim.lane)
        if wire is None or wire.url != visit.url or witness in (None, visit.url) or visit.task.kind is Kind.HOST:
            return Control.NONE
        if wire.method != "GET" or not feedback.wants_control(visit.host, reply, attempt):
            return Control.NONE
        control = dataclasses.replace(wire, url=witness or "", location=urls.Location(witness or ""), jar=[])
        for _ in range(feedback.controls_needed(visit.host, attempt.now)):
            answer = (await self.node.http.fetch(control)).reply
            if visit.proxy:
                visit.effects.proxy_bytes[visit.proxy_label] += answer.wire_bytes
            visit.note(f"To tell whether the host or the page refuses, {witness}: {answer.evidence}")
            if (shown := Control.of(answer, reply)) is not Control.SERVED:
                return shown
        return Control.SERVED

    def _families(self, visit: Visit, attempt: pacing.Attempt) -> list[Family]:
        return [
            Family(
                share.key,
                self.node.hosts.adopt(share.key, share.state, pacing.FAMILY_START_RATE),
                pacing.Attempt(zlib.crc32(visit.host_key.encode()), attempt.started, attempt.now, share.rate),
            )
            for share in visit.claim.families
        ]

    def _report(self, visit: Visit, reply: Reply, families: list[Family]) -> None:
        hosts, lesson, now = self.node.hosts, visit.lesson, visit.now()
        for family in families:
            pause = lesson.family_pauses.get(family.key)
            hosts.change(family.key, family.state, now + pause if pause else 0.0)
        if closure := _closure(visit, reply, lesson) if reply.trouble else None:
            visit.effects.closed, visit.host.refuses_until = closure, closure.until_
        hosts.change(visit.host_key, visit.host, now + lesson.pause if lesson.pause else 0.0)


def _remember_as_witness(visit: Visit, reply: Reply) -> None:
    """A page is best: files and redirects are often served outside a limit."""
    is_page = reply.status == 200 and reply.media_type == "text/html"
    if visit.task.kind is Kind.LINK and visit.wire and (is_page or not visit.job.witnesses.get(visit.claim.lane)):
        visit.job.witnesses.put(visit.claim.lane, visit.url)


def _closure(visit: Visit, reply: Reply, lesson: Lesson) -> Closure | None:
    """Where the host asks for a longer pause than the job waits. Other jobs get one try each."""
    assert reply.trouble is not None
    longest, now = visit.options.max_retry_after, visit.now()
    if visit.task.kind is Kind.ARCHIVE and lesson.pushed_back:
        lesson.asked_wait = max(lesson.asked_wait or 0.0, _ARCHIVE_CLOSURE, longest + 1)
    asked = lesson.asked_wait or 0.0
    is_about_the_host = reply.is_forbidden or reply.status == 429 or not visit.host.pace.is_answering(now)
    if asked <= longest or not is_about_the_host:
        return None
    reason = "rate_limited" if lesson.pushed_back else RULES[reply.trouble].reason
    finding = Finding(reason, f"The host asked for a pause of {asked:,.0f} s, so this URL was not requested.")
    return Closure(now + min(asked, _LONGEST_CLOSURE), to_json(finding))
