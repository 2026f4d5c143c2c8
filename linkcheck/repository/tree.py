"""A cached view of the file system. Paths are absolute strings, which are several times faster than `Path`."""

import copy
import os
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Self
from urllib.parse import quote

NEVER_DOCUMENTS = ("node_modules", "__pycache__", "site-packages")
_MOST_CONFIGURATION = 2_000_000
_MOST_LINKS_IN_A_ROW = 2  # symbolic links to folders; each further one can multiply the paths to a file
_LONGEST_PATH = 4096  # no file has a longer one, and going through its folders would take quadratic time


class Tree:
    """Lists each folder once. Names are case-sensitive, as on a server, even on a case-insensitive disk."""

    def __init__(self, pending: Mapping[str, bytes] | None = None) -> None:
        self._pending = pending or {}  # contents to use instead of those on disk, for fixes not yet written
        self._listings: dict[str, dict[str, bool]] = {}
        self._kind = cache(self._find_kind)
        self._real = cache(os.path.realpath)
        self._fence: str | None = None

    def around(self, folder: str) -> Self:
        """A view that reads no text outside the folder's repository, wherever a setting points."""
        view = copy.copy(self)
        view._fence = self.repository_of(folder)
        return view

    def is_foreign(self, path: str) -> bool:
        """Guards against a commit that would make us read any file on this machine, and report what is in it."""
        folder = os.path.dirname(path)
        if os.path.islink(path):
            top, real = self._fence or self.repository_of(folder), self._real(path)
            return top is not None and not is_within(real, self._real(top))
        return self._fence is not None and not is_within(self._real(folder), self._real(self._fence))

    def listing(self, folder: str) -> dict[str, bool]:
        """Maps each name in the folder to whether it is a folder. Dangling symbolic links are left out."""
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
            return is_folder  # if the parent can't be listed, the case of the folder's own name can't be checked
        return is_folder if self._kind(folder) else None

    def exists(self, path: str) -> bool:
        return self._kind(path) is not None

    def is_file(self, path: str) -> bool:
        return self._kind(path) is False

    def is_folder(self, path: str) -> bool:
        return self._kind(path) is True

    def files(self, folder: str, links_left: int = _MOST_LINKS_IN_A_ROW) -> Iterator[str]:
        """All files below the folder, except in hidden folders and installed packages."""
        if self._fence and self.listing(folder) and is_within(os.path.dirname(self._fence), self._real(folder)):
            return  # it may be the whole disk
        for name, is_folder in sorted(self.listing(folder).items()):
            path = os.path.join(folder, name)
            if not is_folder:
                yield path
            elif not name.startswith(".") and name not in NEVER_DOCUMENTS:
                if not os.path.islink(path):
                    yield from self.files(path, links_left)
                elif links_left and not _leads_back(path):
                    yield from self.files(path, links_left - 1)

    def content(self, path: str, most: int = sys.maxsize) -> bytes:
        if path in self._pending:
            return self._pending[path][:most]
        if not os.path.isfile(path):
            raise OSError(0, "Not a regular file")
        with open(path, "rb") as file:
            return file.read(min(most, os.fstat(file.fileno()).st_size + 1))

    def text(self, path: str, most: int = _MOST_CONFIGURATION) -> str:
        """The start of a file as text, or "" if it can't be read."""
        try:
            if self.is_foreign(path):
                return ""
            return self.content(path, most).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        except (OSError, ValueError):
            return ""

    def repository_of(self, folder: str) -> str | None:
        return next((each for each in ancestors(folder) if ".git" in self.listing(each)), None)

    def top_of(self, folder: str) -> str:
        """The root of the folder's repository, or else the folder itself."""
        return self.repository_of(folder) or folder


def _leads_back(folder: str) -> bool:
    real = os.path.realpath(folder)
    return any(is_within(os.path.realpath(each), real) for each in ancestors(os.path.dirname(folder)))


def ancestors(folder: str) -> Iterator[str]:
    """Yields the folder, then each of its parents."""
    yield folder
    while (parent := os.path.dirname(folder)) != folder:
        yield (folder := parent)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def below(path: str, folder: str) -> str:
    """The path relative to a folder that contains it."""
    return path[len(folder) :].lstrip("/")


def joined(folder: str, name: str) -> str:
    """Joins and normalises. A leading slash in `name` means `folder`, not the file system's root."""
    return os.path.normpath(os.path.join(folder, name.lstrip("/")))[:_LONGEST_PATH]


def uri(path: str) -> str:
    return "file://" + quote(os.fsencode(path))
