"""Converting a job's or a schedule's pieces between the embedded server's sealed form and a backup's plain one."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec

from linkcheck.store import attachments, keys
from linkcheck.store.backups.backup_file import Unit
from linkcheck.store.backups.backup_pieces import Piece
from linkcheck.store.vault import LOCKED_COOKIES, LockedError, Vault, may_hold_secrets

_KEPT_INPUT = re.compile(f"(?:{attachments.LISTED}|{attachments.WORKBOOK}):".encode())


def unsealed(vault: Vault, unit: Unit, piece: Piece) -> Piece:
    """Raises `LockedError` for options, input or a task's cookies that need another key."""

    def revealed(stored: dict[str, Any]) -> dict[str, Any]:
        options, locked = vault.reveal_options(stored)
        if locked:
            raise LockedError(f"the {unit.label}")
        return options

    if not vault.is_on:
        return piece
    piece = _with_texts(unit, piece, vault.unseal, vault.unseal)
    if any(LOCKED_COOKIES in text for entry in piece.entries for text in entry):
        raise LockedError(f"the {unit.label}")
    return _with_wholes(unit, piece, revealed, partial(vault.reveal, owner=f"the {unit.label}"))


def sealed(vault: Vault, unit: Unit, piece: Piece) -> Piece:
    if not vault.is_on:
        return piece
    piece = _with_wholes(unit, piece, vault.hide_options, vault.hide if unit.has_logins else bytes)
    return _with_texts(unit, piece, vault.seal, partial(vault.seal_entry, piece.key))


def _with_texts(unit: Unit, piece: Piece, change_key: Callable[[str], str], change: Callable[[str], str]) -> Piece:
    """Changes the texts in which a secret may stand among other words."""

    def changed(stored: bytes) -> bytes:
        try:
            return change(stored.decode()).encode() if may_hold_secrets(stored) else stored
        except UnicodeDecodeError:
            return stored

    is_of_a_job = unit.kind == "job" and piece.key.startswith(keys.job(unit.uid))
    if piece.key == keys.job(unit.uid, "tables") or not (is_of_a_job or piece.key == keys.SCHEDULES):
        return piece
    entries = [(changed(name), changed(value)) for name, value in piece.entries]
    return Piece(change_key(piece.key), piece.kind, entries, piece.start)  # a queue may be named after a URL


def _with_wholes(
    unit: Unit,
    piece: Piece,
    change_options: Callable[[dict[str, Any]], dict[str, Any]],
    change_input: Callable[[bytes], bytes],
) -> Piece:
    """Changes what is encrypted as a whole: secret options, and compressed input."""

    def with_options(stored: bytes, field: str) -> bytes:
        fields = msgspec.json.decode(stored)
        return msgspec.json.encode(fields | {field: change_options(fields.get(field, {}))})

    def changed(name: bytes, value: bytes) -> tuple[bytes, bytes]:
        if piece.key == keys.SCHEDULES:
            return name, with_options(value, "options")
        if piece.key == own_hash and name == b"spec":
            return name, with_options(value, "stored_options")
        if piece.key == extras and _KEPT_INPUT.match(name):
            return name, change_input(value)
        return change_input(name) if piece.key in input_lists else name, value

    own_hash, extras = keys.job(unit.uid), keys.job(unit.uid, "extras")
    input_lists = keys.job(unit.uid, "tables"), keys.schedule(unit.name, "input")
    return Piece(piece.key, piece.kind, [changed(*entry) for entry in piece.entries], piece.start)
