"""Finding the anchor that a broken fragment clearly meant. Similarity is not enough: #install is like #uninstall."""

import re
import unicodedata
from collections.abc import Callable, Collection

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

_WORD = re.compile(r"[^\s!-/:-@\[-`{-~\u2000-\u2bff\u3000-\u303f\ufe0f\U0001f000-\U0001ffff]+")
_FILLERS = frozenset({"a", "an", "the", "your", "our", "my", "and"})
_SHORTEST_MISTYPED = 4
_MOST_WORDS_COMPARED = 400


def words(text: str) -> list[str]:
    plain = "".join(each for each in unicodedata.normalize("NFKD", text.lower()) if not "\u0300" <= each <= "\u036f")
    return _WORD.findall(plain)


def _spelling(name: str) -> object:
    return "".join(words(name)), re.findall(r"\d+", name)


def _wording(name: str) -> object:
    """The name's words without section numbers, articles and plurals. A final `a` stays, as in `appendix-a`."""
    *first, last = words(name) or [""]
    while first and first[0].isdigit() and len(first[0]) < 4 and not last.isdigit():
        del first[0]
    kept = [word for word in first if word not in _FILLERS]
    return [word.removesuffix("s") if len(word) > 4 and word != "https" else word for word in (*kept, last)]


def _only(name: str, anchors: Collection[str], key: Callable[[str], object]) -> str | None:
    wanted = key(name)
    same = [anchor for anchor in anchors if key(anchor) == wanted]
    return same[0] if len(same) == 1 and words(name) else None


def respelled(name: str, anchors: Collection[str]) -> str | None:
    """The only anchor that differs from the name just in case, accents and punctuation, if there is one."""
    return _only(name, anchors, _spelling)


def reworded(name: str, anchors: Collection[str]) -> str | None:
    return _only(name, anchors, _wording)


def mistyped(name: str, anchors: Collection[str], page_words: Collection[str]) -> str | None:
    """The only anchor that differs by one typo in one word. A word that appears on the page is not a typo."""
    wanted, found = words(name), []
    for anchor in anchors:
        theirs = words(anchor)
        differing = [pair for pair in zip(wanted, theirs, strict=False) if pair[0] != pair[1]]
        if len(theirs) == len(wanted) and len(differing) == 1 and _is_typo(*differing[0]):
            found += [anchor] if differing[0][0] not in page_words else []
    return found[0] if len(found) == 1 else None


def _is_typo(typed: str, meant: str) -> bool:
    is_word = min(len(typed), len(meant)) >= _SHORTEST_MISTYPED and (typed + meant).isalpha()
    if not is_word or typed[0] != meant[0] or {typed, meant} == {"http", "https"}:
        return False
    # In a short word, replacing one letter often gives another real word.
    is_replacement = len(typed) == len(meant) and sorted(typed) != sorted(meant)
    return OSA.distance(typed, meant) == 1 and (len(typed) > 6 or not is_replacement)


def is_related(name: str, anchors: Collection[str]) -> bool:
    """Whether any of the anchors contains the name or is spelled much like it."""
    wanted = "".join(words(name))
    others = ("".join(words(anchor)) for anchor in anchors)
    return any(wanted in other or fuzz.ratio(wanted, other) > 80 for other in others)


def is_same_text(one: str, other: str) -> bool:
    """Whether four in five of the words are in both texts, in the same order."""
    first, second = one.split()[:_MOST_WORDS_COMPARED], other.split()[:_MOST_WORDS_COMPARED]
    return bool(first) and fuzz.ratio(first, second) >= 80
