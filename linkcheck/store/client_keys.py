"""Keys that open named schedules and nothing else. Only a key's digest is stored, so it can be shown just once."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import replace

import msgspec

from linkcheck.core.model.errors import JobNotFoundError, UsageError
from linkcheck.core.model.results import iso_time
from linkcheck.core.model.schedules import ClientKey
from linkcheck.core.text import excerpt, printable
from linkcheck.store import keys, schedules
from linkcheck.store.connection import Store


def _digest(secret: str) -> str:
    """A plain hash is enough, since a key is random and too long to guess."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def add(store: Store, label: str, names: Sequence[str], may_accept: bool) -> tuple[ClientKey, str]:
    """Returns the key's description, and the key itself."""
    if not names:
        raise UsageError("schedules: name at least one")
    known = [schedules.find(store, name).name for name in dict.fromkeys(names)]
    key = ClientKey(secrets.token_hex(4), printable(excerpt(label, 100)), known, may_accept, iso_time(store.now()))
    secret = f"lck_{secrets.token_urlsafe(24)}"
    store.redis.hset(keys.CLIENT_KEYS, _digest(secret), msgspec.json.encode(key))
    return key, secret


def find(store: Store, secret: str) -> ClientKey | None:
    stored = store.redis.hget(keys.CLIENT_KEYS, _digest(secret))
    return msgspec.json.decode(stored, type=ClientKey) if stored else None


def _by_digest(store: Store) -> dict[str, ClientKey]:
    return {digest: msgspec.json.decode(each, type=ClientKey) for digest, each in store.scan_hash(keys.CLIENT_KEYS)}


def every(store: Store) -> list[ClientKey]:
    return sorted(_by_digest(store).values(), key=lambda key: (key.created_at, key.id))


def revoke(store: Store, key_id: str) -> None:
    found = [digest for digest, key in _by_digest(store).items() if key.id == key_id]
    if not found:
        raise JobNotFoundError(f"there is no key with the id {key_id[:8]!r}")
    store.redis.hdel(keys.CLIENT_KEYS, *found)


def withdraw(store: Store, schedule: str) -> None:
    """Takes a schedule from all keys, so that none opens a later one of the same name."""
    while holders := [each for each, key in _by_digest(store).items() if schedule in key.schedules]:
        with store.unless_changed(keys.CLIENT_KEYS) as changes:
            for digest, key in _by_digest(store).items():
                others = [name for name in key.schedules if name != schedule]
                if digest in holders and others:
                    changes.hset(keys.CLIENT_KEYS, digest, msgspec.json.encode(replace(key, schedules=others)))
                elif digest in holders:
                    changes.hdel(keys.CLIENT_KEYS, digest)
