"""Storing schedules: their settings, input, due times and the names of their runs."""

from collections.abc import Sequence
from typing import Any

import msgspec

from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.errors import JobExistsError, JobNotFoundError
from linkcheck.core.model.jobs import name_as_text
from linkcheck.core.model.seeds import Seeds
from linkcheck.core.urls import has_userinfo
from linkcheck.store import input_chunks, keys
from linkcheck.store.connection import Store
from linkcheck.store.messages import to_json
from linkcheck.store.vault import LockedError

_RUNS_KEPT = 60


class StoredSchedule(msgspec.Struct):
    name: str
    cron: str
    timezone: str
    sources: list[str]
    starts: list[str]
    options: dict[str, Any]
    public_only: bool
    accepted: list[AcceptedLink] = []


def add(store: Store, schedule: StoredSchedule, packed: Sequence[bytes], due: float) -> None:
    if store.redis.hexists(keys.SCHEDULES, schedule.name):
        raise JobExistsError(f"there is a schedule named {schedule.name!r} already; remove it first")
    replace_contents(store, schedule, packed, due)


def replace_contents(store: Store, schedule: StoredSchedule, packed: Sequence[bytes], due: float | None = None) -> None:
    """The schedule's options must be unencrypted, as `options_of` returns them."""
    has_logins = any(has_userinfo(url) for url in Seeds(list(packed)).urls())
    input_chunks.write(store, keys.schedule(schedule.name, "input"), packed, has_logins)
    hidden = msgspec.structs.replace(schedule, options=store.vault.hide_options(schedule.options))
    pipeline = store.redis.pipeline().hset(keys.SCHEDULES, schedule.name, store.vault.seal(to_json(hidden)))
    (pipeline if due is None else pipeline.zadd(keys.SCHEDULES_DUE, {schedule.name: due})).execute()


def options_of(store: Store, schedule: StoredSchedule) -> dict[str, Any]:
    options, locked = store.vault.reveal_options(schedule.options)
    if locked:
        raise LockedError(f"the schedule {schedule.name}")
    return options


def update(store: Store, schedule: StoredSchedule) -> None:
    store.redis.hset(keys.SCHEDULES, schedule.name, store.vault.seal(to_json(schedule)))


def remove(store: Store, name: str) -> None:
    name = find(store, name).name
    pipeline = store.redis.pipeline().hdel(keys.SCHEDULES, name).zrem(keys.SCHEDULES_DUE, name)
    pipeline.hdel(keys.SERIES, f"schedule:{name}")
    pipeline.delete(keys.schedule(name, "input"), keys.schedule(name, "runs")).execute()


def find(store: Store, name: str) -> StoredSchedule:
    stored = store.redis.hget(keys.SCHEDULES, name_as_text(name).encode(errors="replace"))
    if stored is None:
        raise JobNotFoundError(f"there is no schedule named {name!r}")
    return _decoded(store, stored)


def every(store: Store) -> list[StoredSchedule]:
    return [_decoded(store, stored) for _, stored in sorted(store.scan_hash(keys.SCHEDULES))]


def _decoded(store: Store, stored: bytes) -> StoredSchedule:
    return msgspec.json.decode(store.vault.unseal_bytes(stored), type=StoredSchedule)


def packed_input(store: Store, name: str) -> list[bytes]:
    return list(input_chunks.read(store, keys.schedule(name, "input")))


def due_names(store: Store) -> list[str]:
    return [name.decode() for name in store.redis.zrangebyscore(keys.SCHEDULES_DUE, "-inf", store.now())]


def due_time(store: Store, name: str) -> float | None:
    due: float | None = store.redis.zscore(keys.SCHEDULES_DUE, name)
    return due


def set_due_time(store: Store, name: str, due: float) -> None:
    store.redis.zadd(keys.SCHEDULES_DUE, {name: due}, xx=True)


def runs(store: Store, name: str) -> list[str]:
    return [job.decode() for job in store.redis.lrange(keys.schedule(name, "runs"), 0, -1)]


def add_run(store: Store, name: str, job: str) -> None:
    key = keys.schedule(name, "runs")
    store.redis.pipeline().lrem(key, 0, job).lpush(key, job).ltrim(key, 0, _RUNS_KEPT - 1).execute()
