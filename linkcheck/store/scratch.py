"""Temporary SQLite databases, for what grows with a job and so must not be held in memory."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

_NAMES_AT_ONCE = 500  # older releases of SQLite take 999 parameters


def database(schema: str) -> sqlite3.Connection:
    """It has a few megabytes in memory and the rest in TMPDIR, in a file without a name that goes when it does."""
    connection = sqlite3.connect("", check_same_thread=False)
    connection.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -8000; {schema}")
    return connection


def in_order_of_names(entries: Iterable[tuple[str, bytes]]) -> Iterator[tuple[str, bytes]]:
    """Yields each name once, in the order of Python's `sorted`."""
    with closing(database("CREATE TABLE entries (name TEXT, value BLOB)")) as scratch:
        with scratch:
            scratch.executemany("INSERT INTO entries VALUES (?, ?)", entries)
        yield from scratch.execute("SELECT name, value FROM entries GROUP BY name ORDER BY name")


class HashOnDisk:
    """A hash that is written once. It is safe to share between threads."""

    def __init__(self, entries: Iterable[tuple[str, bytes]]) -> None:
        self._lock = threading.Lock()
        self._database = database("CREATE TABLE hash (name TEXT PRIMARY KEY, value BLOB) WITHOUT ROWID")
        with self._database:
            self._database.executemany("INSERT INTO hash VALUES (?, ?)", entries)

    def look_up(self, names: Sequence[str]) -> dict[str, bytes]:
        found: dict[str, bytes] = {}
        with self._lock:
            for start in range(0, len(names), _NAMES_AT_ONCE):
                batch = names[start : start + _NAMES_AT_ONCE]
                marks = ",".join("?" * len(batch))
                found.update(self._database.execute(f"SELECT name, value FROM hash WHERE name IN ({marks})", batch))
        return found
