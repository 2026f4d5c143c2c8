"""The site generators that are known, and recognising one by its files."""

import os
import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from linkcheck.core import data_files
from linkcheck.core.documents.scans import HttpMode
from linkcheck.repository.tree import Tree

_MOST_SEARCHED = 200_000


@dataclass(frozen=True)
class Generator:
    """An entry of `core/data/generators.toml`. Folders count from the one that holds the mark."""

    name: str
    code: str = ""  # the class in `sites/` that reads its configuration, if it needs one
    marks: tuple[str, ...] = ()  # any of these files shows that it is in use,
    mark_holds: str = ""  # if it holds this pattern,
    unless_mark_holds: str = ""
    needs: tuple[str, ...] = ()  # and one of these stands beside it
    unless_beside: tuple[str, ...] = ()  # files of another generator that uses the same marks
    beside: tuple[str, ...] = ()  # the usual names of its folder, where its content may lie outside that
    suffixes: tuple[str, ...] = ()  # files that are its own without any mark
    signs: tuple[str, ...] = ()  # names that show some site to be built from the Markdown below them
    content: tuple[str, ...] = (".",)
    static: tuple[str, ...] = ()  # copied to the site's root
    templates: tuple[str, ...] = ()  # their links depend on the page that uses them, so they are not read
    output: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # as in .gitignore, from a content folder
    draft: str = ""  # a pattern in front matter that keeps a page from being published
    address: str = "{path}.html"
    indexes: tuple[str, ...] = ("index",)  # pages that stand for their folder
    tries: tuple[str, ...] = ()  # files that a link without an ending may mean
    root_alias: str = ""
    rewrites_markup: bool = True  # links in HTML tags may name source files too
    renames_blindly: bool = False  # each link's .md becomes .html, whether or not there is such a source
    prefers_addresses: bool = False  # only a link to a page's source is rewritten, and not one to an image
    owns_host: bool = True  # a link from / that is not in the site is broken
    has_own_addresses: bool = False  # we don't know where it puts pages, so only a link to a file can be broken
    generated: tuple[str, ...] = ()  # patterns of addresses that have no source
    theme_anchors: str = ""  # a pattern of anchors that have none
    dialect: HttpMode = field(default_factory=HttpMode)

    def mark_in(self, tree: Tree, folder: str) -> str | None:
        names = tree.listing(folder)
        if (self.needs and names.keys().isdisjoint(self.needs)) or not names.keys().isdisjoint(self.unless_beside):
            return None
        paths = (os.path.join(folder, mark) for mark in self.marks if mark.partition("/")[0] in names)
        return next((path for path in paths if tree.is_folder(path) or self._speaks_of_it(tree, path)), None)

    def _speaks_of_it(self, tree: Tree, path: str) -> bool:
        text = tree.text(path, _MOST_SEARCHED) if self.mark_holds else ""
        is_anothers = self.unless_mark_holds and re.search(self.unless_mark_holds, text)
        return tree.is_file(path) and re.search(self.mark_holds, text) is not None and not is_anothers


@cache
def known() -> dict[str, Generator]:
    found = {}
    for key, entry in data_files.load("generators").items():
        dialect = HttpMode(**_frozen({"any_case": False, **entry.get("dialect", {})}))
        found[key] = Generator(**_frozen(entry | {"dialect": dialect}))
    return found


def _frozen(table: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in table.items()}
