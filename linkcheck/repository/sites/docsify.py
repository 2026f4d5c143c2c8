"""docsify, which loads Markdown in the browser. Links start from the site's root, and images from their page."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from linkcheck.repository import js_config, matching, site_config
from linkcheck.repository.site import Site
from linkcheck.repository.targets import OnDisk, Reference, Target, missing, unknowable
from linkcheck.repository.tree import joined

_ROUTE = re.compile(r"^(?:\./|/)?#!?(?=/)")
_VERSION = re.compile(r"/docsify[@/]v?(\d)")
_HEADING = re.compile(r"\?(?:[^#]*&)?id=([^&#]*).*")


class Docsify(Site):
    builds_pages = False

    def configure(self) -> None:
        script = js_config.Script(self.tree, self.top, self.mark)
        self._is_relative = script.get("relativePath") is True
        self._has_alias = matching.any_of(f"^(?:{each})$" for each in site_config.table(script.get("alias")))
        self._home = site_config.text(script.get("homepage"))
        if self.tree.is_folder(base := joined(self.folder, site_config.text(script.get("basePath")))):
            self.content = {base: ""}
        named = _VERSION.search(self.tree.text(self.mark))
        styles = ["docsify-5" if named[1] == "5" else "docsify"] if named else ["docsify", "docsify-5"]
        self.dialect, *self.rivals = (replace(self.dialect, slugs=(style,)) for style in styles)

    def expand(self, source: str, target: str, element: str) -> tuple[str, str]:
        path = target if "://" in target else _HEADING.sub(r"#\1", _ROUTE.sub("", target))
        return path, "route" if _ROUTE.match(target) else element

    def built_fragment(self, reference: Reference) -> str:
        return reference.fragment if reference.is_markup else reference.fragment.lower()

    def locate(self, source: str, reference: Reference) -> Target:
        found = super().locate(source, reference)
        is_misread = reference.element == "route" and not reference.is_markup
        if is_misread and isinstance(found, OnDisk) and found.reason == "ok":
            return unknowable(found.path, "In Markdown, docsify takes #/ for a heading unless the link has :ignore.")
        return found

    def by_file(self, source: str, name: str) -> str:
        names_a_file = re.search(r"\.(?!md$)[A-Za-z]\w*$", name) is not None
        return super().by_file(source, name) if self._is_relative or names_a_file else joined(self.root, name)

    def files_for(self, source: str, reference: Reference) -> Iterator[str]:
        if self._home and self.by_file(source, reference.name) == self.root:
            yield joined(self.root, self._home)
        path = self.by_file(source, reference.name)
        yield from (path, joined(path, "README.md") if reference.name.endswith("/") else f"{path}.md")
        # Links in HTML tags are relative to index.html, and embedded files are relative to their page.
        if reference.is_markup or not reference.name.endswith(".md"):
            yield joined(self.root, reference.name)
        if ":include" in self.tree.text(source):
            yield joined(os.path.dirname(source), reference.name)

    def not_found(self, source: str, reference: Reference, address: str | None) -> OnDisk:
        path = self.by_file(source, reference.name)
        route = "/" + os.path.relpath(path, self.root)
        if path == self.root and "://" in self._home:
            return unknowable(path, "The home page is loaded from another site.")
        if reference.name.startswith("../") and not self._is_relative:
            at_top = self.locate(source, reference._replace(name=re.sub(r"^(?:\.\./)+", "/", reference.name)))
            if isinstance(at_top, OnDisk) and at_top.reason == "ok":
                return unknowable(at_top.path, "It climbs out of the site, so it works only at the top of a host.")
        routes = (route, route + "/", route + ".md", route.removesuffix(".md"))
        if any(map(self._has_alias, routes)):
            return unknowable(path, "An alias in index.html stands for it.")
        return missing(path)
