"""Reading a job's hashes and lists (its *parts*), whether they are plain or have been compacted.

A compacted job has one hash, `packed`, of chunks in MessagePack and zlib:

    LIST:N      the Nth thousand of a list's entries
    HASH:N      the Nth chunk of a hash's entries, sorted by name
    HASH:index  the first name of each chunk

Later writes go to the plain hash, which takes priority. Compaction swaps the two forms atomically, so a reader that
looks at the plain form first and then at the packed one misses nothing.

A report looks rows up in input order, which would unpack a whole chunk for each row. So once look-ups have unpacked a
good share of a hash, all of it is unpacked into a temporary file, and they go on there.
"""

import sqlite3
import threading
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import msgspec
from cachetools import LRUCache, TTLCache

from linkcheck.store import keys
from linkcheck.store.connection import Store
from linkcheck.store.scratch import HashOnDisk

LIST_CHUNK = 1000
_CHUNKS_AT_ONCE = 50
_FEWEST_BEFORE_COPYING = 200  # chunks

# By store, job and part. They outlive a `Parts`, since a client reads a job in many requests.
_unpacked_so_far: LRUCache[tuple[Store, str, str], int] = LRUCache(1000)
_copies: TTLCache[tuple[Store, str, str], HashOnDisk] = TTLCache(8, ttl=3600)
_caches_lock = threading.Lock()


def pack(value: object) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(value))


def unpack(chunk: bytes) -> Any:
    return msgspec.msgpack.decode(zlib.decompress(chunk))


class Parts:
    def __init__(self, store: Store, uid: str) -> None:
        self._store, self._uid, self._packed = store, uid, keys.job(uid, "packed")
        self._indexes: dict[str, list[str]] = {}

    def look_up(self, part: keys.JobPart, names: Sequence[str]) -> list[bytes | None]:
        vault = self._store.vault
        return [value and vault.unseal_bytes(value) for value in self._look_up(part, [*map(vault.seal, names)])]

    def read(self, part: keys.JobPart) -> Iterator[tuple[str, bytes]]:
        vault = self._store.vault
        return ((vault.unseal(name), vault.unseal_bytes(value)) for name, value in self._read(part))

    def batches(self, part: keys.JobPart, start: int = 0) -> Iterator[list[bytes]]:
        """Yields a list's entries in batches, from index `start`."""
        return ([*map(self._store.vault.unseal_bytes, batch)] for batch in self._batches(part, start))

    def _look_up(self, part: keys.JobPart, names: Sequence[str]) -> list[bytes | None]:
        redis, key = self._store.redis, keys.job(self._uid, part)
        # Most lookups are in a hash that does not exist, and EXISTS is cheaper than sending all the names.
        found = redis.hmget(key, names) if names and redis.exists(key) else [None] * len(names)
        missing = [name for name, value in zip(names, found, strict=True) if value is None]
        if not (missing and (packed := self._look_up_packed(part, missing))):
            return list(found)
        return [packed.get(name) if value is None else value for name, value in zip(names, found, strict=True)]

    def _look_up_packed(self, part: keys.JobPart, names: Sequence[str]) -> dict[str, bytes]:
        with _caches_lock:
            copy = _copies.get((self._store, self._uid, part))
        if copy:
            return copy.look_up(names)
        if not (index := self._index(part)):
            return {}
        wanted: dict[int, list[str]] = {}
        for name in names:
            wanted.setdefault(bisect_right(index, name) - 1, []).append(name)
        if copy := self._copy_if_due(part, len(wanted)):
            return copy.look_up(names)
        chunks = zip(wanted.values(), self._hash_chunks(part, list(wanted)), strict=True)
        return {name: entries[name] for in_chunk, entries in chunks for name in in_chunk if name in entries}

    def _copy_if_due(self, part: keys.JobPart, more_chunks: int) -> HashOnDisk | None:
        key, chunks = (self._store, self._uid, part), len(self._index(part))
        with _caches_lock:
            unpacked = _unpacked_so_far.pop(key, 0) + more_chunks
            if unpacked < max(chunks // 2, _FEWEST_BEFORE_COPYING):
                _unpacked_so_far[key] = unpacked
                return None
        with suppress(sqlite3.OperationalError):  # without room for the file, reading is only slower
            copy = HashOnDisk(entry for entries in self._hash_chunks(part, range(chunks)) for entry in entries.items())
            if self._store.redis.exists(self._packed):  # or the job was deleted meanwhile, and the copy is not whole
                with _caches_lock:
                    _copies[key] = copy
                return copy
        return None

    def _read(self, part: keys.JobPart) -> Iterator[tuple[str, bytes]]:
        seen = set()
        for name, value in self._store.scan_hash(keys.job(self._uid, part)):
            if name not in seen:
                seen.add(name)
                yield name, value
        for entries in self._hash_chunks(part, range(len(self._index(part)))):
            yield from (entry for entry in entries.items() if entry[0] not in seen)

    def _batches(self, part: keys.JobPart, start: int) -> Iterator[list[bytes]]:
        for batch in self._store.list_batches(keys.job(self._uid, part), LIST_CHUNK, start):
            start += len(batch)
            yield batch
        while chunk := self._store.redis.hget(self._packed, f"{part}:{start // LIST_CHUNK}"):
            if not (batch := unpack(chunk)[start % LIST_CHUNK :]):
                return
            start += len(batch)
            yield batch

    def _index(self, part: keys.JobPart) -> list[str]:
        if part not in self._indexes and (stored := self._store.redis.hget(self._packed, f"{part}:index")):
            self._indexes[part] = unpack(stored)
        return self._indexes.get(part, [])

    def _hash_chunks(self, part: keys.JobPart, numbers: Sequence[int]) -> Iterator[dict[str, bytes]]:
        for start in range(0, len(numbers), _CHUNKS_AT_ONCE):
            fields = [f"{part}:{number}" for number in numbers[start : start + _CHUNKS_AT_ONCE]]
            yield from (unpack(chunk) if chunk else {} for chunk in self._store.redis.hmget(self._packed, fields))
