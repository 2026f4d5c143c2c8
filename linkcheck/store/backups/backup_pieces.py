"""Copying keys of any type in small pieces. It uses plain commands, since servers can't read each other's dumps."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, Literal

import msgspec

from linkcheck.store.connection import Store

Kind = Literal["string", "list", "set", "hash", "zset"]
Entry = tuple[bytes, bytes]  # a field and its value, or a member and its score. Other kinds leave the second empty

_KEYS_AT_ONCE = 100
_MOST_ENTRIES, _MOST_BYTES = 1000, 1 << 20
_FIRST_PAGE = 10  # small, since one entry may be a megabyte of a workbook


class Piece(msgspec.Struct, array_like=True):
    """Some of a key's entries."""

    key: str
    kind: Kind
    entries: list[Entry]
    start: int = 0  # how many of the key's entries come before these

    @property
    def size(self) -> int:
        return sum(len(name) + len(value) for name, value in self.entries)


def read(store: Store, names: Iterable[str]) -> Iterator[Piece]:
    """Leaves out keys that don't exist. A job may have a small key for each host, so first pages are read together."""
    names, pipeline = iter(names), store.redis.pipeline(transaction=False)
    while group := list(islice(names, _KEYS_AT_ONCE)):
        for key in group:
            pipeline.type(key)
        found = [(key, kind.decode()) for key, kind in zip(group, pipeline.execute(), strict=True) if kind != b"none"]
        for key, kind in found:
            _ask(pipeline, key, kind, 0, _FIRST_PAGE)
        for (key, kind), answer in zip(found, pipeline.execute(), strict=True):
            yield from _pages(store, key, kind, answer)


def _ask(redis: Any, key: str, kind: Kind, cursor: int, count: int) -> Any:
    if kind == "string":
        return redis.get(key)
    if kind == "list":
        return redis.lrange(key, cursor, cursor + count - 1)
    if kind == "zset":
        return redis.zscan(key, cursor, count=count, score_cast_func=bytes)
    return (redis.hscan if kind == "hash" else redis.sscan)(key, cursor, count=count)


def _pages(store: Store, key: str, kind: Kind, answer: Any) -> Iterator[Piece]:
    start, count = 0, _FIRST_PAGE
    found: Any
    while True:
        if kind == "string":
            cursor, found = 0, [] if answer is None else [answer]
        elif kind == "list":
            cursor, found = start + count if len(answer) == count else 0, answer
        else:
            cursor, found = answer
        entries = [*found.items()] if kind == "hash" else found if kind == "zset" else [(each, b"") for each in found]
        piece = Piece(key, kind, entries, start)
        start += len(entries)
        count = max(1, min(_MOST_ENTRIES, 4 * count, count * _MOST_BYTES // (piece.size + 1)))
        if entries:
            yield piece
        if not cursor:
            return
        answer = _ask(store.redis, key, kind, cursor, count)


def in_batches(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    """Groups pieces into as much as Redis can store without a noticeable pause."""
    batch, entries, size = [], 0, 0
    for piece in pieces:
        batch.append(piece)
        entries, size = entries + len(piece.entries), size + piece.size
        if entries >= _MOST_ENTRIES or size >= _MOST_BYTES:
            yield batch
            batch, entries, size = [], 0, 0
    if batch:
        yield batch


def write(pipeline: Any, pieces: Iterable[Piece], overwrites: bool) -> None:
    """Safe to repeat. Without `overwrites`, what the key already has wins, unless it is a list."""
    for piece in pieces:
        key, names = piece.key, [name for name, _ in piece.entries]
        if piece.kind == "string":
            pipeline.set(key, names[0], nx=not overwrites)
        elif piece.kind == "list":
            (pipeline.ltrim(key, 0, piece.start - 1) if piece.start else pipeline.unlink(key)).rpush(key, *names)
        elif piece.kind == "set":
            pipeline.sadd(key, *names)
        elif piece.kind == "zset":
            pipeline.zadd(key, dict(piece.entries), nx=not overwrites)
        elif overwrites:
            pipeline.hset(key, mapping=dict(piece.entries))
        else:
            for name, value in piece.entries:
                pipeline.hsetnx(key, name, value)
