"""Finding the anchor that a broken fragment clearly meant. Similarity is not enough: #install is like #uninstall."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Mapping
from itertools import chain

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from linkcheck.core.documents.fragments import AnchorSet

_WORD = re.compile(r"[^\s!-/:-@\[-`{-~\u2000-\u2bff\u3000-\u303f\ufe0f\U0001f000-\U0001ffff]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_FILLERS = frozenset({"a", "an", "the", "your", "our", "my", "and"})
_SHORTEST_MISTYPED, _LONGEST_INDEXED = 4, 20  # letters of a word
_MOST_WORDS_COMPARED = 400


def words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_ACCENT.sub("", unicodedata.normalize("NFKD", text.lower()))))


def letters(text: str) -> str:
    return "".join(words(text))


def _spelling(name: str) -> Hashable:
    return letters(name), *re.findall(r"\d+", name)


def _wording(name: str) -> Hashable:
    """The name's words without section numbers, articles and plurals. A final `a` stays, as in `appendix-a`."""
    *first, last = words(name) or [""]
    while first and first[0].isdigit() and len(first[0]) < 4 and not last.isdigit():
        del first[0]
    kept = [word for word in first if word not in _FILLERS]
    return tuple(word.removesuffix("s") if len(word) > 4 and word != "https" else word for word in (*kept, last))


def _only(name: str, anchors: AnchorSet, key: Callable[[str], Hashable]) -> str | None:
    same = anchors.by(key).get(key(name), [])
    return same[0] if len(same) == 1 and words(name) else None


def respelled(name: str, anchors: AnchorSet) -> str | None:
    """The only anchor that differs from the name just in case, accents and punctuation, if there is one."""
    return _only(name, anchors, _spelling)


def reworded(name: str, anchors: AnchorSet) -> str | None:
    return _only(name, anchors, _wording)


def mistyped(name: str, anchors: AnchorSet, page_words: Collection[str]) -> str | None:
    """The only anchor that differs by one typo in one word. A word that appears on the page is not a typo."""
    wanted, found, vocabulary = words(name), [], anchors.derived(_vocabulary)
    for at, typed in enumerate(wanted):
        alike = {word for key in _shortened(typed) for word in vocabulary.get(key, ())}
        for meant in (word for word in alike if typed not in page_words and _is_typo(typed, word)):
            found += anchors.by(words).get((*wanted[:at], meant, *wanted[at + 1 :]), [])
    return found[0] if len(found) == 1 else None


def _vocabulary(anchors: AnchorSet) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for word in {word for each in anchors.by(words) for word in each if word.isalpha()}:
        for key in _shortened(word):
            found.setdefault(key, []).append(word)
    return found


def _shortened(word: str) -> set[str]:
    """The word, whole and without each of its letters. Two words that differ by one typo share one of these."""
    word = word[:_LONGEST_INDEXED]
    return {word[:at] + word[at + 1 :] for at in range(len(word) + 1)}


def _is_typo(typed: str, meant: str) -> bool:
    is_word = min(len(typed), len(meant)) >= _SHORTEST_MISTYPED and (typed + meant).isalpha()
    if not is_word or typed[0] != meant[0] or {typed, meant} == {"http", "https"}:
        return False
    # In a short word, replacing one letter often gives another real word.
    is_replacement = len(typed) == len(meant) and sorted(typed) != sorted(meant)
    return OSA.distance(typed, meant) == 1 and (len(typed) > 6 or not is_replacement)


def is_related(name: str, anchors: AnchorSet) -> bool:
    """Whether any of the anchors contains the name or is spelled much like it."""
    wanted, (others, joined) = letters(name), anchors.derived(_all_letters)
    best = process.extractOne(wanted, others, scorer=fuzz.ratio, score_cutoff=80)
    return (best is not None and best[1] > 80) or (bool(others) and wanted in joined)


def _all_letters(anchors: AnchorSet) -> tuple[list[str], str]:
    each = [*map(letters, anchors)]
    return each, " ".join(each)


class Texts:
    """Named texts, such as sections, among which to find those that say the same as another."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._openings = {name: _opening(text) for name, text in texts.items()}
        self._holders: dict[str, list[str]] = {}
        for name, opening in self._openings.items():
            for word in set(opening):
                self._holders.setdefault(word, []).append(name)

    def same_as(self, text: str) -> list[str]:
        """The names of those with which it shares four in five of the words, in the same order."""
        wanted = _opening(text)
        # Such a one lacks at most a third of the words, so the rarer half of them rules out nearly all others.
        rarest = sorted((self._holders.get(word, []) for word in wanted), key=len)[: len(wanted) // 2 + 1]
        fewest = len(rarest) - len(wanted) // 3
        likely = (name for name, shared in Counter(chain.from_iterable(rarest)).items() if shared >= fewest)
        return [name for name in likely if fuzz.ratio(wanted, self._openings[name]) >= 80]


def _opening(text: str) -> list[str]:
    return text.split(maxsplit=_MOST_WORDS_COMPARED)[:_MOST_WORDS_COMPARED]
