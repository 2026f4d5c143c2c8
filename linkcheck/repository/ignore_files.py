"""Patterns in the syntax of .gitignore, and the files that hold them."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any

from linkcheck.core.model.errors import UsageError
from linkcheck.repository.tree import Tree, ancestors, below, is_within

_IGNORE_FILES = (".gitignore", ".ignore")
_URL_PATTERNS = ".lycheeignore"


class Patterns:
    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._folder, self._lines = folder, [line for line in lines if line.strip()]

    @cached_property
    def _spec(self) -> Any:
        from pathspec import GitIgnoreSpec  # slow to import, and not needed when only named files are audited

        patterns: list[Any] = []
        for line in self._lines:
            with suppress(ValueError, re.error):  # git also ignores a malformed line
                patterns += GitIgnoreSpec.from_lines([line]).patterns
        return GitIgnoreSpec(patterns)

    def verdict(self, path: str, is_folder: bool = False) -> bool | None:
        """True if the path is matched, False if a `!` pattern re-includes it, and None if no pattern applies."""
        if not self._lines or path == self._folder or not is_within(path, self._folder):
            return None
        name = below(path, self._folder)
        is_matched: bool | None = self._spec.check_file(f"{name}/" if is_folder else name).include
        return is_matched


class IgnoreFiles:
    """The .gitignore and .ignore files from `top` down. The nearest file with a matching pattern decides."""

    def __init__(self, tree: Tree, top: str) -> None:
        self._tree, self._top = tree, top
        self._chains: dict[str, list[Patterns]] = {}

    def _chain(self, folder: str) -> list[Patterns]:
        if not is_within(folder, self._top):
            return []
        if folder not in self._chains:
            names = [name for name in _IGNORE_FILES if name in self._tree.listing(folder)]
            lines = [line for name in names for line in self._tree.text(os.path.join(folder, name)).splitlines()]
            above = [] if folder == self._top else self._chain(os.path.dirname(folder))
            self._chains[folder] = [Patterns(folder, lines), *above] if lines else above
        return self._chains[folder]

    def ignores(self, path: str, is_folder: bool = False) -> bool:
        verdicts = (patterns.verdict(path, is_folder) for patterns in self._chain(os.path.dirname(path)))
        return next((verdict for verdict in verdicts if verdict is not None), False)


def url_patterns(tree: Tree, folders: Iterable[str]) -> list[str]:
    """The regular expressions in the .lycheeignore files of these folders and of their parents in the repository."""
    tops = {folder: tree.top_of(folder) for folder in folders}
    searched = {each for folder, top in tops.items() for each in ancestors(folder) if is_within(each, top)}
    found = []
    for path in sorted(os.path.join(folder, _URL_PATTERNS) for folder in searched):
        for number, line in enumerate(map(str.strip, tree.text(path).splitlines()), 1):
            try:
                found += [re.compile(line).pattern] if line and not line.startswith("#") else []
            except re.error as error:
                raise UsageError(f"{path}, line {number}: not a regular expression: {error}") from None
    return found
