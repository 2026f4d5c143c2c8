"""Scoring a page by the topics that it touches. Walls and placeholders word things in endless ways, but all those of a
kind speak of the same few things.

In a data file, each topic is a table under `cues`:

    points   what it counts, once, however often it turns up
    words    phrases, matched like those of data/not_found.toml
    beside   optional: one of these must stand in the same sentence as one of `words`
    pattern  optional: a regular expression that counts like `words`, in the text as written
    tells    true if it says what kind of page this is. The others only add weight
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from linkcheck.core import data_files
from linkcheck.core.verdicts import phrases

_MOST_SENTENCES = 80


@dataclass(frozen=True)
class _Topic:
    name: str
    points: float
    tells: bool
    words: phrases.PhraseList
    beside: phrases.PhraseList | None
    pattern: re.Pattern[str] | None

    def is_in(self, sentence: str, folded: str) -> bool:
        if self.pattern and self.pattern.search(sentence):
            return True
        return bool(self.words.found_in(folded)) and (self.beside is None or bool(self.beside.found_in(folded)))


@dataclass(frozen=True)
class Score:
    points: float
    topics: int  # how many it touches
    told: dict[str, str]  # for each topic that tells, the first sentence with it; the weightiest first


def score(kind: str, lines: Iterable[str]) -> Score:
    sentences = [each for line in dict.fromkeys(lines) for each in phrases.sentences(line)][:_MOST_SENTENCES]
    folded = [phrases.unquoted(each) for each in sentences]
    points, topics, told = 0.0, 0, dict[str, str]()
    whole = "".join(folded)
    for topic in (each for each in _topics(kind) if each.pattern or each.words.found_in(whole)):
        found = next((each for each, plain in zip(sentences, folded, strict=True) if topic.is_in(each, plain)), None)
        if found is not None:
            points, topics = points + topic.points, topics + 1
            told |= {topic.name: found} if topic.tells else {}
    return Score(points, topics, told)


def may_tell(kind: str, folded: str) -> bool:
    """A quick test, which is true at least wherever `score` finds a topic that tells."""
    is_touched = _telling_words(kind).found_in(folded)
    return bool(is_touched) and any(topic.tells and topic.is_in("", folded) for topic in _topics(kind))


@cache
def _telling_words(kind: str) -> phrases.PhraseList:
    entries = data_files.load(kind)["cues"].values()
    return phrases.PhraseList(word for entry in entries if entry.get("tells") for word in entry["words"])


@cache
def _topics(kind: str) -> list[_Topic]:
    topics = [
        _Topic(
            name,
            entry["points"],
            entry.get("tells", False),
            phrases.PhraseList(entry["words"]),
            phrases.PhraseList(entry["beside"]) if "beside" in entry else None,
            re.compile(entry["pattern"]) if "pattern" in entry else None,
        )
        for name, entry in data_files.load(kind)["cues"].items()
    ]
    return sorted(topics, key=lambda topic: -topic.points)
