"""The part of a file audit that needs neither the network nor the store."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from linkcheck.core.documents import link_index
from linkcheck.core.documents.html_references import MANIFEST
from linkcheck.core.documents.registry import Document
from linkcheck.core.model.findings import Finding, Link, Notice
from linkcheck.core.model.results import shown
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.ignore import IgnorePolicy
from linkcheck.core.text import counted, excerpt
from linkcheck.repository import ignore_files, walking
from linkcheck.repository.documents import Documents, ReadResult, is_as_served
from linkcheck.repository.link_checker import Checker, Outcome
from linkcheck.repository.link_locator import Locator
from linkcheck.repository.publisher_lookup import PublisherLookup
from linkcheck.repository.publishers import Publisher
from linkcheck.repository.sites.unknown import UnknownSite
from linkcheck.repository.targets import OnDisk
from linkcheck.repository.tree import Tree, is_within, uri

_FILES_NAMED = 5
_MOST_WARNINGS = 20
Observer = Callable[[str, Publisher, Document, list[Outcome]], None]


class Survey:
    """`run` fills `rows` with a finding for each file and target, and `pages` and `blocks` with the link index."""

    def __init__(self, paths: Iterable[Path], options: Options, pending: Mapping[str, bytes] | None = None) -> None:
        self.tree = Tree(pending)
        self._selection = walking.select(self.tree, [str(path) for path in paths], options.exclude_path)
        self.sources = self._selection.sources
        self._folders = {each.folder for each in self.sources.values()}
        self.ignore = ignore_files.IgnoredUrls(self.tree, {os.getcwd(), *self._folders}, options)
        self._unread = IgnorePolicy(options.exclude)  # .lycheeignore is for links, and keeps no file from being read
        self._publishers = PublisherLookup(self.tree, options)
        self.publishers = {path: self._publishers.of(source) for path, source in self.sources.items()}
        tops = {*map(self.top_of, self.sources), *(site.folder for site in self._publishers.sites)}
        locator = Locator(self.tree, options, self.ignore)
        self.documents = Documents(locator, options.max_page_size, set(map(os.path.realpath, tops)))
        self.checker = Checker(locator, self.documents, self.ignore, options.fragments, options.follow_actions)
        self.includers: dict[str, list[str]] = defaultdict(list)
        self._now = int(time.time())
        self.rows: dict[str, Finding | None] = {}  # None for a URL that needs a web request
        self.pages: dict[str, str] = {}
        self.blocks: dict[str, str] = {}
        self.notes: dict[str, str] = {}
        self.is_incomplete = False

    def top_of(self, path: str) -> str:
        """The root of the file's repository, or else the folder that the user named."""
        return self._publishers.top_of(self.sources[path])

    def run(self, observe: Observer | None = None) -> None:
        texts = self._read_source_texts()
        wanted = [path for path, (_, is_left_out) in self.publishers.items() if not is_left_out or path in texts]
        for path in wanted:
            excluded = self._unread.url_reason(uri(path))
            self._record(uri(path), Finding("excluded", excluded) if excluded else Finding("ok", "The file exists."))
        for path in (path for path in wanted if not self._unread.url_reason(uri(path))):
            publisher = self.publishers[path][0]
            # A built site may be very large, so its pages are not all held at once.
            reading = texts.pop(path, None) or self._read(path)
            self._record(uri(path), self._finding_of(path, publisher, reading))
            if reading.document:
                outcomes = self.check_all(path, publisher, reading.document)
                self._take(path, reading.document.links, outcomes)
                wanted += self._add_manifests(reading.document.links, outcomes)
                if observe:
                    observe(path, publisher, reading.document, outcomes)
        for path, finding in self.documents.unreadable.items():
            self._record(uri(path), finding)
        self._take_notes(wanted)

    def _add_manifests(self, links: list[Link], outcomes: list[Outcome]) -> list[str]:
        """Makes sources of the JSON files that the links name as manifests, and returns those that are new."""
        named = (outcome.target for link, outcome in zip(links, outcomes, strict=True) if link.expects == MANIFEST)
        added = []
        for path in (target.path for target in named if isinstance(target, OnDisk)):
            if source := self._selection.json_files.pop(path, None):
                self.sources[path], self.publishers[path] = source, self._publishers.of(source)
                added += [] if self.publishers[path][1] else [path]
        return added

    def _read(self, path: str) -> ReadResult:
        reading = self.documents.read(path, self.publishers[path][0])
        self.documents.remember(path, self.publishers[path][0], reading.document)
        return reading

    def _read_source_texts(self) -> dict[str, ReadResult]:
        """Reads the pages other than HTML and CSS, and the files that they include."""
        waiting = [path for path, (_, is_left_out) in self.publishers.items() if not is_left_out]
        texts: dict[str, ReadResult] = {}
        for path in waiting:
            if path in texts or is_as_served(path) or self._unread.url_reason(uri(path)):
                continue
            texts[path] = reading = self._read(path)
            for name in reading.document.includes if reading.document else ():
                if (part := self.documents.included(path, self.publishers[path][0], name)) in self.sources:
                    self.includers[part].append(path)
                    waiting.append(part)
        return texts

    def check_all(self, path: str, publisher: Publisher, document: Document) -> list[Outcome]:
        in_markup = [place.is_markup for place in document.places] or [False] * len(document.links)
        return [self.check(path, publisher, *each) for each in zip(document.links, in_markup, strict=True)]

    def check(self, path: str, publisher: Publisher, link: Link, is_markup: bool) -> Outcome:
        outcome = self.checker.check(path, publisher, link, is_markup)
        if outcome.fails:
            # A link in an included file may be relative to the page that includes it.
            for includer in self.includers.get(path, ()):
                there = self.checker.check(includer, self.publishers[includer][0], link, is_markup)
                if not there.fails:
                    return there
        return outcome

    def _finding_of(self, path: str, publisher: Publisher, reading: ReadResult) -> Finding:
        document = reading.document
        if not document or not document.undefined or publisher.defines_labels or path in self.includers:
            return reading.finding
        if document.includes or document.has_unknown_anchors:  # included or generated text may define the labels
            return reading.finding
        warnings = [
            Notice("undefined_reference", f"Line {link.line}: the label “{excerpt(link.url)}” is not defined.")
            for link in [each for each in document.undefined if not publisher.may_define(each.url)][:_MOST_WARNINGS]
        ]
        return replace(reading.finding, warnings=(*reading.finding.warnings, *warnings))

    def _take(self, path: str, links: list[Link], outcomes: list[Outcome]) -> None:
        placed = [
            replace(link, url=self._row(outcome), valid=True) for link, outcome in zip(links, outcomes, strict=True)
        ]
        blocks = list(link_index.blocks(placed))
        self.pages[uri(path)] = link_index.encode_page(blocks)
        self.blocks.update((block.digest, block.encoded) for block in blocks)

    def _row(self, outcome: Outcome) -> str:
        """Adds the outcome to `rows`, and returns its key there, which the link index refers to."""
        url = self._enter(outcome.url, outcome.finding)
        if outcome.of_fragment:
            return self._enter(f"{url}#{outcome.fragment}", outcome.of_fragment)
        return f"{url}#{outcome.fragment}" if outcome.fragment and outcome.finding is None else url

    def _enter(self, url: str, finding: Finding | None) -> str:
        known = self.rows.get(url)
        differs = finding and known and url.startswith("file:") and _link_reason(known) != _link_reason(finding)
        if finding and (differs or (finding.reason == "local_path" and self._names_an_audited_file(url))):
            # A file can exist for one link and not for another (a draft is on GitHub but not on the site), so the
            # second verdict gets its own URL.
            url = f"{url}{'&' if '#' in url else '?'}{finding.reason}"
        if url not in self.rows or (finding and known is None):  # if any link to a URL is an action, don't fetch it
            self._record(url, finding)
        return url

    def _names_an_audited_file(self, url: str) -> bool:
        path = unquote(url.removeprefix("file://"))
        return any(is_within(path, folder) for folder in self._folders) and self.tree.exists(path)

    def _record(self, url: str, finding: Finding | None) -> None:
        self.rows[url] = finding and replace(finding, checked_at=self._now)

    def _take_notes(self, wanted: list[str]) -> None:
        selection, kept = self._selection, set(wanted)
        for folder in selection.unreadable_folders:
            self._record(uri(folder), Finding("unreadable", "The folder can't be listed."))
        left_out = [path for path in self.sources if path not in kept]
        faults = [path for site in self._publishers.sites for path in site.faults]
        guessed = [path for path in wanted if isinstance(self.publishers[path][0], UnknownSite)]
        subjects = {
            "formats": (selection.without_reader, "document", "not read, for want of a reader"),
            "left out": (left_out, "file", "left out, as templates, test data, vendored or unpublished sources"),
            "generator": (guessed, "page", "of a site whose rules are not known, so some links can only be skipped"),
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


def _link_reason(finding: Finding) -> str:
    return "ok" if finding.reason == "unreadable" else finding.reason


def _some(paths: Sequence[str]) -> str:
    named = ", ".join(excerpt(shown(uri(path)), 150) for path in paths[:_FILES_NAMED])
    return f"{named} and {len(paths) - _FILES_NAMED:,} more" if len(paths) > _FILES_NAMED else named
