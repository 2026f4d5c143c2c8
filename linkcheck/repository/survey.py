"""An audit of files on disk, up to where the web has to be asked. It needs no store."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec.structs import replace

from linkcheck.core.documents import link_index
from linkcheck.core.documents.registry import Document
from linkcheck.core.model.findings import Finding, Link, Notice
from linkcheck.core.model.results import shown
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.ignore import IgnorePolicy
from linkcheck.core.text import counted, excerpt
from linkcheck.repository import ignoring, walking
from linkcheck.repository.checking import Checker, Outcome
from linkcheck.repository.library import Library, Reading, is_as_served
from linkcheck.repository.locating import Locator
from linkcheck.repository.publishers import Publisher
from linkcheck.repository.recognition import Publishers
from linkcheck.repository.sites.other import Other
from linkcheck.repository.tree import Tree, uri

_FILES_NAMED = 5
_MOST_WARNINGS = 20
Observer = Callable[[str, Publisher, Document, list[Outcome]], None]


class Survey:
    """After `run`: a row for each file and target, and each file's links in the form of the link index."""

    def __init__(self, paths: Iterable[Path], options: Options, pending: Mapping[str, bytes] | None = None) -> None:
        self.tree = Tree(pending)
        self._selection = walking.select(self.tree, [str(path) for path in paths], options.exclude_path)
        self.sources = self._selection.sources
        patterns = ignoring.url_patterns(self.tree, {os.getcwd(), *(each.folder for each in self.sources.values())})
        self.ignore = IgnorePolicy([*options.exclude, *patterns], options.exclude_domain)
        self._publishers = Publishers(self.tree, options)
        self.publishers = {path: self._publishers.of(source) for path, source in self.sources.items()}
        tops = {*map(self.top_of, self.sources), *(site.folder for site in self._publishers.sites)}
        locator = Locator(self.tree, options, self.ignore)
        self.library = Library(locator, options.max_page_size, set(map(os.path.realpath, tops)))
        self.checker = Checker(locator, self.library, self.ignore, options.fragments, options.follow_actions)
        self.includers: dict[str, list[str]] = defaultdict(list)
        self._now = int(time.time())
        self.rows: dict[str, Finding | None] = {}  # None where it takes a request
        self.pages: dict[str, str] = {}
        self.blocks: dict[str, str] = {}
        self.notes: dict[str, str] = {}
        self.is_incomplete = False

    def top_of(self, path: str) -> str:
        """A source's repository, or else the folder that was named."""
        return self._publishers.top_of(self.sources[path])

    def run(self, observe: Observer | None = None) -> None:
        texts = self._read_source_texts()
        wanted = [path for path, (_, is_left_out) in self.publishers.items() if not is_left_out or path in texts]
        for path in wanted:
            excluded = self.ignore.url_reason(uri(path))
            self._decide(uri(path), Finding("excluded", excluded) if excluded else Finding("ok", "The file exists."))
        for path in (path for path in wanted if not self.ignore.url_reason(uri(path))):
            publisher = self.publishers[path][0]
            # A built site may be very large, so its pages are not all held at once.
            reading = texts.pop(path, None) or self._read(path)
            self._decide(uri(path), self._finding_of(path, publisher, reading))
            if reading.document:
                outcomes = self.check_all(path, publisher, reading.document)
                self._take(path, reading.document.links, outcomes)
                if observe:
                    observe(path, publisher, reading.document, outcomes)
        for path, finding in self.library.unreadable.items():
            self._decide(uri(path), finding)
        self._take_notes(set(wanted))

    def _read(self, path: str) -> Reading:
        reading = self.library.read(path, self.publishers[path][0])
        self.library.remember(path, self.publishers[path][0], reading.document)
        return reading

    def _read_source_texts(self) -> dict[str, Reading]:
        """The pages, and the files that they include, which are published as part of them."""
        waiting = [path for path, (_, is_left_out) in self.publishers.items() if not is_left_out]
        texts: dict[str, Reading] = {}
        for path in waiting:
            if path in texts or is_as_served(path) or self.ignore.url_reason(uri(path)):
                continue
            texts[path] = reading = self._read(path)
            for name in reading.document.includes if reading.document else ():
                if (part := self.library.included(path, self.publishers[path][0], name)) in self.sources:
                    self.includers[part].append(path)
                    waiting.append(part)
        return texts

    def check_all(self, path: str, publisher: Publisher, document: Document) -> list[Outcome]:
        in_markup = [place.is_markup for place in document.places] or [False] * len(document.links)
        return [self.check(path, publisher, *each) for each in zip(document.links, in_markup, strict=True)]

    def check(self, path: str, publisher: Publisher, link: Link, is_markup: bool) -> Outcome:
        outcome = self.checker.check(path, publisher, link, is_markup)
        if outcome.fails:
            # A link in a file that is included may be meant for where it ends up.
            for includer in self.includers.get(path, ()):
                there = self.checker.check(includer, self.publishers[includer][0], link, is_markup)
                if not there.fails:
                    return there
        return outcome

    def _finding_of(self, path: str, publisher: Publisher, reading: Reading) -> Finding:
        document = reading.document
        if not document or not document.undefined or publisher.defines_labels or path in self.includers:
            return reading.finding
        if document.includes or document.has_unknown_anchors:  # what is pulled in or generated may define them
            return reading.finding
        warnings = [
            Notice("undefined_reference", f"Line {link.line}: the label “{excerpt(link.url)}” is not defined.")
            for link in document.undefined[:_MOST_WARNINGS]
        ]
        return msgspec.structs.replace(reading.finding, warnings=(*reading.finding.warnings, *warnings))

    def _take(self, path: str, links: list[Link], outcomes: list[Outcome]) -> None:
        placed = [
            replace(link, url=self._row(outcome), valid=True) for link, outcome in zip(links, outcomes, strict=True)
        ]
        blocks = list(link_index.blocks(placed))
        self.pages[uri(path)] = link_index.encode_page(blocks)
        self.blocks.update((block.digest, block.encoded) for block in blocks)

    def _row(self, outcome: Outcome) -> str:
        """Enters the outcome's rows, and returns the URL by which the link index finds them."""
        url = self._enter(outcome.url, outcome.finding)
        if outcome.of_fragment:
            return self._enter(f"{url}#{outcome.fragment}", outcome.of_fragment)
        return f"{url}#{outcome.fragment}" if outcome.fragment and outcome.finding is None else url

    def _enter(self, url: str, finding: Finding | None) -> str:
        known = self.rows.get(url)
        if finding and known and url.startswith("file:") and _standing(known) != _standing(finding):
            # One file can be there for one link and not for another, as a draft is on GitHub and not on the site.
            url = f"{url}{'&' if '#' in url else '?'}{finding.reason}"
        if url not in self.rows or (finding and known is None):  # one link that acts is enough to leave a URL alone
            self._decide(url, finding)
        return url

    def _decide(self, url: str, finding: Finding | None) -> None:
        self.rows[url] = finding and msgspec.structs.replace(finding, checked_at=self._now)

    def _take_notes(self, wanted: set[str]) -> None:
        selection = self._selection
        for folder in selection.closed_folders:
            self._decide(uri(folder), Finding("unreadable", "The folder can't be listed."))
        left_out = [path for path in self.sources if path not in wanted]
        faults = [path for site in self._publishers.sites for path in site.faults]
        uncharted = [path for path in self.sources if path in wanted and isinstance(self.publishers[path][0], Other)]
        subjects = {
            "formats": (selection.without_reader, "document", "not read, for want of a reader"),
            "left out": (left_out, "file", "left out, as templates, test data, vendored or unpublished sources"),
            "generator": (uncharted, "page", "of a site whose rules are not known, so some links can only be skipped"),
            "linked": (selection.linked_folders, "linked folder", "not entered"),
            "linked files": (selection.linked_files, "linked file", "not read, for lying outside the repository"),
            "configuration": (faults, "configuration file", "malformed, so the generator's defaults were taken"),
        }
        for subject, (paths, noun, fate) in subjects.items():
            if paths:
                self.notes[subject] = f"{counted(len(paths), noun)} {fate}: {_some(paths)}."
        if not self.sources:
            self.notes["excluded"] = "No file was read, since --exclude-path matches them all."
        self.is_incomplete = len(selection.without_reader) > 9 * len(self.pages)


def _standing(finding: Finding) -> str:
    return "ok" if finding.reason == "unreadable" else finding.reason


def _some(paths: Sequence[str]) -> str:
    named = ", ".join(excerpt(shown(uri(path)), 150) for path in paths[:_FILES_NAMED])
    return f"{named} and {len(paths) - _FILES_NAMED:,} more" if len(paths) > _FILES_NAMED else named
