"""Finding wordings in text, and not-found statements in any of the languages of the data file."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from urllib.parse import unquote

from ahocorasick_rs import AhoCorasick, Implementation

from linkcheck.core import data_files

_APOSTROPHES = re.compile("[’´ʼ\u0300-\u036f\u064b-\u065f]")  # and the combining accents that NFKD splits off
_STROKED = {"ı": "i", "ł": "l", "ø": "o", "đ": "d"}  # these don't decompose
_SEPARATORS = re.compile(r"[^\x00-\x7f\w\u0900-\u0dff\u0e00-\u0e7f\u3099\u309a]")  # vowel signs are not \w
_ASCII_SEPARATORS = bytes(code if code > 127 or chr(code).isalnum() else 32 for code in range(256))
_UNSPACED = re.compile("[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u9fff]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[。！？]")
_TITLE_PARTS = re.compile(r"\s[-–—·•»«>/~]+\s|\s*[|｜]+\s*|\s::\s")
_QUOTED = re.compile(r'“[^“”]*”|"[^"]*"|«[^«»]*»|「[^「」]*」|„[^„“”]*[“”]')
_ERROR_CODE = re.compile(r"4(?<![0-9]4)(?: ?[0o] ?4(?![0-9]| [0-9]{3} ?[0-9]{4})|10 gone)")  # 404 is an area code too
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_REACH = 70  # characters between a subject and what is said of it
_LONGEST_SENTENCE = 250
_LONGEST_LINE = 2000


@lru_cache(maxsize=256)  # several rules ask about the same lines
def fold(text: str) -> str:
    """Lower case without accents or punctuation, with a space at each end so that words can be matched whole."""
    text = text.casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).casefold()
        for stroked, plain in _STROKED.items():
            text = text.replace(stroked, plain)
        text = _SEPARATORS.sub(" ", _APOSTROPHES.sub("", text))
    words = text.encode().translate(_ASCII_SEPARATORS, delete=b"'`").split()
    return f" {b' '.join(words).decode()} "


def unquoted(text: str) -> str:
    """The text folded as by `fold`, with quotations removed."""
    return fold(_QUOTED.sub(" ", text[:_LONGEST_LINE]))


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def words_of_path(path: str) -> str:
    return _CAMEL_CASE.sub(" ", unquote(path))


@lru_cache(maxsize=16)
def title_parts(title: str) -> tuple[str, ...]:
    """Splits a title such as "Page | Site" at its separators."""
    return tuple(_TITLE_PARTS.split(title))


class PhraseList:
    def __init__(self, phrases: Iterable[str]) -> None:
        needles = {_needle(phrase) for phrase in phrases if fold(phrase).strip()}
        self._whole = {needle.strip() for needle in needles}
        # The default, a DFA, takes three times the memory and is no quicker here.
        self._finder = AhoCorasick(needles, store_patterns=True, implementation=Implementation.ContiguousNFA)

    def found_in(self, folded: str) -> list[str]:
        """The phrases found in the folded text, longest first."""
        found = self._finder.find_matches_as_strings(folded, overlapping=True)
        return found and sorted(set(found), key=lambda needle: (-len(needle), needle))

    def is_whole(self, text: str) -> bool:
        return fold(text).strip() in self._whole

    def removed_from(self, folded: str) -> str:
        for needle in self.found_in(folded):
            open_ended = needle.startswith(" ") and not needle.endswith(" ")
            folded = re.sub(re.escape(needle) + r"\S*", " ", folded) if open_ended else folded.replace(needle, " ")
        return folded


def _needle(phrase: str) -> str:
    folded = fold(phrase)
    if _UNSPACED.search(folded):
        return folded.strip()
    return folded.rstrip() if phrase.endswith("*") else folded


@cache
def built_in(*kinds: str) -> PhraseList:
    """The phrases of these kinds, which data/not_found.toml describes, in all languages."""
    languages = data_files.load("not_found").values()
    return PhraseList(phrase for language in languages for kind in kinds for phrase in language.get(kind, ()))


@lru_cache(maxsize=64)
def own_phrases(phrases: tuple[str, ...]) -> PhraseList:
    return PhraseList(phrases)


def mentions_absence(text: str) -> bool:
    return says_absent(text) or has_error_code(text)


def has_error_code(text: str) -> bool:
    return _ERROR_CODE.search(fold(text)) is not None


def has_error_word(text: str) -> bool:
    return bool(built_in("errors").found_in(fold(text)))


def says_absent(text: str) -> bool:
    """Like `mentions_absence`, but a bare "404" does not count."""
    return bool(built_in("absent", "alone").found_in(fold(text)))


def names_a_listing(title: str) -> bool:
    return bool(built_in("listings").found_in(fold(title)))


def is_error_heading(heading: str) -> bool:
    """True where the heading says "not found" and next to nothing else, unlike that of an article on the subject."""
    return mentions_absence(heading) and _has_only_stock_words(heading)


def is_bare_error(heading: str) -> bool:
    """True of "Error" and "Oops!", which don't say what went wrong."""
    return len(heading) < 60 and has_error_word(heading) and _has_only_stock_words(heading)


def _has_only_stock_words(heading: str) -> bool:
    rest = _ERROR_CODE.sub(" ", fold(heading))
    # A statement that stands alone has its subject already, so another one is about something else.
    subjects = () if built_in("alone").found_in(rest) else ("subjects",)
    for kind in ("alone", "absent", *subjects, "errors", "advice", "filler"):
        rest = built_in(kind).removed_from(rest)
    return len(unicodedata.normalize("NFC", rest).replace(" ", "")) <= (1 if _UNSPACED.search(rest) else 2)


def statement(line: str) -> str | None:
    """The first sentence that says a page or the like is missing. Quotations and "if" clauses don't count."""
    if not built_in("absent", "alone").found_in(unquoted(line)):
        return None
    for sentence in sentences(line[:_LONGEST_LINE]):
        folded = unquoted(sentence)
        if len(sentence) > _LONGEST_SENTENCE or sentence.endswith("?"):
            continue
        for needle in built_in("absent", "alone").found_in(folded):
            at = folded.index(needle)
            around = folded[max(0, at - _REACH) : at + len(needle) + _REACH]
            is_said = built_in("alone").found_in(around) or built_in("subjects").found_in(around)
            if is_said and not built_in("conditions").found_in(folded[: at + 1]):
                return sentence
    return None
