"""Finding not-found statements in text, in any of the languages of the data file."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from linkcheck.core import data_files

_APOSTROPHES = re.compile("['’`´ʼ\u0300-\u036f\u064b-\u065f]")  # with the accents that decomposing sets free
_SEPARATORS = re.compile(r"[^\w\u0900-\u0dff\u0e00-\u0e7f\u3099\u309a]+|_")  # vowel signs are not \w
_UNSPACED = re.compile("[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u9fff]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[。！？]")
_QUOTED = re.compile(r'“[^”]*”|"[^"]*"|«[^»]*»|「[^」]*」|„[^“”]*[“”]')
_ERROR_CODE = re.compile(r"(?<![0-9])4 ?[0o] ?4(?![0-9])|(?<![0-9])410 gone")
_REACH = 70  # characters between a subject and what is said of it


def fold(text: str) -> str:
    """Lower case without accents or punctuation, with a space at each end so that words can be matched whole."""
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).replace("ı", "i")
    return f" {_SEPARATORS.sub(' ', _APOSTROPHES.sub('', text.casefold())).strip()} "


class PhraseList:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._needles = sorted(
            {_needle(phrase) for phrase in phrases if fold(phrase).strip()}, key=lambda n: (-len(n), n)
        )
        self._ascii_needles = [needle for needle in self._needles if needle.isascii()]

    def found_in(self, folded: str) -> list[str]:
        return [needle for needle in (self._ascii_needles if folded.isascii() else self._needles) if needle in folded]

    def removed_from(self, folded: str) -> str:
        for needle in self.found_in(folded):
            open_ended = needle.startswith(" ") and not needle.endswith(" ")
            folded = re.sub(re.escape(needle) + (r"\S*" if open_ended else ""), " ", folded)
        return folded


def _needle(phrase: str) -> str:
    folded = fold(phrase)
    if _UNSPACED.search(folded):
        return folded.strip()
    return folded.rstrip() if phrase.endswith("*") else folded


@cache
def _built_in(kind: str) -> PhraseList:
    return PhraseList(phrase for language in _languages().values() for phrase in language.get(kind, ()))


@cache
def _languages() -> dict[str, dict[str, list[str]]]:
    return data_files.load("not_found")


@lru_cache(maxsize=64)
def own_phrases(phrases: tuple[str, ...]) -> PhraseList:
    return PhraseList(phrases)


def mentions_absence(text: str) -> bool:
    return says_absent(text) or (("4" in text or not text.isascii()) and _ERROR_CODE.search(fold(text)) is not None)


def says_absent(text: str) -> bool:
    """Like `mentions_absence`, but a number will not do."""
    folded = fold(text)
    return bool(_built_in("absent").found_in(folded) or _built_in("alone").found_in(folded))


def names_a_listing(title: str) -> bool:
    return bool(_built_in("listings").found_in(fold(title)))


def is_error_heading(heading: str) -> bool:
    """True where the heading says "not found" and next to nothing else, unlike that of an article on the subject."""
    if not mentions_absence(heading):
        return False
    folded = fold(heading)
    rest = _ERROR_CODE.sub(" ", folded)
    for kind in ("alone", "absent", "subjects", "filler"):
        rest = _built_in(kind).removed_from(rest)
    return len(unicodedata.normalize("NFC", rest).replace(" ", "")) <= (1 if _UNSPACED.search(rest) else 2)


def statement(line: str) -> str | None:
    """The first sentence that says a page, product or the like is not there. Quoted words say nothing."""
    for sentence in _SENTENCE_END.split(line):
        folded = fold(_QUOTED.sub(" ", sentence))
        if len(sentence) > 250:
            continue
        if _built_in("alone").found_in(folded):
            return sentence
        for absent in _built_in("absent").found_in(folded):
            at = folded.index(absent)
            if _built_in("subjects").found_in(folded[max(0, at - _REACH) : at + len(absent) + _REACH]):
                return sentence
    return None
