"""docsify, which loads Markdown in the browser. Links start from the site's root, and images from their page."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from linkcheck.repository.site import Site
from linkcheck.repository.targets import OnDisk, Reference, missing, unknowable
from linkcheck.repository.tree import joined

_ROUTE = re.compile(r"^(?:\./|/)?#!?(?=/)")
_HEADING = re.compile(r"\?(?:[^#]*&)?id=([^&#]*).*")


class Docsify(Site):
    builds_pages = False

    def configure(self) -> None:
        config = re.sub(r"(?m)^[ \t]*//.*", "", self.tree.text(self.mark).partition("$docsify")[2])
        self._is_relative = re.search(r"relativePath['\"]?\s*:\s*true", config) is not None
        aliases = re.search(r"alias['\"]?\s*:\s*\{([^}]*)", config)
        self._aliases = re.findall(r"""['"]([^'"]+)['"]\s*:""", aliases[1]) if aliases else []
        home = re.search(r"""homepage['"]?\s*:\s*['"]([^'"]+)['"]""", config)
        self._home = home[1] if home else ""
        base = re.search(r"""basePath['"]?\s*:\s*['"]([^'":]+)['"]""", config)
        if base and self.tree.is_folder(joined(self.folder, base[1])):
            self.content = {joined(self.folder, base[1]): ""}

    def expand(self, source: str, target: str, element: str) -> tuple[str, str]:
        return (target if "://" in target else _HEADING.sub(r"#\1", _ROUTE.sub("", target))), element

    def by_file(self, source: str, name: str) -> str:
        is_from_page = self._is_relative or name.startswith("../") or not re.search(r"(?:\.md|(?:^|/)[^./]*)$", name)
        return super().by_file(source, name) if is_from_page else joined(self.root, name)

    def files_for(self, source: str, reference: Reference) -> Iterator[str]:
        if self._home and self.by_file(source, reference.name) == self.root:
            yield joined(self.root, self._home)
        yield from super().files_for(source, reference)
        # Links in HTML tags are relative to index.html, and embedded files are relative to their page.
        yield joined(self.root, reference.name)
        if ":include" in self.tree.text(source):
            yield joined(os.path.dirname(source), reference.name)

    def not_found(self, source: str, reference: Reference, address: str | None) -> OnDisk:
        path = self.by_file(source, reference.name)
        route = "/" + os.path.relpath(path, self.root)
        if path == self.root and "://" in self._home:
            return unknowable(path, "The home page is loaded from another site.")
        routes = (route, route + "/", route + ".md", route.removesuffix(".md"))
        for alias in self._aliases:
            with suppress(re.error):
                if any(re.fullmatch(alias, each) for each in routes):
                    return unknowable(path, "An alias in index.html stands for it.")
        return missing(path)
