"""mdBook, which publishes the chapters that SUMMARY.md lists, and turns every .md in a link into .html."""

import os
import posixpath
import re
from dataclasses import replace
from functools import cached_property
from urllib.parse import unquote

from linkcheck.core.documents.scans import Dialect
from linkcheck.repository import site_config
from linkcheck.repository.site import Site
from linkcheck.repository.targets import OnDisk, Reference, Target, missing, unknowable
from linkcheck.repository.tree import joined


class MdBook(Site):
    def configure(self) -> None:
        config = self.load(self.mark)
        book, build, plugins = (site_config.table(config.get(key)) for key in ("book", "build", "preprocessor"))
        self.content = {joined(self.folder, site_config.text(book.get("src"), "src")): ""}
        self.output = [joined(self.folder, site_config.text(build.get("build-dir"), "book"))]
        html = site_config.table(site_config.table(config.get("output")).get("html"))
        self.set_base(site_config.text(html.get("site-url")))
        self._redirects = {old.lstrip("/") for old in site_config.table(html.get("redirect"))}
        self.moved = {old.removesuffix("index.html").strip("/"): "" for old in self._redirects}
        self.note_plugins(plugins)
        self._lists_itself = any("summary" in name for name in plugins)
        self._renames_readme = build.get("use-default-preprocessors", True) or "index" in plugins
        self.dialect, *self.rivals = self._of_versions(book, html)

    def _of_versions(self, book: site_config.Table, html: site_config.Table) -> tuple[Dialect, ...]:
        """The dialects of 0.5 and 0.4. A book names its version only by a setting that the other one lacks."""
        is_smart = html.get("smart-punctuation", html.get("curly-quotes"))
        plain = self.dialect.extensions
        terms = ("terms",) if html.get("definition-lists", True) else ()
        new = replace(self.dialect, extensions=plain + terms + (() if is_smart is False else ("dashes",)))
        old = replace(self.dialect, slugs=("mdbook-0.4",), extensions=plain + (("dashes",) if is_smart else ()))
        if "multilingual" in book or html.keys() & {"curly-quotes", "copy-fonts", "google-analytics"}:
            return (old,)
        return (new,) if html.keys() & {"definition-lists", "admonitions", "sidebar-header-nav"} else (new, old)

    def adds_anchor(self, page: str, name: str) -> bool:
        is_in_html = self.matches_in(page, "<h[1-6]>") and (self.rivals or self.dialect.slugs != ("mdbook",))
        is_redirected = f"{self.addresses_of(page)[0]}#{name}" in self._redirects
        return bool(is_in_html) or is_redirected or super().adds_anchor(page, name)

    @cached_property
    def _summary(self) -> str:
        return os.path.join(self.root, "SUMMARY.md")

    @cached_property
    def _chapters(self) -> set[str]:
        names = re.findall(r"\]\(\s*+<?((?:(?!\]\()[^\n>])*?\.md)", self.tree.text(self._summary))
        return {self._summary, *(joined(self.root, each) for name in names for each in (name, unquote(name)))}

    def is_left_out(self, path: str) -> bool:
        has_summary = len(self._chapters) > 1 and not self._lists_itself
        is_unlisted = has_summary and path.endswith(".md") and path not in self._chapters
        return (is_unlisted and self.content_of(path) is not None) or super().is_left_out(path)

    def addresses(self, page: str, name: str) -> list[str]:
        folder, stem = posixpath.split(posixpath.splitext(name)[0])
        return [posixpath.join(folder, "index.html" if self._is_renamed(page) else f"{stem}.html")]

    def _is_renamed(self, path: str) -> bool:
        return bool(self._renames_readme) and os.path.basename(path).lower() == "readme.md"

    def at(self, source: str, address: str) -> OnDisk | None:
        found = super().at(source, address) or super().at(source, posixpath.join(address, "index.html"))
        return None if found and found.path == self._summary else found

    def may_link(self, source: str, reference: Reference, path: str) -> bool:
        if source == self._summary:  # a link from there publishes the chapter
            return self.content_of(path) is not None
        is_elsewhere = self.content_of(path) is None or path == self._summary or self._is_renamed(path)
        return not is_elsewhere and super().may_link(source, reference, path)

    def locate(self, source: str, reference: Reference) -> Target:
        found = super().locate(source, reference)
        if not isinstance(found, OnDisk) or found.reason != "not_found":
            return found
        path = found.path
        if self._is_renamed(path) and path in self._chapters and self.tree.is_file(path):
            return missing(path, "mdBook publishes it as index.html, but makes README.html of the link. Use index.md.")
        folder = os.path.dirname(reference.name).lstrip("./")
        is_ours = self.tree.is_folder(os.path.dirname(path)) or self.tree.is_folder(joined(self.root, folder))
        if self.content_of(path) is None and not is_ours:
            return unknowable(path, "It leads out of the book, to whatever else its host has.")
        return found
