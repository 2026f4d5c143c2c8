"""Comparing a page with what its link remembers: is it still that page, another one, or spam?"""

from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.model.history import DAY, Memory
from linkcheck.core.model.reply import Reply
from linkcheck.core.model.results import iso_time
from linkcheck.core.text import excerpt
from linkcheck.core.urls import Location
from linkcheck.core.verdicts import fingerprints, likeness, naming, replacement, rereading, soft404, spam, takeover
from linkcheck.core.verdicts.content import Content
from linkcheck.core.verdicts.examination import Examination, Question

WARNED_FOR = 30 * DAY
_TELLS_LITTLE = 400  # characters of main text


@dataclass(slots=True)
class Recognition:
    taken_over: str = ""  # the evidence, if it is
    changed: str = ""  # likewise
    fingerprint: Fingerprint | None = None  # to remember if the link proves to work; None keeps the present one


def recognise(question: Question, reply: Reply, seen: Examination, memory: Memory, now: float) -> Recognition:
    if seen.content is None or seen.reason == "parked":  # a parking page advertises anything
        return Recognition()
    page, old = _Shown(question, reply, seen, seen.content, now), memory.page
    is_alike = old is not None and likeness.opens_alike(old, page.taken)
    if not is_alike and (evidence := _takeover(page, memory)):
        return Recognition(taken_over=evidence if question.finds_soft_404s else "")
    if seen.reason:
        return Recognition()
    if old is None:
        return Recognition(fingerprint=page.remembered())
    if is_alike and old.title == page.taken.title:
        return Recognition(fingerprint=page.remembered(old.topic))
    return _after_a_change(page, old, is_alike)


class _Shown:
    """What the link shows now. It is read whole only in doubt, and only once."""

    def __init__(self, question: Question, reply: Reply, seen: Examination, content: Content, now: float) -> None:
        self.question, self.seen, self.content, self._reply = question, seen, content, reply
        taken = fingerprints.take(content, now, seen.traits.gist if seen.traits else ())
        is_alias = question.url != question.target and not naming.is_in_address(question.target, question.url)
        self.taken = replace(taken, language=replacement.declared_language(reply.body), is_alias=is_alias)

    @cached_property
    def whole(self) -> rereading.WholePage:
        return rereading.read(self.question.url, self._reply)

    @property
    def may_be_spam(self) -> bool:
        return self.content.length < _TELLS_LITTLE or bool(spam.weigh(self.content, self.content.text))

    def remembered(self, topic: str | None = None) -> Fingerprint:
        if topic is None:
            topic = spam.mentioned(self.content, soft404.is_front_page(self.question.url))
        return replace(self.taken, topic=topic) if topic else self.taken


def _takeover(page: _Shown, memory: Memory) -> str:
    """The evidence, if the link is taken over."""
    target, url, old = page.question.target, page.question.url, memory.page
    if old and (replacement.names_a_stand_in(old.title) or not (old.title or likeness.has_text(old))):
        old = None  # it does not tell what the site was about
    was = _as_it_was(old) if old else takeover.grounds(target, url, memory)
    if memory.is_taken_over:
        topic, was = takeover.lasting(old, page.whole), was or "It was taken over before"
    elif old:
        is_in_doubt = old.title != page.taken.title or page.may_be_spam
        topic = takeover.by_memory(target, old, page.taken, page.whole) if is_in_doubt else ""
    else:
        topic = takeover.by_itself(target, url, page.whole) if was and page.may_be_spam else ""
    if not topic:
        return ""
    host = Location(url).host
    now = f"is {spam.called(topic)}" if host == Location(target).host else f"leads to {spam.called(topic)} on {host}"
    return f"{was}. Now it {now}, {_named(page.content.title)}"


def _after_a_change(page: _Shown, old: Fingerprint, is_alike: bool) -> Recognition:
    question, new, inquiry = page.question, page.taken, page.seen.inquiry
    if (
        page.seen.is_script_only
        or not question.finds_soft_404s  # so nothing has ruled out a wall or an error page
        or soft404.sends_home(question.target, question.url)
        or (inquiry and inquiry.is_placeholder)
        or replacement.may_stand_in(page.content)
    ):
        return Recognition()
    if is_alike or not replacement.is_possible(question.target, question.url, old, new, page.content):
        return Recognition(fingerprint=page.remembered())
    since = old.changed_at or new.seen_at
    if new.seen_at - since >= WARNED_FOR or not replacement.is_borne_out(old, new, page.whole):
        return Recognition(fingerprint=page.remembered())
    evidence = f"{_as_it_was(old)}. Since {_day(since)} it is {_named(new.title)}"
    return Recognition(changed=evidence, fingerprint=replace(old, changed_at=since))


def _as_it_was(old: Fingerprint) -> str:
    return f"On {_day(old.seen_at)} it was {_named(old.title)}"


def _named(title: str) -> str:
    return f"“{excerpt(title)}”" if title else "a page without a title"


def _day(time: float) -> str:
    return iso_time(time)[:10]
