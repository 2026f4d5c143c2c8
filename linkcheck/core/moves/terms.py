"""Reducing a title, a link's text or a piece of a URL to terms, so that any of them can be compared with any other."""

import re
import sys
from functools import lru_cache
from itertools import chain

from linkcheck.core.urls.sameness import COMMON_WORDS
from linkcheck.core.verdicts import fingerprints, phrases

# Small numbers in a row are one term, so that version 1.2 is not version 2.1.
_TERM = re.compile(r"[a-z]+|[0-9]{1,4}(?: [0-9]{1,4})*(?![0-9])|[0-9]+|[^ a-z0-9]+")
_LEADING_ZEROS = re.compile(r"\b0+(?=[0-9])")
_LONGEST_TEXT = 300


@lru_cache(maxsize=4096)  # folders repeat
def of(text: str) -> tuple[str, ...]:
    """In order, without capitals, accents or a plural's "s"."""
    return tuple(chain.from_iterable(map(_reduced, _TERM.findall(phrases.fold(text[:_LONGEST_TEXT])))))


@lru_cache(maxsize=16_384)
def _reduced(term: str) -> tuple[str, ...]:
    if not term.isascii():
        return tuple(map(sys.intern, fingerprints.words_in(term) or [term]))
    if not term.isalpha():
        return (sys.intern(_LEADING_ZEROS.sub("", term)),)
    return (sys.intern(term.removesuffix("s") if len(term) > 3 and term not in COMMON_WORDS else term),)


@lru_cache(maxsize=4096)
def telling(found: tuple[str, ...]) -> frozenset[str]:
    """Without words such as "the" and "page", unless there are no others."""
    return frozenset(found) - COMMON_WORDS or frozenset(found)


def numbers(found: frozenset[str]) -> set[str]:
    return {term for term in found if term[0].isdigit()}
