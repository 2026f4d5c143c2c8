"""Deleting jobs. A script unlists the job and adds it to the trash set; its keys are then removed in small batches."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from typing import get_args

from linkcheck.store import keys
from linkcheck.store.connection import Store, StoreRefusal

_LONGEST_BETWEEN_SWEEPS = 600.0


def delete(store: Store, uid: str) -> None:
    store.run("stop_job", job=uid, delete=True)
    empty_trash(store)


def delete_expired(store: Store, spared: Collection[str] = ()) -> None:
    """Deletes the jobs whose retention has ended. It skips the scan until one of them could have expired."""
    if store.redis.exists(keys.SWEPT):
        return
    uids, now = [uid.decode() for uid in store.redis.zrange(keys.JOBS, 0, -1)], store.now()
    pipeline = store.redis.pipeline(transaction=False)
    for uid in uids:
        pipeline.hmget(keys.job(uid), "touched", "retention")
    ages = pipeline.execute()
    # Always keep a schedule's last run, since it is the next run's baseline.
    baselines = {store.redis.hget(keys.SERIES, b"schedule:" + name) for name in store.redis.hkeys(keys.SCHEDULES)}
    next_sweep = _LONGEST_BETWEEN_SWEEPS
    for uid, (touched, retention) in zip(uids, ages, strict=True):
        if not touched or not float(retention):
            continue
        left = float(touched) + float(retention) - now
        if left < 0 and uid.encode() not in baselines and uid not in spared:
            store.run("stop_job", job=uid, delete=True)
        else:
            next_sweep = min(next_sweep, left if left > 0 else float(retention))
    empty_trash(store)
    with suppress(StoreRefusal):  # a full Redis can't store the marker, so it is scanned every time
        store.redis.set(keys.SWEPT, 1, px=max(int(next_sweep * 1000), 1))


def empty_trash(store: Store) -> None:
    for uid in store.redis.smembers(keys.TRASH):
        found = keys_of(store, uid.decode())
        while batch := list(islice(found, 500)):
            store.redis.unlink(*batch)
        store.redis.srem(keys.TRASH, uid)


def keys_of(store: Store, uid: str) -> Iterator[str]:
    """Yields each key before the key that refers to it, so that an interrupted removal can be repeated."""
    job, redis = keys.job(uid), store.redis
    warm = [f"{job}:warm:{node.decode()}" for node in redis.smembers(f"{job}:nodes")]
    with store.on_one_server():
        for schedule in (f"{job}:fresh", *warm):
            yield from (f"{job}:queue:{queue.decode()}" for queue, _ in redis.zscan_iter(schedule, count=1000))
    yield from (f"{job}:queue:~{fact}" for fact, _ in store.scan_hash(f"{job}:facts"))
    yield from warm
    yield from (f"{job}:{part}" for part in (*get_args(keys.JobPart), *keys.FRONTIER_PARTS))
