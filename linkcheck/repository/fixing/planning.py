"""Audits files and plans their fixed contents. Nothing is written here."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from html import unescape
from pathlib import Path

from linkcheck.core import urls
from linkcheck.core.documents.registry import Document
from linkcheck.core.model.findings import Link
from linkcheck.core.model.jobs import is_next_to_nothing
from linkcheck.core.model.results import Result, shown
from linkcheck.core.options.declarations import Options
from linkcheck.repository.documents import is_as_served, reader_of
from linkcheck.repository.fixing import link_syntax, url_rules, web_links
from linkcheck.repository.fixing.editing import SourceText, Span
from linkcheck.repository.fixing.local_links import LocalLinks
from linkcheck.repository.fixing.proposals import Leftover, Proposal
from linkcheck.repository.fixing.verifying import Verifier
from linkcheck.repository.fixing.web_links import Ask, WebLink
from linkcheck.repository.link_checker import Outcome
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
    mends_broken: bool  # whether any fixed link was broken, rather than just redirected


@dataclass
class Plan:
    survey: Survey  # the audit of the files with the fixes applied
    files: list[MendedFile] = field(default_factory=list)
    leftovers: list[Leftover] = field(default_factory=list)
    is_whole: bool = True  # False if a file or a link could not be checked


def make(paths: Sequence[Path], options: Options, ask: Ask | None) -> Plan:
    """`ask` checks URLs on the web. Without it, the only web links that get fixed are those with a mistyped scheme."""
    files: dict[str, MendedFile] = {}
    answers: dict[str, Result] = {}
    # One fix can enable others: fixing an entry in a book's contents publishes a chapter that other links point to.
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
        self._candidates: dict[str, tuple[Document, list[Outcome]]] = {}
        self._web_links: dict[tuple[str, bool], WebLink] = {}  # by URL, and whether its scheme was corrected
        self._plan = Plan(survey)

    def run(self) -> Plan:
        self._survey.run(self._observe)
        if self._ask:
            web_links.follow(self._web_links.values(), self._ask, self._answers, self._wants_archive)
        for path, (document, outcomes) in self._candidates.items():
            self._fix_file(path, document, outcomes)
        is_unread = any(row and row.reason == "unreadable" for row in self._survey.rows.values())
        is_unknown = any(web.is_unknown for web in self._web_links.values())
        blocked = sum(web.is_blocked for web in self._web_links.values())
        is_shut_out = is_next_to_nothing(len(self._web_links) - blocked, blocked)
        self._plan.is_whole = not (is_unread or is_unknown or is_shut_out or self._survey.is_incomplete)
        return self._plan

    def _observe(self, path: str, publisher: Publisher, document: Document, outcomes: list[Outcome]) -> None:
        on_web = [self._web_link(path, *each) for each in zip(document.links, outcomes, strict=True)]
        for link, web in zip(document.links, on_web, strict=True):
            if web:
                web.texts.add(link.text)
        if any(on_web) or any(outcome.fails for outcome in outcomes):
            self._candidates[path] = document, outcomes

    def _web_link(self, path: str, link: Link, outcome: Outcome) -> WebLink | None:
        """The state of a web link, or of a link that becomes one once its scheme is corrected. None for others."""
        if outcome.finding is None:
            url = f"{outcome.url}#{outcome.fragment}" if outcome.fragment else outcome.url
            return self._web_links.setdefault((url, False), WebLink(url))
        written = unescape(link.written) if is_as_served(path) else link.url
        fixed = outcome.fails and url_rules.fixed_scheme(written)
        if not fixed:
            return None
        try:
            url = urls.resolve("about:blank", fixed)
        except urls.InvalidUrlError:
            return None
        if (url, True) in self._web_links:
            return self._web_links[url, True]
        web = WebLink(url, "scheme", is_broken=True)
        target, _ = self._survey.checker.locator.at_url(path, self._survey.publishers[path][0], url)
        needs_request = not isinstance(target, OnDisk) and target.finding is None
        return self._web_links.setdefault((url, True), web) if needs_request else web

    def _fix_file(self, path: str, document: Document, outcomes: list[Outcome]) -> None:
        text = self._text_of(path, document)
        verifier = None if isinstance(text, str) else Verifier(self._survey, text, document)
        proposals: dict[Span, Proposal] = {}
        wanted: dict[Span, Leftover] = {}
        for number, (link, outcome) in enumerate(zip(document.links, outcomes, strict=True)):
            web = self._web_link(path, link, outcome)
            is_markup = bool(document.places) and document.places[number].is_markup
            found = self._propose(path, link, outcome, web, is_markup)
            is_broken = outcome.fails or bool(web and web.is_broken)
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
            any_broken = any(wanted[span].is_broken for span in edits)
            self._plan.files.append(MendedFile(path, text.body, new, kinds, any_broken))

    def _propose(self, path: str, link: Link, outcome: Outcome, web: WebLink | None, is_markup: bool) -> Proposal | str:
        """Returns a fix, or else what is wrong with the link, which is "" if nothing is."""
        if web and web.kind:
            return self._on_the_web(path, link, outcome, web, is_markup)
        if web:
            return web.why_not
        if not outcome.fails:
            return ""
        if isinstance(outcome.target, OnDisk):
            return self._local.propose(path, link, outcome, is_markup)
        return outcome.finding.detail if outcome.finding else ""

    def _on_the_web(self, path: str, link: Link, outcome: Outcome, web: WebLink, is_markup: bool) -> Proposal | str:
        if outcome.finding is None and not _is_asked_as_written(link, outcome):
            return "It is checked at another URL than the one that it names." if web.is_broken else ""
        target, written = web.url.partition("#")[0], link.written
        fragment = match[0] if (match := re.search(r"(?<!&)#.*", written, re.S)) else ""
        if written.startswith("//") and target.startswith("https:"):
            target = target.removeprefix("https:")
        spellings = [each + fragment for each in link_syntax.in_syntax(target, written, path, is_markup)]
        retyped = url_rules.fixed_scheme(written) if web.kind == "scheme" else None
        located, anchor = self._survey.checker.locator.at_url(path, self._survey.publishers[path][0], web.url)
        row = uri(located.path) if isinstance(located, OnDisk) else located.url + (f"#{anchor}" if anchor else "")
        return Proposal([retyped, *spellings] if retyped else spellings, row, web.kind)

    def _text_of(self, path: str, document: Document) -> SourceText | str:
        """Returns the file's editable text, or the reason why the file can't be edited."""
        reader = reader_of(path)
        if reader is None or not reader.is_text:
            return "It could be mended, but only text files are changed."
        if os.path.islink(path):
            return "It could be mended, but the file is a symbolic link."
        try:
            body = self._survey.tree.content(path)
        except OSError as error:
            return f"The file can't be read again: {error.strerror}."
        again = self._survey.documents.read(path, self._survey.publishers[path][0], body).document
        return SourceText(path, body) if again and again.links == document.links else "The file has changed meanwhile."


def _is_asked_as_written(link: Link, outcome: Outcome) -> bool:
    """False if --remap, --base-url or a host's redirect rules made us request another URL than the written one."""
    is_absolute = re.match(r"https?:|\\?/\\?/|www\.", link.written, re.I) is not None
    return is_absolute and urls.resolve("https://any.invalid", link.url).partition("#")[0] == outcome.url
