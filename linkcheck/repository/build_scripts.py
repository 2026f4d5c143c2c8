"""Finds the folders that a repository's build scripts create. The scripts are read, never run."""

import os
import re
from functools import cached_property

from linkcheck.repository.tree import Tree, ancestors, joined

_FOLDERS = ("hack", "scripts", "script", "tools", "bin")
_MAKES_FOLDERS = re.compile(r"\bmkdir\b.*?(?<![\w$.-])((?:[\w.-]+/){2,})\$")


class BuildScripts:
    def __init__(self, tree: Tree, top: str) -> None:
        self._tree, self._top = tree, top

    def may_make(self, path: str) -> bool:
        """Whether the path is in a missing folder, at a place where a script runs `mkdir` with a computed name."""
        parent = os.path.dirname(path)
        existing = next(filter(self._tree.is_folder, ancestors(parent)))
        return existing != parent and (existing + "/").endswith(self._filled)

    @cached_property
    def _filled(self) -> tuple[str, ...]:
        paths = [joined(self._top, name) for name in self._tree.listing(self._top)]
        paths += (path for name in _FOLDERS for path in self._tree.files(joined(self._top, name)))
        scripts = (self._tree.text(path) for path in paths if path.endswith((".sh", "/Makefile")))
        return tuple("/" + folder.removeprefix("./") for text in scripts for folder in _MAKES_FOLDERS.findall(text))
