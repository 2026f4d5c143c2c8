"""A site whose generator is unknown. A link works if any common rule finds its page, and is broken if none could."""

import os
import re
from collections.abc import Iterator
from functools import cached_property

from linkcheck.core.documents import slugs
from linkcheck.core.documents.fragments import AnchorSet
from linkcheck.repository.publishers import GitHub
from linkcheck.repository.site import FILE_ENDING, Site, is_source
from linkcheck.repository.site_heuristics import SiteHeuristics
from linkcheck.repository.targets import OnDisk, Reference, Target, missing, unknowable
from linkcheck.repository.tree import ancestors, is_within, joined

_ROOT_ALIAS = re.compile(r"^(?:\{(?:filename|static|attach)\}|[~@](?=/))")  # Pelican's, DocFX's and bundlers'
_LANGUAGE = re.compile(r"\.[a-z]{2}(?:-[A-Za-z]{2,4})?(?=\.\w+$)")


def _letters(anchor: str) -> str:
    return re.sub(r"^(?:id-|user-content-)|\W+", "", anchor.lower())


def _without_underscores(anchor: str) -> str:
    return _letters(anchor).replace("_", "")


class UnknownSite(Site):
    builds_pages = False  # the pages' addresses can't be predicted

    @cached_property
    def heuristics(self) -> SiteHeuristics:
        return SiteHeuristics(self.tree, self.generator, self.root)

    @cached_property
    def _github(self) -> GitHub:
        return GitHub(self.tree, self.root)

    def expand(self, source: str, target: str, element: str) -> tuple[str, str]:
        return _ROOT_ALIAS.sub("", target), element

    def locate(self, source: str, reference: Reference) -> Target:
        name = reference.name
        if name.startswith("/") and (name + "/").startswith(self.base):
            name = "/" + name[len(self.base) :]
        if found := next(filter(self.tree.is_file, self._candidates(source, name)), None):
            # Many sites build their home page from no source file, so the anchors of an index at / are not checked.
            return OnDisk(found, shows="" if name == "/" else None)
        on_github = self._github.locate(source, reference)
        if not isinstance(on_github, OnDisk) or on_github.reason in ("ok", "generated"):
            return on_github
        path = on_github.path
        if self.is_built(path) or self.is_built(path + ".md"):
            return unknowable(path, "A build may make it, since git is told to ignore it.")
        if self._is_plainly_missing(source, name, path):
            return missing(path)
        return unknowable(path, "Its page is built into a site whose addresses are not known.")

    def _candidates(self, source: str, name: str) -> Iterator[str]:
        is_from_root = name.startswith("/")
        starts = self._roots(source) if is_from_root else [os.path.dirname(source)]
        if not is_from_root and not is_source(name) and not self.links_as_on_github(source):
            starts.append(os.path.splitext(source)[0])  # a page's address may end in a slash
        language = _LANGUAGE.search(source)
        for start in starts:
            yield (path := joined(start, name))
            stem = path.removesuffix(".html")
            for each in (stem + language[0], stem) if language else (stem,):
                yield from (pattern.format(each) for pattern in self.generator.tries)

    def _roots(self, source: str) -> list[str]:
        """The folders that / may mean: any folder above the page, or a static folder in one of them."""
        folders = [each for each in ancestors(os.path.dirname(source)) if is_within(each, self.root)][::-1]
        static = (joined(folder, name) for folder in folders for name in self.generator.static)
        return [*(folders or [self.root]), *filter(self.tree.is_folder, static)]

    def links_as_on_github(self, source: str) -> bool:
        is_markdown = not source.lower().endswith(self.generator.suffixes)
        return is_markdown and self.heuristics.link_style(os.path.dirname(source)).is_of_github

    def _is_plainly_missing(self, source: str, name: str, path: str) -> bool:
        if not name.startswith("/"):
            names_a_file = is_source(name) or FILE_ENDING.search(name) is not None
            return names_a_file or name.startswith("www.") or self.links_as_on_github(source)
        if is_source(name):  # a link into a missing folder may be filled from another repository
            return any(self.tree.is_folder(os.path.dirname(joined(root, name))) for root in self._roots(source))
        folder = os.path.dirname(path)
        is_of_the_repository = folder != self.root and self.tree.is_folder(folder)
        return is_of_the_repository and self.links_as_on_github(source)

    def can_rewrite(self, source: str, old: str) -> bool:
        """Whether a fix may change the link's path. For an address, or a path from an unknown root, it would guess."""
        names_a_file = is_source(old) or FILE_ENDING.search(old) is not None
        return (names_a_file and not old.startswith("/")) or self.links_as_on_github(source)

    def adds_anchor(self, page: str, name: str) -> bool:
        """A layout may make an anchor from the page's title, or from a name in backticks that starts a list item."""
        if self.tree.is_folder(page):
            return not self._is_as_on_github(os.path.join(page, "any name"))  # a site may make a page for it
        items = self.matches_in(page, r"(?m)^[ \t]*[*-] +`([^`\n]*)`")
        return name == slugs.slug(self.title_of(page), "github-trimmed") or name in items

    def _is_as_on_github(self, page: str) -> bool:
        return self.links_as_on_github(page) and not self.heuristics.has_site_files(os.path.dirname(page))

    def may_respell(self, page: str, name: str, anchors: AnchorSet) -> bool:
        if self._is_as_on_github(page):
            return name.lower() in anchors
        # Slug rules drop or keep a heading's underscores, but never add any.
        return any(_letters(name) in anchors.by(key) for key in (_letters, _without_underscores))
