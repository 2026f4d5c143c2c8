"""Finds the anchor that a broken fragment meant: respelled, reworded, mistyped, or moved to another page."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from linkcheck.core.documents import fragments, likeness, registry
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


@dataclass(frozen=True)
class _Outline:
    anchors: frozenset[str]
    sections: dict[str, str]  # by anchor, in order: the text below each heading
    words: frozenset[str]


class LostAnchors:
    def __init__(self, survey: Survey, history: GitHistory, top: str) -> None:
        self._survey, self._history, self._top = survey, history, top
        self._outline = cache(self._read_outline)
        self._earlier = cache(self._read_earlier)
        self._pages_by_anchor = cache(self._index)
        self.find = cache(self._find)

    def reworded(self, page: str, name: str, publisher: Publisher) -> str | None:
        """Finds the renamed heading from git history alone, the only safe evidence if a generator adds anchors."""
        before = self._last_with(page, name, publisher)
        return _successor(name, before, self._outline(page, publisher)) if before else None

    def _last_with(self, page: str, name: str, publisher: Publisher) -> _Outline | None:
        return next((each for each in self._earlier(page, publisher) if name in each.sections), None)

    def _find(self, page: str, name: str, publisher: Publisher) -> Guess | None:
        now = self._outline(page, publisher)
        before = self._last_with(page, name, publisher)
        if before:  # an anchor that the old version also had belongs to another section, however similar it is
            found = _successor(name, before, now) or likeness.respelled(name, now.anchors - before.anchors)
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
        if before and (found := likeness.reworded(name, now.anchors - before.anchors)):
            return Guess(page, found)
        nearest = fragments.nearest(name, now.anchors)
        return elsewhere or (Guess(page, nearest, is_sure=False) if nearest else None)

    def _elsewhere(self, page: str, name: str, publisher: Publisher, before: _Outline | None) -> Guess | None:
        others = [
            other
            for other in self._pages_by_anchor(publisher).get(name, ())
            if other != page and languages(below(other, self._top)) == languages(below(page, self._top))
        ]
        if before and before.sections[name].strip():
            texts = {other: self._outline(other, publisher).sections.get(name, "") for other in others}
            same = [other for other, text in texts.items() if likeness.is_same_text(before.sections[name], text)]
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
            return _Outline(frozenset(), {}, frozenset())
        ends = [*(offset for offset, _ in document.sections[1:]), len(text)]
        sections = {
            name: text[start:end].partition("\n")[2].lstrip("=-~^*#\r\n")  # without the heading and its underline
            for (start, name), end in zip(document.sections, ends, strict=False)
        }
        # A heading may have several anchors. Keep only its main one, since that is the one to write in a fix.
        main = {"".join(likeness.words(name)) for name in sections}
        others = {name.removeprefix(_PREFIX) for name in document.anchors or ()}
        anchors = {*sections, *(name for name in others if "".join(likeness.words(name)) not in main)}
        prose = re.sub(r"#[\w%-]+", "", text)
        return _Outline(frozenset(anchors), sections, frozenset(likeness.words(prose)))


def _beyond_ascii(name: str) -> list[str]:
    return [letter for letter in name.lower() if not letter.isascii()]


def _is_about(page: str, name: str) -> bool:
    """A link to clients.md#client-instances more likely means that page than another with such a heading."""
    subject = likeness.words(os.path.splitext(os.path.basename(page))[0])
    stems = {word.removesuffix("s") for word in subject}
    return any(word.removesuffix("s") in stems for word in likeness.words(name))


def _successor(name: str, before: _Outline, now: _Outline) -> str | None:
    """The anchor of the new heading whose section has the same text as the old heading's."""
    text, fresh = before.sections[name], [each for each in now.sections if each not in before.sections]
    if len(text.split()) >= _FEWEST_WORDS_TO_COMPARE:
        same = [each for each in fresh if likeness.is_same_text(text, now.sections[each])]
        if len(same) == 1:
            return same[0]
    # Otherwise the text must be identical, and the heading must be in the old one's position.
    place = _place(name, before, now)
    same = [each for each in fresh if _place(each, now, before) == place and now.sections[each].split() == text.split()]
    return same[0] if len(same) == 1 else None


def _place(name: str, outline: _Outline, other: _Outline) -> tuple[str, int, str, int]:
    """The nearest headings above and below that both versions have, and how far away they are."""
    names = ["", *outline.sections, ""]
    at = names.index(name, 1)
    kept = [n for n, each in enumerate(names) if n != at and (n in (0, len(names) - 1) or each in other.sections)]
    above, beneath = max(n for n in kept if n < at), min(n for n in kept if n > at)
    return names[above], at - above, names[beneath], beneath - at
