"""Where a missing file has gone: by git's renames, or by a name that only one file has."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from linkcheck.repository.fixing.git_history import GitHistory
from linkcheck.repository.fixing.proposals import Guess
from linkcheck.repository.fixing.url_rules import LANGUAGE
from linkcheck.repository.ignore_files import IgnoreFiles
from linkcheck.repository.tree import Tree, below, is_within

_PAGE_ENDINGS = (".md", ".mdx", ".markdown", ".rst", ".html", ".ipynb", ".qmd")
_INDEXES = ("index", "_index", "README")
_EVERY_FOLDER_HAS_ONE = re.compile(r"(?:_?index|readme|main|__init__|mod)\.", re.I)


def languages(path: str) -> set[str]:
    """The language codes in a path, as in `fr/guide.md` and `README.zh-CN.md`."""
    *folders, name = path.lower().split("/")
    stem = os.path.splitext(name)[0]
    endings = [stem[match.end() :] for match in re.finditer(r"[._-]", stem)]
    return {part for part in (*folders, *endings) if LANGUAGE.fullmatch(part)}


def files_meant_by(path: str, is_built: bool) -> list[str]:
    """The files that a link may mean: it may omit a page's extension or, in a site, use the built page's .html."""
    stem = path.removesuffix(".html") if is_built else path
    if os.path.splitext(stem)[1] and stem == path:
        return [path]
    endings = _PAGE_ENDINGS if is_built else (".html",)
    return [path, *(stem + end for end in endings), *(f"{stem}/{name}{end}" for name in _INDEXES for end in endings)]


def _name(path: str) -> str:
    """With its folder's, where the name alone says nothing."""
    folder, name = os.path.split(path)
    return f"{os.path.basename(folder)}/{name}" if _EVERY_FOLDER_HAS_ONE.match(name) else name


class MovedFiles:
    def __init__(self, tree: Tree, top: str) -> None:
        self._tree, self._top = tree, top
        self.history = GitHistory(top)

    def by_git(self, paths: Sequence[str]) -> str | None:
        """The new path of the first of `paths` that git saw renamed. `paths` are the files that one link may mean."""
        for path in paths:
            if (change := self.history.last_change(path)) and change.new and self._tree.exists(change.new):
                return change.new
            if path == paths[0] and not change and (folder := self.history.renamed_folder(path)):
                return folder
        return None

    def by_name(self, paths: Sequence[str], written: str) -> Guess | None:
        if same := next((self._by_lowered[path.lower()] for path in paths if path.lower() in self._by_lowered), None):
            return Guess(same[0], is_sure=len(same) == 1) if same[0] not in paths else None
        found = {file: path for path in paths for file in self._namesakes(path)}
        if len(found) != 1:
            return None
        ((file, path),) = found.items()
        # A file that is older than the deletion can't be the deleted file under a new path.
        deleted = self.history.last_change(path)
        is_another = deleted is not None and self.history.age(file) > deleted.age
        is_translation = languages(below(file, self._top)) != languages(os.path.relpath(path, self._top))
        is_of_a_neighbour = not is_within(path, self._top) and not file.endswith("/" + written.lstrip("./"))
        return Guess(file, is_sure=not (is_another or is_translation or is_of_a_neighbour))

    def _namesakes(self, path: str) -> list[str]:
        return self._by_name.get(_name(path), [])

    @cached_property
    def _files(self) -> list[str]:
        rules = IgnoreFiles(self._tree, self._top)
        files = [*self._tree.files(self._top), *self._tree.files(os.path.join(self._top, ".github"))]
        return [path for path in files if not rules.ignores(path)]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._files:
            found[_name(path)].append(path)
        return found

    @cached_property
    def _by_lowered(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._files:
            found[path.lower()].append(path)
        return found
