"""A clone of a GitHub wiki. A page is found by its name alone, in any folder and any case."""

import os
import re
from functools import cached_property

from linkcheck.core.documents import registry
from linkcheck.repository.site import Site
from linkcheck.repository.targets import OnDisk, Reference, Target, missing, unknowable
from linkcheck.repository.tree import is_within, joined

_PAGE_FORMATS = (".textile", ".rdoc", ".org", ".creole", ".mediawiki", ".wiki", ".asciidoc", ".adoc", ".pod")


def _key(name: str) -> str:
    return re.sub(r"[ /‐]", "-", name.strip().lower())


class Wiki(Site):
    builds_pages = False

    def configure(self) -> None:
        # A Home.md beside a README, or deep in a repository, is probably an ordinary page rather than a wiki's home.
        has_readme = any(name.lower().startswith("readme") for name in self.tree.listing(self.folder))
        is_top = self.tree.repository_of(self.folder) in (None, self.folder)
        if self.mark.endswith("Home.md") and (has_readme or not is_top) and not self.folder.endswith("wiki"):
            self.content = {}

    def locate(self, source: str, reference: Reference) -> Target:
        name = re.sub(r"^(?:\./|\.\./wiki/|wiki/|/[^/]+/[^/]+/wiki/)", "", reference.name)
        for path in (self.by_file(source, reference.name), joined(self.root, name)):
            if self.tree.is_file(path):
                return OnDisk(path)
        for key in (name.rstrip("/") or "Home", os.path.basename(name)):
            if page := self._by_name.get(_key(key)):
                return OnDisk(page)
        path = joined(self.root, name)
        if name.startswith(("/", "_")) or name in (".", "wiki") or not is_within(path, self.root):
            return unknowable(path, "It leads to another of GitHub's pages.")
        return missing(path, "The wiki has no such page or file.")

    @cached_property
    def _by_name(self) -> dict[str, str]:
        pages = (path for path in self.tree.files(self.root) if registry.for_file(path) or path.endswith(_PAGE_FORMATS))
        return {_key(os.path.splitext(os.path.basename(path))[0]): path for path in pages}
