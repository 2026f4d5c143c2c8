"""Renames, deletions and earlier file contents from git. All are empty without git or outside a repository."""

import hashlib
import os
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from linkcheck.repository.tree import below, is_within, joined

_COMMITS = 1000
_VERSIONS = 25
_TIMEOUT_S = 60
_LARGEST_HASHED = 50_000_000
# These options keep git from running programs that the repository's configuration names.
_CHANGES = ("--name-status", "-z", "-M60%", "--no-ext-diff", "--no-textconv", "--no-relative")


class Change(NamedTuple):
    age: int  # in commits; 0 for an uncommitted change
    old: str | None  # None for a file that was added
    new: str | None  # None for a file that was deleted


class GitHistory:
    def __init__(self, top: str) -> None:
        self._top = top

    def _git(self, *words: str) -> bytes:
        if not os.path.exists(os.path.join(self._top, ".git")):
            return b""
        command = ["git", "--literal-pathspecs", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false", *words]
        quiet = os.environ | {"GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}
        try:
            return subprocess.run(command, cwd=self._top, env=quiet, capture_output=True, timeout=_TIMEOUT_S).stdout
        except (OSError, subprocess.TimeoutExpired):
            return b""

    def _fields(self, *words: str) -> list[str]:
        return os.fsdecode(self._git(*words)).split("\0")[:-1]

    @cached_property
    def changes(self) -> list[Change]:
        """Newest first."""
        found, age = list(self._not_staged()), 0
        staged = self._fields("diff", "--cached", *_CHANGES)
        logged = self._fields(
            "log", f"-{_COMMITS}", "--first-parent", "-m", "--format=tformat:commit", "--diff-filter=ADR", *_CHANGES
        )
        fields = iter(staged + logged)
        for status in map(str.strip, fields):
            if status == "commit":
                age += 1
                continue
            path = joined(self._top, next(fields, ""))
            if status.startswith("R"):
                found.append(Change(age, path, joined(self._top, next(fields, ""))))
            elif status in ("A", "D"):
                found.append(Change(age, None, path) if status == "A" else Change(age, path, None))
        return found

    def _not_staged(self) -> Iterator[Change]:
        """Pairs deleted files with untracked ones by content, to find files that were moved without `git mv`."""
        deleted = defaultdict(list)
        for entry in self._fields("ls-files", "-z", "--stage"):
            if (name := entry.partition("\t")[2]) and not os.path.lexists(path := joined(self._top, name)):
                deleted[entry.split()[1]].append(path)
        added = defaultdict(list)
        for name in self._fields("ls-files", "-z", "--others", "--exclude-standard") if deleted else ():
            added[_blob_name(joined(self._top, name))].append(joined(self._top, name))
        for blob in deleted.keys() | added.keys():
            if len(deleted[blob]) == len(added[blob]) == 1:
                yield Change(0, deleted[blob][0], added[blob][0])
            else:
                yield from (Change(0, path, None) for path in deleted[blob])
                yield from (Change(0, None, path) for path in added[blob])

    @cached_property
    def _by_old(self) -> dict[str | None, Change]:
        return {change.old: change for change in reversed(self.changes)}

    @cached_property
    def _by_new(self) -> dict[str | None, Change]:
        return {change.new: change for change in reversed(self.changes)}

    def last_change(self, path: str) -> Change | None:
        """Follows the file's renames, and returns the last one, or its deletion."""
        change, seen = self._by_old.get(path), {path}
        while change and change.new and change.new not in seen and not os.path.lexists(change.new):
            seen.add(change.new)
            change = self._by_old.get(change.new)
        return change

    def renamed_folder(self, folder: str) -> str | None:
        """The folder's new path, if all its moved files went to the same place."""
        ends = {old: self.last_change(old) for old in self._by_old if old and old != folder and is_within(old, folder)}
        moved = {old: change.new for old, change in ends.items() if change and change.new}
        places = {new.removesuffix("/" + below(old, folder)) for old, new in moved.items()}
        return places.pop() if len(places) == 1 and all(map(os.path.isdir, places)) else None

    def former_names(self, path: str) -> list[str]:
        names = [path]
        while (change := self._by_new.get(names[-1])) and change.old and change.old not in names:
            names.append(change.old)
        return names[1:]

    def age(self, path: str) -> float:
        """How many commits ago the file was added or moved to this path."""
        change = self._by_new.get(path)
        return change.age if change else float("inf")

    def versions(self, path: str) -> Iterator[bytes]:
        """The file's committed contents, newest first."""
        names = [below(each, self._top) for each in (path, *self.former_names(path)) if is_within(each, self._top)]
        commits = self._git("log", f"-{_VERSIONS}", "--format=%H", "--", *names).decode().split() if names else []
        for commit in commits:
            yield next(filter(None, (self._git("cat-file", "blob", f"{commit}:{name}") for name in names)), b"")


def _blob_name(path: str) -> str:
    with suppress(OSError):
        if os.path.isfile(path) and 0 < os.path.getsize(path) < _LARGEST_HASHED:
            with open(path, "rb") as file:
                content = file.read()
            return hashlib.sha1(b"blob %d\0%s" % (len(content), content), usedforsecurity=False).hexdigest()
    return path
