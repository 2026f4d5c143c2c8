"""Publishers, whose rules decide which file a link means. Those here serve files without a build; see also `site`."""

import copy
import os
import re
from functools import cached_property
from itertools import product
from typing import Self

from linkcheck.core.documents.fragments import AnchorSet
from linkcheck.core.documents.scans import Dialect
from linkcheck.repository.host_redirects import HostRedirects
from linkcheck.repository.ignore_files import IgnoreFiles
from linkcheck.repository.targets import Elsewhere, OnDisk, Reference, Target, missing, unknowable
from linkcheck.repository.tree import Tree, ancestors, below, is_within, joined

_READMES = (r"readme\.(?:md|markdown)", r"readme(?:\.\w+)?", r"readme\..*")  # the likeliest first
_QUOTED_CODE = re.compile(r"<(pre|code|samp|kbd)[\s>].*?(?:</\1\s*>|\Z)", re.I | re.S)
_PICTURES = (".png", ".svg", ".ico", ".webp", ".jpg", ".jpeg")
# GitHub shows a file at /owner/repo/blob/branch/file, so links such as `../../issues` reach the repository's pages,
# and `../v1.2` a tag.
_PAGES_OF_GITHUB = re.compile(
    r"\.\./\.\./(?:$|(?:issues|pulls?|wiki|releases|actions|discussions|projects|milestones?|labels|tags|branches|commits?|"
    r"compare|graphs|contributors|network|stargazers|watchers|forks?|security|pulse|settings|blob|tree|raw|edit|archive|"
    r"generate|packages|pkgs|workflows|deployments|-)(?:/|$))|"
    r"\.\./(?:main|master|dev|develop|gh-pages|v?[0-9]+\.[0-9][\w.+-]*)/|(?:\.\./){3}[\w-]+(?:/[\w-]+)?/?$"
)


class Publisher:
    dialect = Dialect()
    defines_labels = False  # whether a reference link's label may be defined in another file

    def __init__(self, tree: Tree, root: str) -> None:
        self.tree, self.root = tree, root  # `root` is where a link that begins with a slash starts

    def locate(self, source: str, reference: Reference) -> Target:
        raise NotImplementedError

    def expand(self, source: str, target: str, element: str) -> tuple[str, str]:
        """Expands the publisher's own link syntax, such as template tags. Returns the new target and element."""
        return target, element

    def built_fragment(self, reference: Reference) -> str:
        """The fragment of a link within the site, as it stands in the built page."""
        return reference.fragment

    def included(self, source: str, name: str) -> list[str]:
        """The paths to try for a file that `source` includes."""
        return [joined(os.path.dirname(source), name), joined(self.root, name)]

    def adds_anchor(self, page: str, name: str) -> bool:
        """Whether a theme or layout may add this anchor to the page."""
        return False

    def may_respell(self, page: str, name: str, anchors: AnchorSet) -> bool:
        """Whether `name` may be one of the page's anchors under an unknown rule for turning headings into anchors."""
        return False

    def plugin_may_add(self, page: str, name: str, anchors: AnchorSet) -> bool:
        """Whether a plugin that we don't know may add this anchor to those that the page has."""
        return False

    def may_define(self, label: str) -> bool:
        """Whether such a plugin may define this label of a reference link."""
        return False

    def dialects_for(self, target: OnDisk) -> tuple[Dialect, ...]:
        """Each way in which the target may get its anchors. An anchor is certain only if they all give it."""
        return (self.dialect,)

    def in_dialect(self, dialect: Dialect) -> Self:
        if dialect is self.dialect:
            return self
        twin = copy.copy(self)
        twin.dialect = dialect
        return twin

    def by_file(self, source: str, name: str) -> str:
        return joined(self.root if name.startswith("/") else os.path.dirname(source), name)

    def is_built(self, path: str) -> bool:
        """Whether a build probably creates this missing file, judging by its being in .gitignore."""
        return self._ignore_files.ignores(path)

    @cached_property
    def _ignore_files(self) -> IgnoreFiles:
        return IgnoreFiles(self.tree, self.tree.top_of(self.root))


class GitHub(Publisher):
    def locate(self, source: str, reference: Reference) -> Target:
        path = self.by_file(source, reference.name)
        if self.tree.is_file(path):
            return OnDisk(path)
        if not is_within(path, self.root):
            is_repository = self.tree.exists(os.path.join(self.root, ".git"))
            climb = os.path.relpath(path, self.root) + "/"
            if (is_repository or not self.tree.exists(path)) and _PAGES_OF_GITHUB.match(climb):
                return unknowable(path, "It leads to one of GitHub's own pages.")
        if self.tree.is_folder(path):
            return self.folder(path)
        if any(is_within(path, folder) and not self.tree.listing(folder) for folder in self._submodules):
            return unknowable(path, "It lies in a submodule that is not checked out.")
        if re.search(r"/(?:\.github|\.gitlab)/.*(?:issue|request)_templates?\b", source, re.I):
            return unknowable(path, "A template's links start from the issue or request that is made of it.")
        return missing(path)

    def folder(self, path: str) -> OnDisk:
        return OnDisk(path, detail="The folder exists.", shows=self._front_page(path))

    def _front_page(self, folder: str) -> str | None:
        if not self.tree.listing(folder):
            return ""  # git keeps no empty folder, so it is a submodule that is not checked out
        places = [joined(folder, name) for name in (".github", "", "docs")] if folder == self.root else [folder]
        for place, form in (*product(places, _READMES), (folder, r"index\.(?:md|html?)")):
            for name in sorted(self.tree.listing(place)):
                if re.fullmatch(form, name, re.I) and self.tree.is_file(path := joined(place, name)):
                    return path
        return None

    def adds_anchor(self, page: str, name: str) -> bool:
        return name == "readme" or name.endswith("-ov-file") or name.startswith("start-of-content")

    @cached_property
    def _submodules(self) -> list[str]:
        listed = self.tree.text(os.path.join(self.root, ".gitmodules"))
        return [joined(self.root, name) for name in re.findall(r"(?m)^[ \t]*path *= *(.*\S)", listed)]


class StaticHost(Publisher):
    """Serves index.html for a folder, and page.html for `page`."""

    knows_addresses = True  # whether a file's path from the root is certain to be its address

    def locate(self, source: str, reference: Reference) -> Target:
        found = self.served(self.by_file(source, reference.name), reference.name.endswith("/"), reference.query)
        if isinstance(found, OnDisk) and found.reason == "ok" and self._lies_outside_the_site(found.path):
            return unknowable(found.path, "It lies outside the site's folder, so it may never be published.")
        return found

    def _lies_outside_the_site(self, path: str) -> bool:
        """The root is taken for the top of a site only if it has an index.html and its parent has none."""
        if is_within(path, self.root):
            return False
        here, above = (joined(folder, "index.html") for folder in (self.root, os.path.dirname(self.root)))
        return self.tree.is_file(here) and not self.tree.is_file(above)

    def served(self, path: str, as_folder: bool, query: str) -> Target:
        found = self._file(path, as_folder)
        if not is_within(path, self.root) or (found.reason == "ok" and not self.knows_addresses):
            return found
        address = f"/{below(path, self.root)}".rstrip("/") + "/" * (as_folder or path == self.root)
        return self._redirects.serve(address, query, found, lambda at: self._file(joined(self.root, at), at[-1] == "/"))

    def _file(self, path: str, as_folder: bool) -> OnDisk:
        if as_folder and self.tree.is_file(path):
            return missing(f"{path}/index.html", "It is a file, and no folder.")
        for candidate in (path, f"{path}/index.html", f"{path}/index.htm", f"{path}.html"):
            if self.tree.is_file(candidate):
                return OnDisk(candidate)
        return missing(path, "The folder has no index.html.") if self.tree.is_folder(path) else missing(path)

    @cached_property
    def _redirects(self) -> HostRedirects:
        return HostRedirects(self.tree, [self.root])


class LooseFiles(StaticHost):
    """HTML and CSS in a source repository, such as examples and templates, for which the site's root is unknown."""

    knows_addresses = False

    def locate(self, source: str, reference: Reference) -> Target:
        found = super().locate(source, reference)
        if isinstance(found, Elsewhere) or found.reason == "ok":
            return found
        folders = [folder for folder in ancestors(os.path.dirname(source)) if is_within(folder, self.root)]
        # A bundler serves the files in a package's `public` folder as if they were at the package's top.
        packages = [folder for folder in folders if "package.json" in self.tree.listing(folder)]
        for package in packages:
            name = reference.name if reference.name.startswith("/") else os.path.relpath(found.path, package)
            if self.tree.is_file(public := joined(os.path.join(package, "public"), name)):
                return OnDisk(public)
        if reference.name.startswith("/"):
            tried = (self._file(joined(folder, reference.name), False) for folder in folders)
            unknown = unknowable(found.path, "Where / starts is not known; --root-dir says it.")
            return next((each for each in tried if each.reason == "ok"), unknown)
        if self.is_built(found.path) or "/node_modules/" in found.path:
            return unknowable(found.path, "A build may make it, since git is told to ignore it.")
        if packages and found.path.endswith((".js", ".mjs", ".css")):
            return unknowable(found.path, "The package's build may make it.")
        is_an_icon = source.endswith((".webmanifest", ".json")) and found.path.endswith(_PICTURES)
        if not (is_an_icon or self._is_whole_page(source)):
            return unknowable(found.path, "It stands in a template or style sheet, which a build may put elsewhere.")
        return found

    def _is_whole_page(self, source: str) -> bool:
        text = _QUOTED_CODE.sub("", self.tree.text(source, 20_000))
        return bool(re.search(r"<(?:!doctype|html|body)", text, re.I)) and not re.search(r"\{%|\{\{|<%", text)
