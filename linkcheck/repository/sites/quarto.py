"""Quarto. A link may name a page's source. A source that is not rendered is copied as it is, if a page links to it."""

import posixpath
import re
from functools import cache

from linkcheck.repository import site_config
from linkcheck.repository.ignore_files import Patterns
from linkcheck.repository.site import Site
from linkcheck.repository.targets import Reference
from linkcheck.repository.tree import joined


class Quarto(Site):
    def configure(self) -> None:
        config = self.load(self.mark)
        project = site_config.table(config.get("project"))
        output = joined(self.folder, site_config.text(project.get("output-dir")))
        self.output += [output] if output != self.folder else []
        # A profile or a further file of settings may name more pages.
        has_profiles = any(name.startswith("_quarto-") for name in self.tree.listing(self.folder))
        has_more = has_profiles or "metadata-files" in config
        listed = [] if has_more else [each.replace("./", "/") for each in site_config.texts(project.get("render"))]
        unwanted = [each[1:] for each in listed if each.startswith("!")]
        self._wanted = Patterns(self.folder, [each for each in listed if not each.startswith("!")] or ["*"])
        self._unwanted = Patterns(self.folder, ["_*", ".*", "README.*", *unwanted])
        self._text, self._is_book = self.tree.text(self.mark), project.get("type") == "book" and not has_more
        self._shows_drafts = site_config.table(config.get("website")).get("draft-mode") in ("visible", "unlinked")
        self._is_computed = cache(self._has_computed_headings)
        self.unknown_plugins = site_config.texts(config.get("filters"))
        self.makes_pages = bool(project.get("pre-render") or project.get("post-render"))

    def addresses(self, page: str, name: str) -> list[str]:
        is_wanted = self._wanted.verdict(page) and not self._unwanted.verdict(page) and not self._is_book
        if not is_wanted and not re.search(rf"""[\s"'\[](?:\./)?{re.escape(name)}""", self._text):
            return [name]
        matter = self.front_matter(page)
        html = site_config.table(site_config.table(matter.get("format")).get("html"))
        if own := site_config.text(matter.get("output-file", html.get("output-file"))):
            name = posixpath.join(posixpath.dirname(name), own.removesuffix(".html") + ".html")
        start = "/" + posixpath.dirname(name)
        aliases = (posixpath.join(start, each) for each in site_config.texts(matter.get("aliases")))
        olds = [posixpath.normpath(each).lstrip("/").removesuffix("/index.html") for each in aliases]
        return [*super().addresses(page, name), *(each if each.endswith(".html") else each + "/" for each in olds)]

    def may_link(self, source: str, reference: Reference, path: str) -> bool:
        """Quarto removes a link to a draft, and leaves the draft's page empty."""
        is_draft = self.is_page(path) and site_config.is_on(self.front_matter(path).get("draft"))
        return self._shows_drafts or not is_draft

    def adds_anchor(self, page: str, name: str) -> bool:
        return self._is_computed(page) or super().adds_anchor(page, name)

    def _has_computed_headings(self, page: str) -> bool:
        return re.search(r"(?m)^listing:|\basis\b|\{\{< *embed\b", self.tree.text(page)) is not None
