"""Adding a backup's jobs and schedules to the store.

A unit's own keys are written first, while nothing refers to them. One transaction then makes it visible, so workers
never meet half a job. The hash `keys.RESTORING` lets a restore that was killed be run again:

    owner     a token of the latest restore. An earlier one that is still running stops
    staged    the unit whose keys are being written
    ID LABEL  for each unit that has been restored from the backup with that id, its uid in this store
"""

import secrets
from collections.abc import Callable, Iterable
from itertools import chain, islice
from typing import Any

import msgspec

from linkcheck.core.model.errors import JobExistsError, JobNotFoundError, RunError
from linkcheck.store import compaction, keys, removal
from linkcheck.store.backups import backup, backup_pieces
from linkcheck.store.backups.backup_file import Reader, Unit
from linkcheck.store.backups.backup_pieces import Piece
from linkcheck.store.backups.backup_secrets import sealed
from linkcheck.store.connection import Store
from linkcheck.store.jobs import Job

_CLASHES_SHOWN = 5


def restore(store: Store, file: Reader, schedule: str | None = None, replace: bool = False) -> list[Unit]:
    """Returns the jobs and schedules that were restored."""
    file.verify()
    units = [unit for unit in file.units if unit.kind != "shared" and schedule in (None, unit.schedule)]
    if schedule is not None and not any(unit.kind == "schedule" for unit in units):
        raise JobNotFoundError(f"{file.path} has no schedule named {schedule!r}")
    if store.evicts_by:
        raise RunError(f"Redis's eviction policy {store.evicts_by} could lose jobs; set maxmemory-policy to noeviction")
    store.vault.hide(b"key")  # if the embedded server has no key, fail before anything changes
    _Restorer(store, file, schedule).run(units, replace)
    return units


class _Restorer:
    def __init__(self, store: Store, file: Reader, schedule: str | None) -> None:
        self._store, self._redis, self._file, self._schedule = store, store.redis, file, schedule
        self._token = secrets.token_hex(8).encode()
        self._uids: dict[bytes, bytes] = {}  # a job's uid in the file -> its uid here

    def run(self, units: list[Unit], replace: bool) -> None:
        present = {unit.label: uid for unit in units if (uid := self._present(unit)) is not None}
        clashes = [
            label for label, uid in present.items() if self._redis.hget(keys.RESTORING, self._mark(label)) != uid
        ]
        if clashes and not replace:
            raise _clash(clashes)
        self._take_over()
        # All go before any is added, since deleting a job hands its series to an earlier one.
        for unit in units:
            if replace and (uid := present.pop(unit.label, None)) is not None:
                self._remove(unit, uid.decode())
        self._uids = {unit.uid.encode(): present[unit.label] for unit in units if unit.uid and unit.label in present}
        # The file has the jobs first, from new to old. Workers may act on a unit at once, so it follows what it needs.
        for unit in reversed(self._file.units):
            if unit.kind == "shared":
                self._merge(unit)
            elif unit.label not in present and self._schedule in (None, unit.schedule):
                self._add(unit)
        # Schedules become due last, so that none fires without its baseline.
        for unit in units:
            if unit.kind == "schedule":
                self._write([piece for piece in self._pieces(unit) if piece.key == keys.SCHEDULES_DUE], False)
        marks = [self._mark(unit.label) for unit in units]
        self._commit(lambda changes: changes.hdel(keys.RESTORING, "owner", *marks).unlink(keys.SWEPT))

    def _mark(self, label: str) -> str:
        return f"{self._file.id} {label}"

    def _present(self, unit: Unit) -> bytes | None:
        """The uid of the stored job of that name, or an empty one for a schedule. None if the name is free."""
        if unit.kind == "schedule":
            return b"" if self._redis.hexists(keys.SCHEDULES, unit.name) else None
        uid: bytes | None = self._redis.hget(keys.NAMES, unit.name)
        return uid

    def _take_over(self) -> None:
        """Clears away what a killed restore or a killed deletion has left."""
        self._redis.hset(keys.RESTORING, "owner", self._token)
        removal.empty_trash(self._store)
        if staged := self._redis.hget(keys.RESTORING, "staged"):
            unit = msgspec.json.decode(staged, type=Unit)
            if self._present(unit) != unit.uid.encode():
                self._clear(unit.prefix)
            self._redis.hdel(keys.RESTORING, "staged")

    def _clear(self, prefix: str) -> None:
        found = self._store.scan_keys(prefix)
        while batch := list(islice(found, 500)):
            self._redis.unlink(*batch)

    def _remove(self, unit: Unit, uid: str) -> None:
        if unit.kind == "job":
            removal.delete(self._store, uid)
        else:  # `_add` clears its other keys
            changes = self._redis.pipeline().hdel(keys.SCHEDULES, unit.name).zrem(keys.SCHEDULES_DUE, unit.name)
            changes.hdel(keys.SERIES, f"schedule:{unit.name}").execute()

    def _pieces(self, unit: Unit) -> Iterable[Piece]:
        return chain.from_iterable(self._file.batches(unit))

    def _add(self, unit: Unit) -> None:
        # Workers remember which links they have given to a job, so one that is set back must look new to them.
        here = msgspec.structs.replace(unit, uid=secrets.token_hex(5)) if unit.is_unfinished else unit
        if unit.kind == "job":
            self._uids[unit.uid.encode()] = here.uid.encode()
        elif self._present(unit) is None:
            self._clear(unit.prefix)
        self._commit(lambda changes: changes.hset(keys.RESTORING, "staged", msgspec.json.encode(here)), unit)
        listings = []
        for batch in self._file.batches(unit):
            pieces = [sealed(self._store.vault, here, self._moved(piece, unit, here)) for piece in batch]
            self._write([piece for piece in pieces if piece.key.startswith(here.prefix)], True, unit)
            listings += [piece for piece in pieces if not piece.key.startswith((here.prefix, keys.SCHEDULES_DUE))]

        def publish(changes: Any) -> None:
            backup_pieces.write(changes, listings, overwrites=False)
            changes.hdel(keys.RESTORING, "staged").hset(keys.RESTORING, self._mark(unit.label), here.uid)

        self._commit(publish, unit)
        if unit.was_compacted:
            compaction.compact(Job(self._store, here.uid, unit.name))

    def _moved(self, piece: Piece, unit: Unit, here: Unit) -> Piece:
        """A job's piece with the uids that this store uses."""
        if unit.kind != "job":
            return piece
        entries = piece.entries
        if not piece.key.startswith(unit.prefix):
            entries = [(self._uids.get(name, name), self._uids.get(value, value)) for name, value in entries]
        if piece.key == keys.job(unit.uid):
            # Retention starts anew, or the jobs of an old backup would be deleted at once.
            now = self._store.now()
            entries = [(name, b"%f" % max(now, float(old)) if name == b"touched" else old) for name, old in entries]
        return Piece(piece.key.replace(keys.job(unit.uid), keys.job(here.uid), 1), piece.kind, entries, piece.start)

    def _merge(self, unit: Unit) -> None:
        """Adds to the keys that all share. Lists can't be merged, so each is built aside, and used if there is none."""
        drafts: dict[str, str] = {}
        for batch in self._file.batches(unit):
            pieces = list(backup.share_of(self._schedule, batch))
            for piece in pieces:
                if piece.kind == "list":
                    piece.key = drafts.setdefault(piece.key, f"{keys.RESTORING}:{piece.key}")
            self._write(pieces, False)
        for key, draft in drafts.items():
            self._redis.pipeline().renamenx(draft, key).unlink(draft).execute()

    def _write(self, pieces: list[Piece], overwrites: bool, unit: Unit | None = None) -> None:
        if pieces:
            self._commit(lambda changes: backup_pieces.write(changes, pieces, overwrites), unit)

    def _commit(self, change: Callable[[Any], object], unit: Unit | None = None) -> None:
        """One transaction, unless another restore has started, or the unit's name has been taken meanwhile."""

        def attempt(changes: Any) -> None:
            if changes.hget(keys.RESTORING, "owner") != self._token:
                raise RunError("another restore has started; run this one again when it has ended")
            if unit and self._present(unit) is not None:
                raise _clash([unit.label])
            changes.multi()
            change(changes)

        self._redis.transaction(attempt, keys.RESTORING, keys.NAMES, keys.SCHEDULES)


def _clash(labels: list[str]) -> JobExistsError:
    more = f" and {len(labels) - _CLASHES_SHOWN:,} more" if len(labels) > _CLASHES_SHOWN else ""
    shown = ", ".join(labels[::-1][:_CLASHES_SHOWN])
    return JobExistsError(f"already stored: {shown}{more}. To overwrite what has the same name, add --replace")
