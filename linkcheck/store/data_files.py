"""The embedded server's data files: which server versions can read them, and lossless repairs.

Redis 6.2 keeps one append-only file. Later servers keep a folder with a base file and increments. In storage format 1
the base may be an RDB snapshot, whose format differs between Redis and Valkey and between their versions.
"""

import logging
import os
import re
import shutil
import time
from pathlib import Path

from linkcheck.store.connection import OLDEST_REDIS

_SNAPSHOT_MARKS = (b"REDIS", b"VALKEY")
_SNAPSHOT_HEAD = 256  # bytes that hold all of a snapshot's header
_CHECKSUM = 8  # bytes at a snapshot's end
_END_AFTER_HEADER = b"aof-base\xc0\x01\xff"
_BLOCK = 1 << 16

logger = logging.getLogger(__name__)


def oldest_server(folder: Path) -> tuple[int, int]:
    """Returns the oldest usable server version. Redis 6.2 would ignore a later server's files, and start empty."""
    return (7, 0) if (folder / "appendonlydir").exists() else OLDEST_REDIS


def prepare(folder: Path) -> None:
    """Repairs the files so that a server can load them. Call it only while no server is running."""
    for snapshot in folder.glob("appendonlydir/*.base.rdb"):
        if _head(snapshot)[:-_CHECKSUM].endswith(_END_AFTER_HEADER):
            os.truncate(snapshot, 0)  # the snapshot has no keys, and every server can read an empty file
    for log in [*folder.glob("appendonlydir/*.incr.aof"), *folder.glob("appendonly.aof")]:
        _cut_zeros(log, folder)


def snapshot_writer(folder: Path) -> str | None:
    """The program and version that wrote the folder's snapshot."""
    for snapshot in folder.glob("appendonlydir/*.base.rdb"):
        if found := re.search(rb"(redis|valkey)-ver.([\d.]+)", _head(snapshot), re.DOTALL):
            return f"{found[1].decode()}-server {found[2].decode()}"
    return None


def _head(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(_SNAPSHOT_HEAD)


def _cut_zeros(log: Path, folder: Path) -> None:
    """Removes the trailing zeros that a power cut can leave. The server itself drops a half-written last command."""
    size, written = log.stat().st_size, _length_without_zeros(log)
    may_be_checksum = _CHECKSUM if _head(log).startswith(_SNAPSHOT_MARKS) else 0
    if size - written > may_be_checksum:
        copy = shutil.copy(log, folder / f"damaged-{time.strftime('%Y%m%d-%H%M%S')}-{log.name}")
        os.truncate(log, written)
        logger.warning(
            "The stored data ended in zeros, as after a power cut, and has been repaired. Work from its last moments "
            "is done again. The file as it was is kept as %s",
            copy,
        )


def _length_without_zeros(file: Path) -> int:
    with file.open("rb") as stream:
        for start in reversed(range(0, file.stat().st_size, _BLOCK)):
            stream.seek(start)
            if kept := stream.read(_BLOCK).rstrip(b"\0"):
                return start + len(kept)
    return 0
