"""mdBook, which publishes the chapters that SUMMARY.md lists."""

import os
import re
from functools import cached_property
from urllib.parse import unquote

from linkcheck.repository import site_config
from linkcheck.repository.site import Site
from linkcheck.repository.targets import Reference
from linkcheck.repository.tree import joined

_BUILT_IN = ("links", "index")


class MdBook(Site):
    def configure(self) -> None:
        config = self.load(self.mark)
        source = site_config.text(site_config.table(config.get("book")).get("src"), "src")
        self.content = {joined(self.folder, source): ""}
        build = site_config.table(config.get("build"))
        self.output = [joined(self.folder, site_config.text(build.get("build-dir"), "book"))]
        html = site_config.table(site_config.table(config.get("output")).get("html"))
        self.set_base(site_config.text(html.get("site-url")))
        self.moved = {old.removesuffix("index.html").strip("/"): "" for old in site_config.table(html.get("redirect"))}
        self.unknown_plugins = [name for name in site_config.table(config.get("preprocessor")) if name not in _BUILT_IN]
        self._lists_itself = any("summary" in name for name in site_config.table(config.get("preprocessor")))

    @cached_property
    def _chapters(self) -> set[str]:
        summary = os.path.join(self.root, "SUMMARY.md")
        names = re.findall(r"\]\(\s*<?([^\n>]*?\.md)", self.tree.text(summary))
        return {summary, *(joined(self.root, each) for name in names for each in (name, unquote(name)))}

    def is_left_out(self, path: str) -> bool:
        has_summary = len(self._chapters) > 1 and not self._lists_itself
        is_unlisted = has_summary and path.endswith(".md") and path not in self._chapters
        return (is_unlisted and self.content_of(path) is not None) or super().is_left_out(path)

    def may_link(self, source: str, reference: Reference, path: str) -> bool:
        is_listing = source == os.path.join(self.root, "SUMMARY.md")  # a link from SUMMARY.md publishes the chapter
        return self.content_of(path) is not None and (is_listing or super().may_link(source, reference, path))
