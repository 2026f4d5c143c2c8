"""Compressing large finished jobs to save memory. `parts` describes the compacted format, and reads it."""

import logging
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import get_args

from linkcheck.core.model.jobs import JobState
from linkcheck.store import jobs, keys, parts, scratch
from linkcheck.store.connection import Store

logger = logging.getLogger(__name__)

LEAST_URLS = 1000  # a smaller job takes too little room to matter
_LISTS = ("order", "log")
# These are compressed already, small and read with the status, or soon removed.
_LEFT_PLAIN = ("tables", "packed", "notices", "proxy_bytes", "fingerprints")
_PACKED = [part for part in get_args(keys.JobPart) if part not in _LEFT_PLAIN]
# A lookup decompresses a whole chunk, so chunks are small. Sorted URLs are similar, so they still compress well.
_CHUNK_ENTRIES, _CHUNK_BYTES = 32, 16_000
_ABANDONED_AFTER = 3600


def compact_in_turn(store: Store) -> None:
    """Compacts the finished jobs, unless another process is already doing so."""
    with store.lock("compaction") as is_held:
        if is_held:
            compact_finished(store)


def compact_finished(store: Store) -> int:
    """Returns how many jobs it compacted."""
    found, pipeline = jobs.newest(store), store.redis.pipeline(transaction=False)
    for job in found:
        pipeline.hmget(keys.job(job.uid), "state", "total", "is_packed")
    return sum(
        compact(job)
        for job, (state, total, is_packed) in zip(found, pipeline.execute(), strict=True)
        if state == JobState.DONE.encode() and int(total or 0) >= LEAST_URLS and not is_packed
    )


def compact(job: jobs.Job) -> bool:
    """Builds the chunks under a temporary key, and swaps it in unless the job changed. Returns whether it did."""
    redis, draft = job.store.redis, f"{keys.PREFIX}packing:{secrets.token_hex(8)}"
    writes, count = job.field("writes") or "", 0
    try:
        chunks = (chunk for part in _PACKED for chunk in _chunks(job, part))
        while batch := dict(islice(chunks, 100)):
            redis.pipeline().hset(draft, mapping=batch).expire(draft, _ABANDONED_AFTER).execute()
            count += len(batch)
        stored = job.store.route.stored_name(draft)
        swap = {"job": job.uid, "draft": stored, "chunks": count, "parts": _PACKED, "writes": writes}
        return bool(job.store.run("swap_packed", **swap))
    except sqlite3.OperationalError as error:
        logger.warning("job %s is not compacted, since its rows can't be sorted in TMPDIR: %s", job.name, error)
        return False
    finally:
        redis.unlink(draft)


def expand(job: jobs.Job) -> None:
    """Undoes `compact`."""
    changes = job.store.redis.pipeline()
    for part in _PACKED:
        key = keys.job(job.uid, part)
        if part in _LISTS:
            changes.delete(key)
            for batch in job.batches(part):
                changes.rpush(key, *batch)
        elif entries := dict(job.read(part)):
            changes.hset(key, mapping=entries)
    changes.delete(keys.job(job.uid, "packed")).hdel(keys.job(job.uid), "is_packed").execute()


def _chunks(job: jobs.Job, part: keys.JobPart) -> Iterator[tuple[str, bytes]]:
    if part in _LISTS:
        batches = job.store.list_batches(keys.job(job.uid, part), parts.LIST_CHUNK)
        yield from ((f"{part}:{number}", parts.pack(batch)) for number, batch in enumerate(batches))
        return
    index: list[str] = []
    for entries in _grouped(scratch.in_order_of_names(job.store.scan_hash(keys.job(job.uid, part)))):
        yield f"{part}:{len(index)}", parts.pack(entries)
        index.append(next(iter(entries)))
    if index:
        yield f"{part}:index", parts.pack(index)


def _grouped(entries: Iterable[tuple[str, bytes]]) -> Iterator[dict[str, bytes]]:
    group: dict[str, bytes] = {}
    size = 0
    for name, value in entries:
        group[name] = value
        size += len(name) + len(value)
        if len(group) == _CHUNK_ENTRIES or size > _CHUNK_BYTES:
            yield group
            group, size = {}, 0
    if group:
        yield group
