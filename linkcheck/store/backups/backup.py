"""Copying the store, or one schedule's share of it, to a file while workers go on.

A job or a schedule that changes while it is copied is copied again. An unfinished job would change all the time, so it
is held still meanwhile (lua/hold_job.lua).
"""

import secrets
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from typing import Any

import msgspec

from linkcheck.core.model.errors import RunError
from linkcheck.core.model.jobs import JobState
from linkcheck.core.model.seeds import Seeds
from linkcheck.core.urls import has_userinfo
from linkcheck.store import jobs, keys, parts, removal, results, schedules
from linkcheck.store.backups import backup_file, backup_pieces
from linkcheck.store.backups.backup_file import Unit, Writer
from linkcheck.store.backups.backup_pieces import Piece
from linkcheck.store.backups.backup_secrets import unsealed
from linkcheck.store.connection import FORMAT_VERSION, Store
from linkcheck.store.jobs import Job
from linkcheck.store.vault import LockedError

_TRIES = 5
_HOLD_SECONDS = 15
_JOB_SETS = (keys.JOBS, keys.ACTIVE, keys.WEBHOOKS, keys.UNRECORDED, keys.REVIEWS)  # sorted sets of uids
_SIGNS_OF_CHANGE = ("state", "touched", "writes", "is_packed")  # fields of a job's own hash
_OWNED = {*_JOB_SETS, keys.NAMES, keys.SERIES, keys.UNDELIVERED, keys.SCHEDULES, keys.SCHEDULES_DUE}
_TRANSIENT = {keys.FORMAT, keys.TRASH, keys.NODES, keys.DELIVERING, keys.PROXIES}  # besides all keys that expire
_NOT_SHARED = (keys.job(""), f"{keys.PREFIX}schedule:", keys.leases(""), keys.RESTORING)  # how such keys start


class _ChangedError(Exception):
    pass


def write(store: Store, path: str, schedule: str | None = None) -> tuple[list[Unit], list[str]]:
    """Returns what was copied, and the names of the jobs that were left out since they have not read all input."""
    if int(store.redis.get(keys.FORMAT)) != FORMAT_VERSION:
        raise RunError("the stored data has an earlier format, and can't be upgraded while Redis refuses writes")
    if schedule is not None:
        schedule = schedules.find(store, schedule).name
    with backup_file.writing(path) as file, store.on_one_server():
        # Jobs come first. If one ends meanwhile, what follows from that is then done twice rather than never.
        copier = _Copier(store, file, schedule)
        for job in jobs.newest(store):
            _until_whole(f"job {job.name}", partial(copier.copy_job, job))
        copier.copy_shared()
        for name in [schedule] if schedule else schedules.names(store):
            _until_whole(f"schedule {name}", partial(copier.copy_schedule, name))
    return file.units, copier.left_out


def share_of(schedule: str | None, pieces: Iterable[Piece]) -> Iterator[Piece]:
    """What belongs to the schedule in the keys that all share. Without a schedule, everything."""

    def belongs(key: str, name: bytes, value: bytes) -> bool:
        if key == keys.CLIENT_KEYS:
            return bool(msgspec.json.decode(value).get("schedules") == [schedule])
        return key.startswith(keys.OUTBOX) and name.startswith(f"{schedule}/".encode())

    for piece in pieces:
        if entries := [entry for entry in piece.entries if schedule is None or belongs(piece.key, *entry)]:
            yield msgspec.structs.replace(piece, entries=entries)


def _until_whole(label: str, copy: Callable[[], None]) -> None:
    for _ in range(_TRIES):
        with suppress(_ChangedError):
            return copy()
    raise RunError(f"the {label} changed each time that it was copied, so no backup was written; try again")


def _unpacked(chunk: bytes | None) -> Any:
    if chunk is None:
        raise _ChangedError
    return msgspec.msgpack.decode(zlib.decompress(chunk))


class _Copier:
    def __init__(self, store: Store, file: Writer, schedule: str | None) -> None:
        self._store, self._redis, self._file, self._schedule = store, store.redis, file, schedule
        # Read before the jobs are listed, so that a series keeps a baseline if a later job takes its place.
        self._series = dict(store.scan_hash(keys.SERIES))
        self.left_out: list[str] = []

    def copy_job(self, job: Job) -> None:
        key = keys.job(job.uid)
        spec, state = self._redis.hmget(key, "spec", "state")
        schedule = msgspec.json.decode(spec or "{}").get("schedule")
        if state is None or self._schedule not in (None, schedule):
            return
        if state.decode() == JobState.LOADING:
            self.left_out.append(job.name)
            return
        unit = Unit("job", job.name, schedule=schedule, uid=job.uid, is_unfinished=state.decode() != JobState.DONE)
        with self._held(unit) as is_still_held:
            fields = self._redis.hgetall(key)
            before = [fields.get(name.encode()) for name in _SIGNS_OF_CHANGE]
            if before[0] != state:
                raise _ChangedError
            self._add(
                unit,
                self._job_pieces(job, unit, fields),
                lambda: is_still_held() and self._redis.hmget(key, _SIGNS_OF_CHANGE) == before,
            )

    @contextmanager
    def _held(self, unit: Unit) -> Iterator[Callable[[], bool]]:
        """Yields a function that renews the hold, and returns whether it has lasted."""
        if not unit.is_unfinished:
            yield lambda: True
            return
        key = keys.lock(f"backup:{unit.uid}")
        hold = partial(self._store.run, "hold_job", job=unit.uid, seconds=_HOLD_SECONDS, token=secrets.token_hex(8))
        token = hold()
        try:
            for node in self._redis.zrange(keys.NODES, 0, -1):
                hold(node=node.decode())
            yield lambda: self._redis.getex(key, ex=_HOLD_SECONDS) == token
        finally:
            self._redis.unlink(key)

    def _job_pieces(self, job: Job, unit: Unit, fields: dict[bytes, bytes]) -> Iterator[Piece]:
        vault, packed = self._store.vault, keys.job(job.uid, "packed")
        for url in filter(has_userinfo, chain.from_iterable(results.url_batches(job))):
            if b"has_logins" in fields and vault.has_locked_login(url):
                raise LockedError(f"the {unit.label}")
            unit.has_logins = True
        if unit.has_logins:  # formats 1 and 2 did not note this
            fields[b"has_logins"] = b"1"
        unit.was_compacted = bool(fields.pop(b"is_packed", None))
        yield from self._expanded(packed, unit.prefix)
        # These come after the compacted parts, since they may have later writes.
        yield from backup_pieces.read(self._store, sorted({*removal.keys_of(self._store, job.uid)} - {packed}))
        yield Piece(keys.job(job.uid), "hash", [*fields.items()])
        yield from self._listings(job, fields.get(b"series", b"").decode())

    def _expanded(self, packed: str, prefix: str) -> Iterator[Piece]:
        """A compacted job's plain parts. Its chunks are sorted by sealed names, so another store can't use them."""
        of_lists = set()
        for name, chunk in chain.from_iterable(piece.entries for piece in backup_pieces.read(self._store, [packed])):
            part, _, number = name.decode().partition(":")
            if isinstance(entries := _unpacked(chunk), dict):
                yield Piece(prefix + part, "hash", [(field.encode(), value) for field, value in entries.items()])
            elif number != "index":
                of_lists.add((part, int(number)))
        for part, place in sorted(of_lists):
            entries = _unpacked(self._redis.hget(packed, f"{part}:{place}"))
            yield Piece(prefix + part, "list", [(entry, b"") for entry in entries], place * parts.LIST_CHUNK)

    def _listings(self, job: Job, series: str) -> Iterator[Piece]:
        """The job's entries in the keys that list jobs."""
        uid = job.uid.encode()
        yield Piece(keys.NAMES, "hash", [(job.name.encode(), uid)])
        yield from self._scores(_JOB_SETS, uid)
        if self._redis.sismember(keys.UNDELIVERED, uid):
            yield Piece(keys.UNDELIVERED, "set", [(uid, b"")])
        if self._redis.hget(keys.SERIES, series) == uid:
            self._series[series] = uid
        if self._series.get(series) == uid:
            yield Piece(keys.SERIES, "hash", [(series.encode(), uid)])

    def _scores(self, sets: Iterable[str], member: bytes) -> Iterator[Piece]:
        for key in sets:
            if (score := self._redis.zscore(key, member)) is not None:
                yield Piece(key, "zset", [(member, repr(score).encode())])

    def copy_schedule(self, name: str) -> None:
        def signs_of_change() -> tuple[bytes | None, list[str]]:
            return self._redis.hget(keys.SCHEDULES, name), schedules.runs(self._store, name)

        unit, before = Unit("schedule", name, schedule=name), signs_of_change()
        if before[0] is None:
            return
        chunks = backup_pieces.read(self._store, [keys.schedule(name, "input")])
        inputs = (Seeds([chunk for chunk, _ in unsealed(self._store.vault, unit, each).entries]) for each in chunks)
        unit.has_logins = any(has_userinfo(url) for seeds in inputs for url in seeds.urls())
        pieces = chain(
            backup_pieces.read(self._store, sorted({*self._store.scan_keys(unit.prefix)})),
            [Piece(keys.SCHEDULES, "hash", [(name.encode(), before[0])])],
            self._scores([keys.SCHEDULES_DUE], name.encode()),
        )
        self._add(unit, pieces, lambda: signs_of_change() == before)

    def copy_shared(self) -> None:
        """Every key that is neither transient nor a job's or a schedule's, so a new key needs no code here."""
        starts = (keys.OUTBOX, keys.CLIENT_KEYS) if self._schedule else keys.PREFIX
        found = (key for key in self._store.scan_keys(keys.PREFIX) if key.startswith(starts))
        wanted = (key for key in found if not (key in _OWNED or key in _TRANSIENT or key.startswith(_NOT_SHARED)))
        lasting, pipeline = set(), self._redis.pipeline(transaction=False)
        while group := list(islice(wanted, 1000)):
            for key in group:
                pipeline.ttl(key)
            lasting |= {key for key, seconds in zip(group, pipeline.execute(), strict=True) if seconds == -1}
        pieces = share_of(self._schedule, backup_pieces.read(self._store, sorted(lasting)))
        self._file.add(Unit("shared", "keys"), backup_pieces.in_batches(pieces))

    def _add(self, unit: Unit, pieces: Iterable[Piece], is_unchanged: Callable[[], bool]) -> None:
        def batches() -> Iterator[list[Piece]]:
            for batch in chain(backup_pieces.in_batches(pieces), [[]]):  # the empty one checks after the last read
                if not is_unchanged():
                    raise _ChangedError
                yield [unsealed(self._store.vault, unit, piece) for piece in batch]

        self._file.add(unit, batches())
