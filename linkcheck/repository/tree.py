"""The file system as one audit sees it. Paths are absolute strings, which is several times quicker than `Path`."""

import os
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from urllib.parse import quote

NEVER_DOCUMENTS = ("node_modules", "__pycache__", "site-packages")
_MOST_CONFIGURATION = 2_000_000


class Tree:
    """Each folder is listed once. A name must match in its case, as on a server, also on a disk that doesn't mind."""

    def __init__(self, pending: Mapping[str, bytes] | None = None) -> None:
        self._pending = pending or {}  # contents that files are about to get
        self._listings: dict[str, dict[str, bool]] = {}
        self._kind = cache(self._find_kind)

    def listing(self, folder: str) -> dict[str, bool]:
        """Each name, and whether it is a folder. A link to nowhere is left out."""
        if folder not in self._listings:
            self._listings[folder] = found = {}
            try:
                with os.scandir(folder) as entries:
                    for entry in entries:
                        if not entry.is_symlink() or os.path.exists(entry.path):
                            found[entry.name] = entry.is_dir()
            except (OSError, ValueError):
                pass
        return self._listings[folder]

    def _find_kind(self, path: str) -> bool | None:
        """True for a folder, False for a file, and None for neither."""
        folder, name = os.path.split(path)
        if not name:
            return True
        is_folder = self.listing(folder).get(name)
        if is_folder is None or not self.listing(os.path.dirname(folder)):
            return is_folder  # a parent that can't be listed says nothing of its children's case
        return is_folder if self._kind(folder) else None

    def exists(self, path: str) -> bool:
        return self._kind(path) is not None

    def is_file(self, path: str) -> bool:
        return self._kind(path) is False

    def is_folder(self, path: str) -> bool:
        return self._kind(path) is True

    def files(self, folder: str) -> Iterator[str]:
        """All below it, except in hidden folders and installed packages."""
        for name, is_folder in sorted(self.listing(folder).items()):
            path = os.path.join(folder, name)
            if not is_folder:
                yield path
            elif not name.startswith(".") and name not in NEVER_DOCUMENTS and not _leads_back(path):
                yield from self.files(path)

    def content(self, path: str, most: int = sys.maxsize) -> bytes:
        if path in self._pending:
            return self._pending[path][:most]
        if not os.path.isfile(path):
            raise OSError(0, "Not a regular file")
        with open(path, "rb") as file:
            return file.read(min(most, os.fstat(file.fileno()).st_size + 1))

    def text(self, path: str, most: int = _MOST_CONFIGURATION) -> str:
        """The start of a configuration file or page, or nothing."""
        try:
            return self.content(path, most).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        except (OSError, ValueError):
            return ""

    def repository_of(self, folder: str) -> str | None:
        return next((each for each in lineage(folder) if ".git" in self.listing(each)), None)


def _leads_back(folder: str) -> bool:
    if not os.path.islink(folder):
        return False
    real = os.path.realpath(folder)
    return any(is_within(os.path.realpath(each), real) for each in lineage(os.path.dirname(folder)))


def lineage(folder: str) -> Iterator[str]:
    """The folder, and then each above it."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def below(path: str, folder: str) -> str:
    """For a path within the folder, the rest."""
    return path[len(folder) :].lstrip("/")


def joined(folder: str, name: str) -> str:
    """A slash at the name's start means that folder too."""
    return os.path.normpath(os.path.join(folder, name.lstrip("/")))


def uri(path: str) -> str:
    return "file://" + quote(os.fsencode(path))
