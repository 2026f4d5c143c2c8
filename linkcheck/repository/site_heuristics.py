"""Guesses whether a file is a page of some site or is read on GitHub, when no known generator claims it."""

import os
import re
from typing import NamedTuple
from urllib.parse import unquote

from linkcheck.core.documents.markdown_extensions import FRONT_MATTER
from linkcheck.repository.generators import Generator
from linkcheck.repository.tree import Tree, ancestors, is_within, joined

# Files that people read on GitHub, whether or not a site has them too.
REPOSITORY_FILE = re.compile(
    r"/\.git(?:hub|lab)/|/(?:readme|contributing|changelog|history|code.of.conduct|security|licen[cs]e)[^/]*$", re.I
)
_MARKDOWN = (".md", ".markdown")
_KEY_OF_A_PAGE = re.compile(r"(?mi)^(?:\w*title|layout|permalink|slug|uid|weight|sidebar\w*|nav\w*) *[:=]")
_LOCAL_LINK = re.compile(
    r"(?:\]\(|^\[[^\]\n^]+\]: +)(?![\w+.-]+:|//|www\.|/?\.\./\.\./(?:issues|pull))([\w./][^\s()#?]*)", re.M
)
_NOT_AN_ADDRESS = re.compile(r"\.(?!html?$)[A-Za-z]\w*$|^/\.\./")
_FILES_SAMPLED = 30
_HEAD = 30_000
_FEWEST_LINKS = 5


class LinkStyle(NamedTuple):
    """Counts the distinct link targets in a folder's Markdown files, by how they are written."""

    files: int  # links to pages and folders that work on GitHub
    addresses: int  # links that could work only on a built site

    @property
    def is_of_a_site(self) -> bool:
        return self.addresses >= _FEWEST_LINKS and self.addresses > 2 * self.files

    @property
    def is_of_github(self) -> bool:
        return self.files > 2 * self.addresses


class SiteHeuristics:
    def __init__(self, tree: Tree, generator: Generator, top: str) -> None:
        self._tree, self._generator, self._top = tree, generator, top
        self._link_styles: dict[str, LinkStyle] = {}

    def is_site_page(self, path: str) -> bool:
        if path.lower().endswith(self._generator.suffixes):
            return True
        if not path.endswith(_MARKDOWN) or re.search(r"/\.git(?:hub|lab)/", path):
            return False
        head = FRONT_MATTER.match(self._tree.text(path, _HEAD))
        if head and _KEY_OF_A_PAGE.search(head[2]):
            return True
        folder = os.path.dirname(path)
        if REPOSITORY_FILE.search(path):
            return self.has_site_files(os.path.dirname(folder))
        return self.has_site_files(folder) or self.link_style(folder).is_of_a_site

    def has_site_files(self, folder: str) -> bool:
        folders = (each for each in ancestors(folder) if is_within(each, self._top))
        return any(name in self._tree.listing(each) for each in folders for name in self._generator.signs)

    def link_style(self, folder: str) -> LinkStyle:
        if folder not in self._link_styles:
            paths = (os.path.join(folder, name) for name in sorted(self._tree.listing(folder)))
            pages = [path for path in paths if path.endswith(_MARKDOWN) and not REPOSITORY_FILE.search(path)]
            links = [set(_LOCAL_LINK.findall(self._tree.text(page, _HEAD))) for page in pages[:_FILES_SAMPLED]]
            names = set().union(*links)
            found = {name for name in names if self._is_on_github(folder, name)}
            addresses = {name for name in names - found if not _NOT_AN_ADDRESS.search(name)}
            files = [name for name in found if name.endswith(_MARKDOWN) or not _NOT_AN_ADDRESS.search(name)]
            # Dead links in a single file don't show how the folder's links are written.
            is_shared = sum(not addresses.isdisjoint(each) for each in links) > 1
            self._link_styles[folder] = LinkStyle(len(files), len(addresses) if is_shared else 0)
        return self._link_styles[folder]

    def _is_on_github(self, folder: str, name: str) -> bool:
        return self._tree.exists(joined(self._top if name.startswith("/") else folder, unquote(name)))
