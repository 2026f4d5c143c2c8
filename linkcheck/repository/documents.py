"""Parses an audit's files in their publisher's dialect, and caches each file's anchors."""

import os
from dataclasses import dataclass, replace
from functools import lru_cache

from linkcheck.core.documents import registry
from linkcheck.core.documents.fragments import AnchorSet
from linkcheck.core.documents.registry import Document, Reader, UnreadableError
from linkcheck.core.documents.scans import Dialect
from linkcheck.core.model.findings import Finding, Notice
from linkcheck.repository.link_locator import Locator
from linkcheck.repository.publishers import Publisher
from linkcheck.repository.site import Site
from linkcheck.repository.targets import OnDisk
from linkcheck.repository.tree import is_within

_MOST_OF_A_BINARY = 500_000_000  # a PDF or Office file can't be read in part
_LONGEST_CHAIN = 50  # of includes or redirects
_IN_LFS = Notice("page_truncated", "Its content is kept in Git LFS and is not here, so its links were not read.")


@dataclass(frozen=True)
class ReadResult:
    finding: Finding
    document: Document | None = None


@dataclass(frozen=True)
class Anchors:
    names: AnchorSet
    are_all: bool = True  # False if the generator may add more anchors


_UNSEEN = Anchors(AnchorSet(), are_all=False)


@lru_cache(maxsize=256)  # called once for each link of a file
def is_as_served(path: str) -> bool:
    """Whether browsers get the file unchanged, rather than rendered from a source format."""
    return reader_of(path) in (registry.HTML, registry.CSS, registry.MANIFEST)


def reader_of(path: str) -> Reader | None:
    """An audit reads a JSON file only if a page names it as its manifest."""
    return registry.MANIFEST if path.endswith(".json") else registry.for_file(path)


class Documents:
    def __init__(self, locator: Locator, most_bytes: int, tops: set[str]) -> None:
        self._locator, self._most_bytes = locator, most_bytes
        self._tops = tops  # no file is included from outside these folders
        self._anchors: dict[tuple[str, Dialect | None], Anchors | None] = {}
        self._own: dict[tuple[str, Dialect | None], Document | None] = {}
        self.unreadable: dict[str, Finding] = {}

    def read(self, path: str, publisher: Publisher, body: bytes | None = None) -> ReadResult:
        """Parses the file, or `body` in its place if that is given."""
        reader = reader_of(path)
        assert reader is not None
        is_whole_or_nothing = not reader.is_text or reader is registry.NOTEBOOK
        most = max(self._most_bytes, _MOST_OF_A_BINARY) if is_whole_or_nothing else self._most_bytes
        try:
            body = publisher.tree.content(path, most + 1) if body is None else body
            if body.startswith(b"version https://git-lfs."):
                return ReadResult(Finding("ok", "The file exists.", warnings=(_IN_LFS,)))
            url = self._locator.url_of(path, publisher) if is_as_served(path) else ""
            document = registry.read_safely(reader, url, body[:most], dialect=publisher.dialect)
        except OSError as error:
            reason = "unreadable" if os.path.exists(path) else "not_found"
            return ReadResult(Finding(reason, f"It can't be read: {error.strerror}."))
        except UnreadableError as error:
            if reader is registry.MANIFEST:  # it may be a template, and its pages work without it
                flaw = Notice("unreadable_document", str(error))
                return ReadResult(Finding("ok", "The file exists.", warnings=(flaw,)))
            return ReadResult(Finding("unreadable", str(error)))
        if len(body) <= most:
            return ReadResult(Finding("ok", "The file exists."), document)
        cut = Notice("page_truncated", f"Only its first {most:,} bytes were read.")
        return ReadResult(Finding("ok", "The file exists.", warnings=(cut,)), replace(document, anchors=None))

    def remember(self, path: str, publisher: Publisher, document: Document | None) -> None:
        """Keeps what `anchors` needs, so that the file is not read again."""
        slim = document and replace(document, links=[], places=[], undefined=[], sections=[])
        self._own[self._key(path, publisher)] = slim

    @staticmethod
    def _key(path: str, publisher: Publisher) -> tuple[str, Dialect | None]:
        return path, None if is_as_served(path) else publisher.dialect

    def included(self, path: str, publisher: Publisher, name: str) -> str | None:
        found = next(filter(publisher.tree.is_file, publisher.included(path, name)), None)
        return found if found and any(is_within(os.path.realpath(found), top) for top in self._tops) else None

    def anchors(self, path: str, publisher: Publisher, depth: int = 0) -> Anchors | None:
        """The file's anchors, with those of the files it includes. None if its fragments can't be checked."""
        key = self._key(path, publisher)
        if key not in self._anchors:
            if depth > _LONGEST_CHAIN:
                return _UNSEEN
            self._anchors[key] = Anchors(AnchorSet())  # a placeholder that ends cycles of includes or redirects
            self._anchors[key] = self._gather(path, publisher, depth + 1)
        return self._anchors[key]

    def _gather(self, path: str, publisher: Publisher, depth: int) -> Anchors | None:
        reader = registry.for_file(path)
        if reader is None or reader in (registry.CSS, registry.MANIFEST) or not reader.is_text:
            return None
        if self._key(path, publisher) not in self._own:
            if os.path.islink(path) and publisher.tree.is_foreign(path):
                return _UNSEEN
            reading = self.read(path, publisher)
            self.remember(path, publisher, reading.document)
            if reading.finding.reason == "unreadable":
                self.unreadable[path] = reading.finding
        document = self._own[self._key(path, publisher)]
        if document is None or document.anchors is None:
            return None
        if document.leads_to:
            onward, _ = self._locator.at_url(path, publisher, document.leads_to)
            if isinstance(onward, OnDisk) and onward.reason == "ok":
                return self.anchors(onward.path, publisher, depth)
            return None
        names, are_all = set(document.anchors), not document.has_unknown_anchors
        if isinstance(publisher, Site) and publisher.is_filled_in(path):
            are_all = False
        for name in document.includes:
            file = self.included(path, publisher, name)
            part = self.anchors(file, publisher, depth) if file else None
            names |= part.names if part else set()
            is_template = file is not None and is_as_served(file) and "{" in publisher.tree.text(file)
            are_all = are_all and part is not None and part.are_all and not is_template
        return Anchors(AnchorSet(names), are_all)
