"""Reading a job's hashes and lists (its *parts*), whether they are plain or have been compacted.

A compacted job has one hash, `packed`, of chunks in MessagePack and zlib:

    LIST:N      the Nth thousand of a list's entries
    HASH:N      the Nth chunk of a hash's entries, sorted by name
    HASH:index  the first name of each chunk

Later writes go to the plain hash, which takes priority. Compaction swaps the two forms atomically, so a reader that
looks at the plain form first and then at the packed one misses nothing.
"""

import zlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from linkcheck.store import keys
from linkcheck.store.connection import Store

LIST_CHUNK = 1000
_CHUNKS_AT_ONCE = 50
_CHUNKS_CACHED, _LARGEST_CACHED = 4000, 20_000  # usually about 40 MB, which hold the rows of 128,000 URLs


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
        if None not in found or not (index := self._index(part)):
            return list(found)
        wanted: dict[int, list[int]] = {}
        for place, name in enumerate(names):
            if found[place] is None:
                wanted.setdefault(bisect_right(index, name) - 1, []).append(place)
        for places, entries in zip(wanted.values(), self._hash_chunks(part, list(wanted)), strict=True):
            for place in places:
                found[place] = entries.get(names[place])
        return list(found)

    def _read(self, part: keys.JobPart) -> Iterator[tuple[str, bytes]]:
        seen = set()
        for name, value in self._store.scan_hash(keys.job(self._uid, part)):
            if name not in seen:
                seen.add(name)
                yield name, value
        numbers = range(len(self._index(part)))
        for start in numbers[::_CHUNKS_AT_ONCE]:
            for entries in self._hash_chunks(part, numbers[start : start + _CHUNKS_AT_ONCE]):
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
        """Chunks are cached, since a report reads in input order and so needs each chunk many times."""
        cached = self._store.unpacked
        found = {number: cached.get((self._uid, part, number)) for number in numbers}
        missing = [number for number, entries in found.items() if entries is None]
        stored = self._store.redis.hmget(self._packed, [f"{part}:{number}" for number in missing]) if missing else []
        for number, chunk in zip(missing, stored, strict=True):
            found[number] = entries = unpack(chunk) if chunk else {}
            if len(cached) >= _CHUNKS_CACHED:
                cached.clear()
            if entries and sum(map(len, entries.values())) <= _LARGEST_CACHED:
                cached[self._uid, part, number] = entries
        return (found[number] or {} for number in numbers)
