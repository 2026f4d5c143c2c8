"""Redis lists of compressed chunks of input: a job's tables, and a schedule's URLs."""

from collections.abc import Iterator, Sequence
from typing import Any

from linkcheck.core.model import seeds
from linkcheck.store import keys
from linkcheck.store.connection import Store
from linkcheck.store.jobs import Job

_BATCH = 20


def add_writes(store: Store, pipeline: Any, key: str, packed: Sequence[bytes], has_logins: bool) -> None:
    pipeline.delete(key)
    stored = [*map(store.vault.hide, packed)] if has_logins else packed
    for start in range(0, len(stored), _BATCH):
        pipeline.rpush(key, *stored[start : start + _BATCH])


def read(store: Store, key: str, start: int = 0) -> Iterator[bytes]:
    return (store.vault.reveal(each, "the input") for batch in store.list_batches(key, _BATCH, start) for each in batch)


def write_tables(job: Job, packed: Sequence[bytes]) -> None:
    """Call it once the job has its URLs, since they decide whether the tables are encrypted."""
    pipeline = job.store.redis.pipeline()
    add_writes(job.store, pipeline, keys.job(job.uid, "tables"), packed, job.has_logins())
    pipeline.execute()


def tables(job: Job, start: int = 0) -> Iterator[seeds.Chunk]:
    return seeds.unpack(read(job.store, keys.job(job.uid, "tables"), start))


def copy_tables(source: Job, job: Job) -> None:
    write_tables(job, list(read(source.store, keys.job(source.uid, "tables"))))
