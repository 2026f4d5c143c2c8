"""Weighing whether a page sells what spam sells: gambling, pills, pirated films and the like.

An article or an honest business may have the same subject. Spam also has the sales talk of its trade, has it in its
title, and speaks of little else.
"""

import re
from dataclasses import dataclass
from functools import cache

from linkcheck.core import data_files
from linkcheck.core.verdicts import phrases
from linkcheck.core.verdicts.content import Content

# The points at which a page has something to do with a topic, is likely to be spam, and is so beyond doubt.
TOUCHES, LIKELY, CERTAIN = 3.0, 7.0, 9.0
BLATANT = 19.0  # more than a warning against spam gets by quoting it

_LONGEST_NAME, _OPENING, _MOST_TEXT = 200, 500, 12_000
_DENSE, _SPARSE = 250, 1200  # characters of text for each mention
_SHORTEST_IN_A_HOST = 5  # letters; a shorter word turns up inside others
# In any language, gambling brands are named alike: with "bet", "win" or "slot", or with a lucky number.
# Left out are common words that end in "bet", such as "alphabet" and "sorbet".
_BRAND = re.compile(
    r"(?<![a-z0-9])(?:[a-z0-9]{2,12}(?<!alpha)(?<!sor)(?<!ti)(?<!sher)(?<!ge)(?<!soh)(?<!dia)(?<!za)(?<!sa)bet"
    r"|[a-z]{0,12}(?:bet|slot|toto)[0-9]{2,4}|[0-9]{1,4}win|[a-z]{3,12}(?:toto|togel|slot|qq|4d)"
    r"|[a-z]{2,12}(?:77|777|88|888|99|138|168|303|789))(?![a-z0-9])"
)
_IN_EVERY_BRAND = re.compile("[0-9]|bet|slot|to[tg]|qq")  # far quicker to look for
_fold = phrases.fold.__wrapped__  # its cache is for short lines


@dataclass(frozen=True)
class _Topic:
    subject: phrases.PhraseList
    trade: phrases.PhraseList
    beside: phrases.PhraseList
    is_enough: bool


def weigh(content: Content, text: str = "") -> dict[str, float]:
    """The points of each topic that the page touches. Without its whole `text`, the opening is used."""
    names = " | ".join(each[:_LONGEST_NAME] for each in (content.title, *content.headings[:1]))
    text = text[:_MOST_TEXT] or " ".join(content.lines[:20])[:_OPENING]
    title, rest = _fold(names), _fold(f"{content.description} | {text}")
    brand = match[0] if (match := _IN_EVERY_BRAND.search(title) and _BRAND.search(title)) else ""
    if not (brand or _telling().found_in(title + rest)):
        return {}
    head = title + _fold(content.description)
    points = {
        name: _points(topic, title, head, title + rest, brand if name == "gambling" else "")
        for name, topic in _topics().items()
    }
    return {name: each for name, each in points.items() if each}


def _points(topic: _Topic, title: str, head: str, whole: str, brand: str) -> float:
    subjects, trade, beside = (each.found_in(whole) for each in (topic.subject, topic.trade, topic.beside))
    if brand and (subjects or trade or len(beside) >= (2 if "bet" in brand else 3)):
        trade.append(brand)
    if not (subjects or trade):
        return 1.0 * bool(brand)
    points = min(len(subjects), 3) + 2 * min(len(trade), 4) + min(len(beside), 6) / 2
    # What a page calls itself counts most.
    if any(each in title for each in subjects + trade):
        points += 2 + bool(_listed("selling").found_in(head))
    points += 2 * any(each in head for each in trade)
    # A long page has room for any topic, so how often it comes up counts too.
    mentions = sum(map(whole.count, subjects + trade))
    if mentions < len(whole) / _SPARSE:
        points -= 4
    elif mentions + sum(map(whole.count, beside)) / 2 >= max(3, len(whole) / _DENSE):
        points += 2
    # Outside gambling it takes one phrase of the trade to be LIKELY, and two to be CERTAIN, with a little to spare.
    return points if topic.is_enough else min(points, 5 + 3 * len(trade))


def reports(content: Content) -> float:
    """The points against spam, for reading like news, research or help for addicts."""
    reporting = _listed("reporting")
    head = _fold(" | ".join((content.title, *content.headings[:1], content.description)))
    count = len(reporting.found_in(_fold(content.text[:_MOST_TEXT])))
    return 4 * bool(reporting.found_in(head)) + count * (count + 1) / 2  # one or two turn up in any long text


def mentioned(content: Content, is_front_page: bool) -> str:
    """The topic of the page's opening. On a front page the faintest counts: a casino's may hardly say what it is."""
    points = {topic: each for topic, each in weigh(content).items() if is_front_page or each > TOUCHES}
    topic = max(points, key=points.__getitem__, default="")
    # A report on gambling may fall to a casino like any other page.
    return "" if topic and content.is_published and reports(content) >= points[topic] else topic


def is_named_in(topic: str, host: str, path: str = "") -> bool:
    """Whether an address names the topic. A host's words are often run together."""
    words, said = _topics()[topic], _fold(f"{host} {phrases.words_of_path(path[:1000])}")
    stems = (each.rstrip("*").replace(" ", "") for each in data_files.load("spam")["topics"][topic]["subject"])
    return bool(
        words.subject.found_in(said)
        or words.trade.found_in(said)
        or any(len(stem) >= _SHORTEST_IN_A_HOST and stem in host for stem in stems)
    )


def called(topic: str) -> str:
    return str(data_files.load("spam")["topics"][topic]["called"])


@cache
def _telling() -> phrases.PhraseList:
    """One search for all topics, which is all that most pages need."""
    topics = data_files.load("spam")["topics"].values()
    return phrases.PhraseList(phrase for topic in topics for phrase in (*topic["subject"], *topic["trade"]))


@cache
def _listed(kind: str) -> phrases.PhraseList:
    return phrases.PhraseList(data_files.load("spam")[kind])


@cache
def _topics() -> dict[str, _Topic]:
    return {
        name: _Topic(
            phrases.PhraseList(entry["subject"]),
            phrases.PhraseList(entry["trade"]),
            phrases.PhraseList(entry["beside"]),
            entry.get("is_enough", False),
        )
        for name, entry in data_files.load("spam")["topics"].items()
    }
