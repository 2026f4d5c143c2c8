"""Patterns in the syntax of .gitignore, and the files that hold them; and the URL patterns of .lycheeignore."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any, cast

from linkcheck.core.model.errors import UsageError
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.ignore import IgnorePolicy
from linkcheck.core.text import encodable
from linkcheck.repository import matching
from linkcheck.repository.tree import Tree, ancestors, below, is_within

_IGNORE_FILES = (".gitignore", ".ignore")
_URL_PATTERNS = ".lycheeignore"
_MOST_UNTIMED_STARS = 3  # each star multiplies the time that a failing match takes


class Patterns:
    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._folder, self._lines = folder, [line for line in lines if line.strip()]

    @cached_property
    def _spec(self) -> Any:
        from pathspec import GitIgnoreSpec  # slow to import, and not needed when only named files are audited

        patterns: list[Any] = []
        for line in self._lines:
            with suppress(ValueError, re.error):  # git also ignores a malformed line
                for each in cast(Any, GitIgnoreSpec.from_lines([line])).patterns:
                    if each.regex and len(re.findall(r"\*+", line)) > _MOST_UNTIMED_STARS:
                        each.regex = matching.Timed(each.regex.pattern, line)
                    patterns.append(each)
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
        # A link may name more missing folders than `_chain` could recurse through.
        folder = next(each for each in ancestors(os.path.dirname(path)) if each in self._chains or os.path.isdir(each))
        verdicts = (patterns.verdict(path, is_folder) for patterns in self._chain(folder))
        return next((verdict for verdict in verdicts if verdict is not None), False)


class IgnoredUrls(IgnorePolicy):
    """The user's exclusions, and the .lycheeignore files of some folders and of their parents in the repository."""

    def __init__(self, tree: Tree, folders: Iterable[str], options: Options) -> None:
        super().__init__(options.exclude, options.exclude_domain)
        tops = {folder: tree.top_of(folder) for folder in folders}
        searched = {each for folder, top in tops.items() for each in ancestors(folder) if is_within(each, top)}
        self._listed: dict[str, Callable[[str], bool]] = {}
        for path in sorted(os.path.join(folder, _URL_PATTERNS) for folder in searched):
            for number, line in enumerate(map(str.strip, tree.text(path).splitlines()), 1):
                if line and not line.startswith("#"):
                    try:
                        self._listed[line] = matching.matcher(line)
                    except ValueError as error:
                        raise UsageError(f"{path}, line {number}: {error}") from None

    def url_reason(self, url: str) -> str | None:
        return super().url_reason(url) or self.listed_reason(url)

    def listed_reason(self, url: str) -> str | None:
        """Why a .lycheeignore file excludes the URL, if one does."""
        text = encodable(url) if self._listed else url
        found = (pattern for pattern, matches in self._listed.items() if matches(text))
        return next((f"It matches the pattern {pattern} in {_URL_PATTERNS}." for pattern in found), None)
