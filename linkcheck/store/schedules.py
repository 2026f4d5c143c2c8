"""Storing schedules: their settings, input, due times and the names of their runs."""

import secrets
from collections.abc import Sequence
from typing import Any, get_args

import msgspec

from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.errors import JobNotFoundError
from linkcheck.core.model.jobs import name_as_text
from linkcheck.core.model.seeds import Seeds
from linkcheck.core.options.declarations import SILENT
from linkcheck.core.urls import has_userinfo
from linkcheck.store import attachments, input_chunks, keys
from linkcheck.store.connection import Store
from linkcheck.store.due_queue import DueQueue
from linkcheck.store.jobs import Job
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
    public_targets: bool | None = None  # see `JobSpec`
    paused: bool = False
    reading: dict[str, Any] = {}  # how its list was read
    reread: bool = False  # it is read again for each run
    is_from_the_web: bool = False  # see `JobInput`
    applied: list[str] = []  # the keys that a schedule file has set
    # For the placeholders of its secrets in an export. One from an earlier format gets it in the migration.
    salt: str = msgspec.field(default_factory=lambda: secrets.token_hex(16))

    @property
    def has_public_targets(self) -> bool:
        return self.public_only if self.public_targets is None else self.public_targets


def replace_contents(
    store: Store, schedule: StoredSchedule, packed: Sequence[bytes], due: float | None = None, logo: bytes = b""
) -> None:
    """The schedule's options must be unencrypted, as `options_of` returns them. No `due` keeps its next run."""
    name, changes = schedule.name, store.redis.pipeline()
    has_logins = any(has_userinfo(url) for url in Seeds(list(packed)).urls())
    input_chunks.add_writes(store, changes, keys.schedule(name, "input"), packed, has_logins)
    hidden = msgspec.structs.replace(schedule, options=store.vault.hide_options(schedule.options))
    changes.hset(keys.SCHEDULES, name, store.vault.seal(to_json(hidden))).set(keys.schedule(name, "logo"), logo)
    if schedule.paused:
        changes.zrem(keys.SCHEDULES_DUE, name)
    elif due is not None:
        changes.zadd(keys.SCHEDULES_DUE, {name: due})
    changes.execute()


def exists(store: Store, name: str) -> bool:
    return bool(store.redis.hexists(keys.SCHEDULES, name))


def logo(store: Store, name: str) -> bytes:
    return bytes(store.redis.get(keys.schedule(name, "logo")) or b"")


def usual_size(store: Store, name: str) -> int:
    """How many links its last run had that could see the site. 0 where that is not known."""
    return int(store.redis.get(keys.schedule(name, "size")) or 0)


def forget_size(store: Store, name: str) -> None:
    store.redis.unlink(keys.schedule(name, "size"))


def forget_baseline(store: Store, name: str) -> None:
    store.redis.hdel(keys.SERIES, f"schedule:{name}")


def options_of(store: Store, schedule: StoredSchedule) -> dict[str, Any]:
    options, locked = store.vault.reveal_options(schedule.options)
    if locked:
        raise LockedError(f"the schedule {schedule.name}")
    return options


def update(store: Store, schedule: StoredSchedule) -> None:
    store.redis.hset(keys.SCHEDULES, schedule.name, store.vault.seal(to_json(schedule)))


def remove(store: Store, name: str) -> None:
    pipeline = store.redis.pipeline().hdel(keys.SCHEDULES, name).zrem(keys.SCHEDULES_DUE, name)
    pipeline.hdel(keys.SERIES, f"schedule:{name}")
    pipeline.unlink(*(keys.schedule(name, part) for part in get_args(keys.SchedulePart))).execute()


def detach(job: Job, accepted: Sequence[AcceptedLink] | None = None) -> None:
    """Makes a schedule's run a job of its own, in which a later namesake has no part.

    It gets these acceptances, or else keeps those that it started with.
    """
    if accepted is not None:
        attachments.write(job, attachments.ACCEPTED, to_json(accepted).encode())
    # Changed as plain JSON, which keeps the secrets that our key can't read.
    spec = msgspec.json.decode(job.stored_spec()) | {"schedule": None}
    job.set_fields(spec=to_json(spec | {"stored_options": spec["stored_options"] | SILENT}))
    job.store.redis.hdel(keys.job(job.uid), "series", "needs_review")
    job.store.redis.zrem(keys.REVIEWS, job.uid)


def find(store: Store, name: str) -> StoredSchedule:
    stored = store.redis.hget(keys.SCHEDULES, name_as_text(name).encode(errors="replace"))
    if stored is None:
        raise JobNotFoundError(f"there is no schedule named {name!r}")
    return _decoded(store, stored)


def names(store: Store) -> list[str]:
    return sorted(name.decode() for name in store.redis.hkeys(keys.SCHEDULES))


def every(store: Store) -> list[StoredSchedule]:
    return [_decoded(store, stored) for _, stored in sorted(store.scan_hash(keys.SCHEDULES))]


def _decoded(store: Store, stored: bytes) -> StoredSchedule:
    return msgspec.json.decode(store.vault.unseal_bytes(stored), type=StoredSchedule)


def packed_input(store: Store, name: str) -> list[bytes]:
    return list(input_chunks.read(store, keys.schedule(name, "input")))


def due_names(store: Store) -> list[str]:
    return DueQueue(store, keys.SCHEDULES_DUE).due()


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
