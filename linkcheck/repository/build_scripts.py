"""What a repository's shell scripts tell of the folders that they fill. They are only read."""

import os
import re
from functools import cached_property

from linkcheck.repository.tree import Tree, joined, lineage

_FOLDERS = ("hack", "scripts", "script", "tools", "bin")
_MAKES_FOLDERS = re.compile(r"\bmkdir\b.*?(?<![\w$.-])((?:[\w.-]+/){2,})\$")


class BuildScripts:
    def __init__(self, tree: Tree, top: str) -> None:
        self._tree, self._top = tree, top

    def may_make(self, path: str) -> bool:
        """Whether it lies in a missing folder, just where a script makes folders with computed names."""
        parent = os.path.dirname(path)
        existing = next(filter(self._tree.is_folder, lineage(parent)))
        return existing != parent and (existing + "/").endswith(self._filled)

    @cached_property
    def _filled(self) -> tuple[str, ...]:
        paths = [joined(self._top, name) for name in self._tree.listing(self._top)]
        paths += (path for name in _FOLDERS for path in self._tree.files(joined(self._top, name)))
        scripts = (self._tree.text(path) for path in paths if path.endswith((".sh", "/Makefile")))
        return tuple("/" + folder.removeprefix("./") for text in scripts for folder in _MAKES_FOLDERS.findall(text))
