"""Storing what a schedule has announced, its troubles, and the messages that wait to be sent."""

import secrets
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from linkcheck.core.model.announcements import Channel, Message, Watch
from linkcheck.core.model.schedules import RunSummary
from linkcheck.store import keys
from linkcheck.store.connection import Store
from linkcheck.store.due_queue import DueQueue
from linkcheck.store.jobs import Job

TroubleKind = Literal["start", "list", "sight"]
CHANNELS: tuple[Channel, ...] = ("mail", "chat")
_TREND_KEPT = 104


class State(msgspec.Struct):
    links: dict[bytes, Watch] = {}  # by a digest of the URL
    run: str = ""  # the name of the last run that was reviewed
    awaits: Literal["", "links", "run"] = ""  # what its second look checks again: its new failures, or everything
    looks: int = 0  # how many jobs have been started for that


class Trouble(msgspec.Struct):
    text: str
    told_at: float


@dataclass
class Review:
    """One step of deciding what to announce of a job. Its changes are stored together, or not at all."""

    state: State
    is_first: bool
    messages: list[Message] = field(default_factory=list)
    summary: RunSummary | None = None
    blindness: str = ""  # why the run could not see its site
    again_in: float | None = None  # None once the job's review is over


@contextmanager
def review(job: Job, schedule: str | None) -> Iterator[Review]:
    """The changes are dropped if another process has stored a step meanwhile, or the schedule has changed."""
    store, uid, key = job.store, job.uid, keys.schedule(schedule or "", "state")
    with store.unless_changed(key, keys.job(uid), keys.schedule(schedule or "", "input")) as changes:
        job.state()  # raises if it has been deleted, or the next write would bring its key back
        yield (step := Review(_read_state(store, key), is_first=job.field("reviews") is None))
        changes.hincrby(keys.job(uid), "reviews")
        if schedule:
            changes.set(key, _packed(step.state))
        if schedule and step.summary:
            trend = keys.schedule(schedule, "trend")
            changes.lpush(trend, msgspec.json.encode(step.summary)).ltrim(trend, 0, _TREND_KEPT - 1)
            if not step.summary.is_blind:
                changes.set(keys.schedule(schedule, "size"), step.summary.total)
            elif not job.status().saw_little:
                _discredit(job, schedule, changes, step.blindness)
        _post(store, changes, step.messages)
        if step.again_in is None:
            changes.zrem(keys.REVIEWS, uid)
        else:
            changes.zadd(keys.REVIEWS, {uid: store.now() + step.again_in})


def _discredit(job: Job, schedule: str, changes: Any, why: str) -> None:
    """For a run that only its review shows to be blind: it proves nothing fixed, and is not the next one's baseline."""
    series, baseline = f"schedule:{schedule}", job.baseline()
    if baseline is None or baseline.status().total <= len(job.spec().starts):
        return  # no run has seen more, so the site may really have no links
    changes.hset(keys.job(job.uid), mapping={"incomplete": 1, "is_blind": 1})
    changes.hset(keys.job(job.uid, "notices"), "sight", why)
    if job.store.redis.hget(keys.SERIES, series) == job.uid.encode():
        changes.hset(keys.SERIES, series, baseline.uid)


def _read_state(store: Store, key: str) -> State:
    stored = store.redis.get(key)
    return msgspec.msgpack.decode(zlib.decompress(stored), type=State) if stored else State()


def _packed(state: State) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(state), 1)


def forget_told(store: Store, schedule: str, audience: str) -> None:
    """Has the next run announce to that audience all that still fails."""
    key = keys.schedule(schedule, "state")
    while any(audience in watch.told for watch in _read_state(store, key).links.values()):
        with store.unless_changed(key) as changes:
            state = _read_state(store, key)
            for watch in state.links.values():
                watch.told = [each for each in watch.told if each != audience]
            changes.set(key, _packed(state), xx=True)


def trend(store: Store, schedule: str) -> list[RunSummary]:
    found = store.redis.lrange(keys.schedule(schedule, "trend"), 0, -1)
    return [msgspec.json.decode(stored, type=RunSummary) for stored in found]


def troubles(store: Store, schedule: str) -> dict[str, Trouble]:
    found = sorted(store.scan_hash(keys.schedule(schedule, "troubles")))
    return {kind: msgspec.json.decode(stored, type=Trouble) for kind, stored in found}


def set_trouble(store: Store, schedule: str, kind: TroubleKind, trouble: Trouble, messages: Sequence[Message]) -> None:
    changes = store.redis.pipeline().hset(keys.schedule(schedule, "troubles"), kind, msgspec.json.encode(trouble))
    _post(store, changes, messages)
    changes.execute()


def clear_trouble(store: Store, schedule: str, kind: TroubleKind) -> None:
    store.redis.hdel(keys.schedule(schedule, "troubles"), kind)


def _post(store: Store, changes: Any, messages: Sequence[Message]) -> None:
    for message in messages:
        name = f"{message.schedule or ''}/{secrets.token_hex(12)}"
        changes.hset(keys.OUTBOX, name, msgspec.json.encode(message))
        changes.zadd(outbox(store, message.channel).key, {name: store.now()})


def outbox(store: Store, channel: Channel) -> DueQueue:
    """Each channel has its own queue, since only a node with a mail server can take mail."""
    return DueQueue(store, f"{keys.OUTBOX}:{channel}")


def read_message(store: Store, name: str) -> Message | None:
    stored = store.redis.hget(keys.OUTBOX, name)
    return msgspec.json.decode(stored, type=Message) if stored else None


def update_message(store: Store, name: str, message: Message) -> None:
    store.redis.hset(keys.OUTBOX, name, msgspec.json.encode(message))
    if outbox(store, message.channel).due_in(name) is None:  # its schedule has been removed meanwhile
        store.redis.hdel(keys.OUTBOX, name)


def drop_message(store: Store, name: str, successors: Sequence[Message] = ()) -> None:
    changes = store.redis.pipeline().hdel(keys.OUTBOX, name)
    _post(store, changes, successors)
    for channel in CHANNELS:
        changes.zrem(outbox(store, channel).key, name)
    changes.execute()


def waiting_messages(store: Store, schedule: str | None) -> dict[str, Message]:
    """Those of the schedule, or else of the jobs without one."""
    found = store.redis.hscan_iter(keys.OUTBOX, match=f"{schedule or ''}/*", count=1000)
    return {name.decode(): msgspec.json.decode(stored, type=Message) for name, stored in found}
