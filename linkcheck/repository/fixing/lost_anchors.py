"""Finds the anchor that a broken fragment meant: respelled, reworded, mistyped, or moved to another page."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from linkcheck.core.documents import likeness, registry
from linkcheck.core.documents.fragments import AnchorSet
from linkcheck.core.documents.html_encoding import decode_text
from linkcheck.repository.fixing.git_history import GitHistory
from linkcheck.repository.fixing.moved_files import languages
from linkcheck.repository.fixing.proposals import Guess
from linkcheck.repository.publishers import Publisher
from linkcheck.repository.site import Site
from linkcheck.repository.survey import Survey
from linkcheck.repository.tree import below

_PREFIX = "user-content-"
_CHANGELOG = re.compile(r"change|history|release|news|migrat", re.I)
_FEWEST_WORDS_TO_COMPARE = 8
# Headings so common that finding one on another page does not show that the section moved there.
_COMMONPLACE = re.compile(
    r"(?:about|api|arguments|background|config\w*|contents|contribut\w+|credits|description|development|documentation|"
    r"example|faq|feature|getting-started|install\w*|intro\w*|licen[cs]e|link|note|option|overview|parameter|prerequisite|"
    r"quick-?start|reference|requirement|resource|see-also|setup|summary|support|syntax|table-of-contents|test\w*|"
    r"troubleshooting|usage|step-\d+)s?(?:[-_]\d+)?",
    re.I,
)


@dataclass(frozen=True, eq=False)
class _Outline:
    anchors: AnchorSet
    sections: dict[str, str]  # by anchor, in order: the text below each heading
    words: frozenset[str]


class LostAnchors:
    def __init__(self, survey: Survey, history: GitHistory, top: str) -> None:
        self._survey, self._history, self._top = survey, history, top
        self._outline = cache(self._read_outline)
        self._earlier = cache(self._read_earlier)
        self._changes = cache(_Changes)
        self._pages_by_anchor = cache(self._index)
        self.find = cache(self._find)

    def reworded(self, page: str, name: str, publisher: Publisher) -> str | None:
        """Finds the renamed heading from git history alone, the only safe evidence if a generator adds anchors."""
        before = self._last_with(page, name, publisher)
        return self._changes(before, self._outline(page, publisher)).successor(name) if before else None

    def _last_with(self, page: str, name: str, publisher: Publisher) -> _Outline | None:
        return next((each for each in self._earlier(page, publisher) if name in each.sections), None)

    def _find(self, page: str, name: str, publisher: Publisher) -> Guess | None:
        now = self._outline(page, publisher)
        before = self._last_with(page, name, publisher)
        changes = before and self._changes(before, now)
        if changes:  # an anchor that the old version also had belongs to another section, however similar it is
            found = changes.successor(name) or likeness.respelled(name, changes.new_anchors)
        else:
            found = likeness.respelled(name, now.anchors) or likeness.reworded(name, now.anchors)
            found = found or likeness.mistyped(name, now.anchors, now.words)
            if found and isinstance(publisher, Site) and _beyond_ascii(found) != _beyond_ascii(name):
                return Guess(page, found, is_sure=False)  # a generator's releases differ on accents and other scripts
        if found:
            return Guess(page, found)
        elsewhere = self._elsewhere(page, name, publisher, before)
        if elsewhere and elsewhere.is_sure:
            return elsewhere
        if changes and (found := likeness.reworded(name, changes.new_anchors)):
            return Guess(page, found)
        nearest = now.anchors.nearest(name)
        return elsewhere or (Guess(page, nearest, is_sure=False) if nearest else None)

    def _elsewhere(self, page: str, name: str, publisher: Publisher, before: _Outline | None) -> Guess | None:
        others = [
            other
            for other in self._pages_by_anchor(publisher).get(name, ())
            if other != page and languages(below(other, self._top)) == languages(below(page, self._top))
        ]
        if before and before.sections[name].strip():
            texts = {other: self._outline(other, publisher).sections.get(name, "") for other in others}
            same = likeness.Texts(texts).same_as(before.sections[name])
            return Guess(same[0], name, is_sure=len(same) == 1) if same else None
        if len(others) != 1:
            return None
        is_doubtful = (
            _COMMONPLACE.fullmatch(name)
            or (before is None and len(self._earlier(page, publisher)) > 1)  # git shows that the page never had it
            or (isinstance(publisher, Site) and publisher.unknown_plugins)  # one may write this section of the page
            or _is_about(page, name)
            or _CHANGELOG.search(os.path.basename(others[0]))
            or os.path.basename(others[0]) == os.path.basename(page)  # another version's or package's page
            or likeness.is_related(name, self._outline(page, publisher).anchors)
        )
        return Guess(others[0], name, is_sure=not is_doubtful)

    def _index(self, publisher: Publisher) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path, (its, is_left_out) in self._survey.publishers.items():
            anchors = self._survey.documents.anchors(path, publisher) if its is publisher and not is_left_out else None
            for name in anchors.names if anchors and path not in self._survey.includers else ():
                found[name.removeprefix(_PREFIX)].append(path)
        return found

    def _read_earlier(self, page: str, publisher: Publisher) -> list[_Outline]:
        is_source = registry.for_file(page) is not registry.HTML
        return [self._read_outline(page, publisher, body) for body in self._history.versions(page)] if is_source else []

    def _read_outline(self, page: str, publisher: Publisher, body: bytes | None = None) -> _Outline:
        body = self._survey.tree.content(page) if body is None else body
        document, text = self._survey.documents.read(page, publisher, body).document, decode_text(body)[1]
        if document is None:
            return _Outline(AnchorSet(), {}, frozenset())
        ends = [*(offset for offset, _ in document.sections[1:]), len(text)]
        sections = {
            name: text[start:end].partition("\n")[2].lstrip("=-~^*#\r\n")  # without the heading and its underline
            for (start, name), end in zip(document.sections, ends, strict=False)
        }
        # A heading may have several anchors. Keep only its main one, since that is the one to write in a fix.
        main = set(map(likeness.letters, sections))
        others = {name.removeprefix(_PREFIX) for name in document.anchors or ()}
        anchors = {*sections, *(name for name in others if likeness.letters(name) not in main)}
        prose = re.sub(r"#[\w%-]+", "", text)
        return _Outline(AnchorSet(anchors), sections, frozenset(likeness.words(prose)))


def _beyond_ascii(name: str) -> list[str]:
    return [letter for letter in name.lower() if not letter.isascii()]


def _is_about(page: str, name: str) -> bool:
    """A link to clients.md#client-instances more likely means that page than another with such a heading."""
    subject = likeness.words(os.path.splitext(os.path.basename(page))[0])
    stems = {word.removesuffix("s") for word in subject}
    return any(word.removesuffix("s") in stems for word in likeness.words(name))


class _Changes:
    """How the headings of a page differ from those of an earlier version."""

    def __init__(self, before: _Outline, now: _Outline) -> None:
        self._before, self._now = before, now
        self.new_anchors = AnchorSet(now.anchors - before.anchors)
        self._old_places = _places(before, now)
        self._by_place = {place: name for name, place in _places(now, before).items()}
        self._new_texts = likeness.Texts({name: now.sections[name] for name in self._by_place.values()})

    def successor(self, name: str) -> str | None:
        """The anchor of the new heading whose section has the same text as the old heading's."""
        text = self._before.sections[name]
        if len(text.split()) >= _FEWEST_WORDS_TO_COMPARE:
            same = self._new_texts.same_as(text)
            if len(same) == 1:
                return same[0]
        # Otherwise the text must be identical, and the heading must be in the old one's position.
        there = self._by_place.get(self._old_places[name]) if name in self._old_places else None
        return there if there is not None and self._now.sections[there].split() == text.split() else None


def _places(outline: _Outline, other: _Outline) -> dict[str, tuple[str, int, str, int]]:
    """For each heading that the other version lacks: the nearest above and below that both have, and how far away."""
    names = ["", *outline.sections, ""]
    kept = [n for n, each in enumerate(names) if n in (0, len(names) - 1) or each in other.sections]
    return {
        names[at]: (names[above], at - above, names[beneath], beneath - at)
        for above, beneath in pairwise(kept)
        for at in range(above + 1, beneath)
    }
