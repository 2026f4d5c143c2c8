"""Comparing a page with what its link remembers: is it still that page, another one, or spam?"""

from dataclasses import dataclass

from linkcheck.core.model.fingerprint import Fingerprint
from linkcheck.core.model.history import Memory
from linkcheck.core.model.reply import Reply
from linkcheck.core.verdicts import fingerprints
from linkcheck.core.verdicts.examination import Examination, Question


@dataclass(slots=True)
class Recognition:
    taken_over: str = ""  # the evidence, if it is
    changed: str = ""  # likewise
    fingerprint: Fingerprint | None = None  # to remember if the link proves to work; None keeps the present one


def recognise(question: Question, reply: Reply, seen: Examination, memory: Memory, now: float) -> Recognition:
    if seen.content is None or seen.reason or seen.is_script_only:
        return Recognition()
    return Recognition(fingerprint=fingerprints.take(seen.content, now, seen.traits.gist if seen.traits else ()))
