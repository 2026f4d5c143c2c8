"""From an audit of files to their mended contents. Nothing is written here."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import unescape
from pathlib import Path

from linkcheck.core import urls
from linkcheck.core.documents import registry
from linkcheck.core.documents.registry import Document
from linkcheck.core.model.findings import Link
from linkcheck.core.model.jobs import is_next_to_nothing
from linkcheck.core.model.results import Result, shown
from linkcheck.core.options.declarations import Options
from linkcheck.repository.checking import Outcome
from linkcheck.repository.fixing import replacements, spelling, web_links
from linkcheck.repository.fixing.editing import SourceText, Span
from linkcheck.repository.fixing.local_links import LocalLinks
from linkcheck.repository.fixing.proposals import Leftover, Proposal
from linkcheck.repository.fixing.verifying import Verifier
from linkcheck.repository.fixing.web_links import Ask, Course
from linkcheck.repository.library import is_as_served
from linkcheck.repository.publishers import Publisher
from linkcheck.repository.survey import Survey
from linkcheck.repository.targets import OnDisk
from linkcheck.repository.tree import uri

_ROUNDS = 4


@dataclass
class MendedFile:
    path: str
    old: bytes
    new: bytes
    kinds: Counter[str]
    mends_broken: bool  # and not only links that work by a redirect


@dataclass
class Plan:
    survey: Survey  # of the files as they will be
    files: list[MendedFile] = field(default_factory=list)
    leftovers: list[Leftover] = field(default_factory=list)
    is_whole: bool = True  # false where a file or a link could not be checked


def make(paths: Sequence[Path], options: Options, ask: Ask | None) -> Plan:
    """Without `ask`, the web is not asked, and of its links only those with a mistyped scheme are mended."""
    files: dict[str, MendedFile] = {}
    answers: dict[str, Result] = {}
    # One mend can open the way for others, as a chapter's entry in a book's contents does for the links to it.
    for _ in range(_ROUNDS):
        survey = Survey(paths, options, {path: file.new for path, file in files.items()})
        plan = _Planner(survey, ask, answers, options.suggest_archive).run()
        for file in plan.files:
            if earlier := files.get(file.path):
                file.old, file.kinds = earlier.old, earlier.kinds + file.kinds
                file.mends_broken |= earlier.mends_broken
            files[file.path] = file
        if not plan.files:
            break
    return replace(plan, files=list(files.values()))


class _Planner:
    def __init__(self, survey: Survey, ask: Ask | None, answers: dict[str, Result], wants_archive: bool) -> None:
        self._answers = answers
        self._survey, self._ask, self._wants_archive = survey, ask, wants_archive
        self._local = LocalLinks(survey)
        self._suspects: dict[str, tuple[Document, list[Outcome]]] = {}
        self._courses: dict[tuple[str, bool], Course] = {}  # by URL, and whether that is a mended one
        self._plan = Plan(survey)

    def run(self) -> Plan:
        self._survey.run(self._observe)
        if self._ask:
            web_links.follow(self._courses.values(), self._ask, self._answers, self._wants_archive)
        for path, (document, outcomes) in self._suspects.items():
            self._mend(path, document, outcomes)
        is_unread = any(row and row.reason == "unreadable" for row in self._survey.rows.values())
        is_unknown = any(course.is_unknown for course in self._courses.values())
        blocked = sum(course.is_blocked for course in self._courses.values())
        is_shut_out = is_next_to_nothing(len(self._courses) - blocked, blocked)
        self._plan.is_whole = not (is_unread or is_unknown or is_shut_out or self._survey.is_incomplete)
        return self._plan

    def _observe(self, path: str, publisher: Publisher, document: Document, outcomes: list[Outcome]) -> None:
        courses = [self._course(path, *each) for each in zip(document.links, outcomes, strict=True)]
        for link, course in zip(document.links, courses, strict=True):
            if course:
                course.texts.add(link.text)
        if any(courses) or any(outcome.fails for outcome in outcomes):
            self._suspects[path] = document, outcomes

    def _course(self, path: str, link: Link, outcome: Outcome) -> Course | None:
        """For a link that is, or should be, on the web."""
        if outcome.finding is None:
            url = f"{outcome.url}#{outcome.fragment}" if outcome.fragment else outcome.url
            return self._courses.setdefault((url, False), Course(url))
        mended = outcome.fails and replacements.mended_scheme(
            unescape(link.written) if is_as_served(path) else link.url
        )
        if not mended:
            return None
        try:
            url = urls.resolve("about:blank", mended)
        except urls.InvalidUrlError:
            return None
        if (url, True) in self._courses:
            return self._courses[url, True]
        course = Course(url, "scheme", is_broken=True)
        target, _ = self._survey.checker.locator.at_url(path, self._survey.publishers[path][0], url)
        needs_request = not isinstance(target, OnDisk) and target.finding is None
        return self._courses.setdefault((url, True), course) if needs_request else course

    def _mend(self, path: str, document: Document, outcomes: list[Outcome]) -> None:
        text = self._text_of(path, document)
        verifier = None if isinstance(text, str) else Verifier(self._survey, text, document)
        proposals: dict[Span, Proposal] = {}
        wanted: dict[Span, Leftover] = {}
        for number, (link, outcome) in enumerate(zip(document.links, outcomes, strict=True)):
            course = self._course(path, link, outcome)
            is_markup = bool(document.places) and document.places[number].is_markup
            found = self._propose(path, link, outcome, course, is_markup)
            is_broken = outcome.fails or bool(course and course.is_broken)
            left = Leftover(path, link.line, link.written or link.url, "", is_broken)
            span = verifier and verifier.spans[number]
            if isinstance(found, Proposal) and span:
                proposals[span], wanted[span] = found, left
            elif found:
                hindrance = text if isinstance(text, str) else "Its place in the file can't be found."
                self._plan.leftovers.append(left._replace(why=found if isinstance(found, str) else hindrance))
        edits = verifier.edits(proposals) if verifier and proposals else {}
        for span in sorted(proposals.keys() - edits.keys()):
            why = f"It should lead to {shown(proposals[span].url)}, but that can't be written safely here."
            self._plan.leftovers.append(wanted[span]._replace(why=why))
        if edits and isinstance(text, SourceText) and (new := text.edited(edits)):
            kinds = Counter(proposals[span].kind for span in edits)
            self._plan.files.append(
                MendedFile(path, text.body, new, kinds, any(wanted[each].is_broken for each in edits))
            )

    def _propose(
        self, path: str, link: Link, outcome: Outcome, course: Course | None, is_markup: bool
    ) -> Proposal | str:
        """Or else what is amiss, if anything is."""
        if course and course.kind:
            return self._on_the_web(path, link, outcome, course, is_markup)
        if course:
            return course.why_not
        if not outcome.fails:
            return ""
        if isinstance(outcome.target, OnDisk):
            return self._local.propose(path, link, outcome, is_markup)
        return outcome.finding.detail if outcome.finding else ""

    def _on_the_web(self, path: str, link: Link, outcome: Outcome, course: Course, is_markup: bool) -> Proposal | str:
        if outcome.finding is None and not _is_asked_as_written(link, outcome):
            return "It is checked at another URL than the one that it names." if course.is_broken else ""
        target, written = course.url.partition("#")[0], link.written
        fragment = match[0] if (match := re.search(r"(?<!&)#.*", written, re.S)) else ""
        if written.startswith("//") and target.startswith("https:"):
            target = target.removeprefix("https:")
        spellings = [each + fragment for each in spelling.in_syntax(target, written, path, is_markup)]
        retyped = replacements.mended_scheme(written) if course.kind == "scheme" else None
        located, anchor = self._survey.checker.locator.at_url(path, self._survey.publishers[path][0], course.url)
        row = uri(located.path) if isinstance(located, OnDisk) else located.url + (f"#{anchor}" if anchor else "")
        return Proposal([retyped, *spellings] if retyped else spellings, row, course.kind)

    def _text_of(self, path: str, document: Document) -> SourceText | str:
        """Or else why the file is left alone."""
        reader = registry.for_file(path)
        if reader is None or not reader.is_text:
            return "It could be mended, but only text files are changed."
        if os.path.islink(path):
            return "It could be mended, but the file is a symbolic link."
        try:
            body = self._survey.tree.content(path)
        except OSError as error:
            return f"The file can't be read again: {error.strerror}."
        again = self._survey.library.read(path, self._survey.publishers[path][0], body).document
        return SourceText(path, body) if again and again.links == document.links else "The file has changed meanwhile."


def _is_asked_as_written(link: Link, outcome: Outcome) -> bool:
    """Not so for a link that is remapped, or that a base URL or the host's redirects have sent on."""
    is_absolute = re.match(r"https?:|\\?/\\?/|www\.", link.written, re.I) is not None
    return is_absolute and urls.resolve("https://any.invalid", link.url).partition("#")[0] == outcome.url
