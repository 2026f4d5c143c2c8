"""The known site generators, and how each is recognised by its marker files."""

import os
import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from linkcheck.core import data_files
from linkcheck.core.documents.scans import Dialect
from linkcheck.repository.tree import Tree

_MOST_SEARCHED = 200_000


@dataclass(frozen=True)
class Generator:
    """An entry of `core/data/generators.toml`. Folders are relative to the one that holds the marker file."""

    name: str
    code: str = ""  # the class in `sites/` that reads the generator's configuration, if any
    marks: tuple[str, ...] = ()  # marker files; any one of them shows that the generator is in use
    mark_holds: str = ""  # a pattern that the marker file must contain
    unless_mark_holds: str = ""  # a pattern that the marker file must not contain
    needs: tuple[str, ...] = ()  # one of these files must be in the same folder
    unless_beside: tuple[str, ...] = ()  # files of another generator that uses the same marker files
    beside: tuple[str, ...] = ()  # usual names of the generator's folder, when the content may lie outside it
    suffixes: tuple[str, ...] = ()  # file extensions that imply the generator, without a marker file
    signs: tuple[str, ...] = ()  # file names which show that the Markdown below them is built into some site
    content: tuple[str, ...] = (".",)
    static: tuple[str, ...] = ()  # copied to the site's root
    templates: tuple[str, ...] = ()  # not read, since their links depend on the page that uses them
    output: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # unpublished files, as .gitignore patterns relative to a content folder
    draft: str = ""  # a pattern in front matter that keeps a page from being published
    address: str = "{path}.html"
    indexes: tuple[str, ...] = ("index",)  # names of pages that are served at their folder's address
    tries: tuple[str, ...] = ()  # patterns of the files that a link without an extension may mean
    copies_content: bool = True  # whether files among the pages are published, though no page embeds them
    harmless_plugins: str = "(?!)"  # a pattern of the plugins that are known to touch no link, anchor or address
    root_alias: str = ""
    rewrites_markup: bool = True  # whether links in HTML tags may also name source files
    renames_blindly: bool = False  # whether .md in a link becomes .html even if there is no such source
    prefers_addresses: bool = False  # whether only links to page sources are rewritten, and not those to images
    owns_host: bool = True  # whether the site fills its host, so that a link from / to no page is broken
    has_own_addresses: bool = False  # page addresses can't be predicted, so only links to files can be broken
    generated: tuple[str, ...] = ()  # patterns of addresses that have no source
    theme_anchors: str = ""  # a pattern of anchors that the theme adds
    dialect: Dialect = field(default_factory=Dialect)

    def mark_in(self, tree: Tree, folder: str) -> str | None:
        names = tree.listing(folder)
        if (self.needs and names.keys().isdisjoint(self.needs)) or not names.keys().isdisjoint(self.unless_beside):
            return None
        paths = (os.path.join(folder, mark) for mark in self.marks if mark.partition("/")[0] in names)
        return next((path for path in paths if tree.is_folder(path) or self._is_its_mark(tree, path)), None)

    def _is_its_mark(self, tree: Tree, path: str) -> bool:
        text = tree.text(path, _MOST_SEARCHED) if self.mark_holds else ""
        is_anothers = self.unless_mark_holds and re.search(self.unless_mark_holds, text)
        return tree.is_file(path) and re.search(self.mark_holds, text) is not None and not is_anothers


@cache
def known() -> dict[str, Generator]:
    found = {}
    for key, entry in data_files.load("generators").items():
        dialect = Dialect(**_frozen({"any_case": False, **entry.get("dialect", {})}))
        found[key] = Generator(**_frozen(entry | {"dialect": dialect}))
    return found


def _frozen(table: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in table.items()}
