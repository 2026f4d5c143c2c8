"""Choosing results: by their kind, and by search words."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote

from linkcheck.core import urls
from linkcheck.core.model.findings import FAILING, MOVES, Referrer, Verdict
from linkcheck.core.model.results import Result

PROBLEMS = (Verdict.BROKEN, Verdict.UNREACHABLE, Verdict.BLOCKED, Verdict.UNKNOWN)
OTHERS = (Verdict.OK, Verdict.SKIPPED)
_HOST = re.compile(r"https?://(?:[^/?#]*@)?([^/?#]+)", re.I)
_NON_ASCII_NAME = re.compile(r"(?<![^/:])[^/:]*[^ -~][^/:]*")


class Kind(NamedTuple):
    """All that a filter asks of a result. Even a large job has few kinds."""

    verdict: str
    reason: str
    change: str | None
    is_accepted: bool = False
    warnings: tuple[str, ...] = ()

    @property
    def is_finding(self) -> bool:
        return not self.is_accepted and (self.verdict in PROBLEMS or bool(self.warnings))


REMOVED = Kind("removed", "removed", "fixed")  # a fault of the baseline whose link is no longer there


def kind_of(result: Result) -> Kind:
    warnings = tuple(notice.code for notice in result.warnings) if result.warnings else ()
    return Kind(result.verdict, result.reason, result.change, bool(result.accepted), warnings)


def _with_verdict(*verdicts: str) -> Callable[[Kind], bool]:
    return lambda kind: kind.verdict in verdicts


def _warned_of(*codes: str) -> Callable[[Kind], bool]:
    return lambda kind: any(code in codes for code in kind.warnings)


SHOWN: dict[str, Callable[[Kind], bool]] = {
    "problems": _with_verdict(*PROBLEMS),
    "failing": _with_verdict(*FAILING),
    **{verdict.value: _with_verdict(verdict) for verdict in Verdict},
    "warnings": lambda kind: bool(kind.warnings),
    "flaky": _warned_of("flaky"),
    "changed": _warned_of("content_changed"),
    "moved": _warned_of(*MOVES),
    "former": lambda kind: kind.reason == "former_page",
    "accepted": lambda kind: kind.is_accepted,
    "new": lambda kind: kind.change == "new",
    "still": lambda kind: kind.change == "still",
    "fixed": lambda kind: kind.change == "fixed",
    "news": lambda kind: kind.verdict in FAILING and kind.change != "still" and "flaky" not in kind.warnings,
    "all": lambda _: True,
}
SHOWN_WITH_ACCEPTED = ("accepted", "all", "new", "still", "fixed")
OF_PROBLEMS_ONLY = ("problems", "failing", *PROBLEMS, "new", "still", "news")


def host_of(url: str) -> str:
    return found[1] if (found := _HOST.match(url)) else ""


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text.lower())


def searchable(*texts: str | None) -> str:
    """The texts without passwords, both as they are and as people read them: `%C3%BCber` is also `über`."""
    text = " ".join(filter(None, texts))
    if "@" in text:
        text = " ".join(map(urls.without_password, filter(None, texts)))
    return _folded(f"{text} {unquote(text)}" if "%" in text else text)


def text_of(result: Result) -> str:
    final_url = result.final_url if result.final_url != result.url else None
    more = (result.suggestion, result.title, result.accepted, result.group, *(each.detail for each in result.warnings))
    return searchable(result.url, result.detail, result.reason, final_url, *more)


def text_of_place(place: Referrer) -> str:
    return searchable(place.url, place.text)


def _with_ascii_host(word: str) -> str:
    """`bücher.de/a` gives `xn--bcher-kva.de/a`, as URLs spell it."""
    try:
        return _NON_ASCII_NAME.sub(
            lambda name: urls.Location(urls.resolve("about:blank", f"http://{name[0]}")).host, word, count=1
        )
    except urls.InvalidUrlError:
        return word


class Search:
    """Each word must occur in a result's text or in one referrer's. `host:NAME` matches exactly that host."""

    def __init__(self, text: str) -> None:
        words = _folded(text).split()
        self.host = _with_ascii_host(next((word[5:] for word in words if word.startswith("host:")), ""))
        self.words = [{word, _with_ascii_host(word)} for word in words if not word.startswith("host:")]

    def places_of(self, result: Result) -> list[Referrer]:
        """The referrers that have the words that the result itself lacks."""
        text = text_of(result)
        lacking = [spellings for spellings in self.words if not any(word in text for word in spellings)]

        def has_them(place: Referrer) -> bool:
            text = text_of_place(place)
            return all(any(word in text for word in spellings) for spellings in lacking)

        return [*filter(has_them, result.referrers)] if lacking else result.referrers
