"""Storing links' histories. A link is filed under a digest, which is short and holds no secret."""

import hashlib
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import Any

import msgspec

from linkcheck.core import urls
from linkcheck.core.model.history import DAY, KEPT_FOR, StoredSpell
from linkcheck.core.options.host_rules import HostRule, login_for
from linkcheck.store import keys
from linkcheck.store.connection import Store

_BETWEEN_SWEEPS = 7 * DAY
_BATCH = 1000


class _Record(msgspec.Struct, array_like=True, gc=False):
    """Written as an array, so its field order is the storage format: only append."""

    spells: list[StoredSpell]


_decoder = msgspec.msgpack.Decoder(_Record)


def digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=10).digest()


class History:
    """A schedule's own history, or else the one that all jobs share.

    In the shared one, a check with a login is filed under the URL and that login, so only the same login shows it.
    """

    def __init__(self, store: Store, schedule: str | None, hosts: Mapping[str, HostRule]) -> None:
        self._store, self._is_shared = store, schedule is None
        self._hosts = hosts if any(rule.has_secrets for rule in hosts.values()) else {}
        self.key = keys.HISTORY if schedule is None else keys.schedule(schedule, "history")

    def field(self, given: str) -> bytes:
        """The name that a URL is filed under. Empty for a file or an invalid URL, which have no history."""
        try:
            url = urls.normalise(given)
        except urls.InvalidUrlError:
            return b""
        if not urls.is_web(url):
            return b""
        if not self._is_shared:
            return digest(urls.without_userinfo(url))
        # The vault's key goes into the digest, or a data folder would allow guessing the password.
        vault = self._store.vault
        if self._hosts and (login := login_for(self._hosts, urls.Location(url))).has_secrets:
            secret = msgspec.json.encode([login.headers, login.cookies, login.basic_auth], order="sorted")
            return digest(f"{vault.seal(url)} {vault.hide(secret).decode()}")
        return digest(vault.seal(url))

    def read(self, listed: Sequence[str]) -> list[list[StoredSpell]]:
        return self.read_fields([*map(self.field, listed)])

    def read_fields(self, fields: Sequence[bytes]) -> list[list[StoredSpell]]:
        found = self._store.redis.hmget(self.key, fields) if fields else ()
        return [_decoder.decode(stored).spells if stored else [] for stored in found]

    def write(self, changes: Any, records: Mapping[bytes, list[StoredSpell]]) -> None:
        """`changes` is a pipeline."""
        if records:
            packed = {field: msgspec.msgpack.encode(_Record(spells)) for field, spells in records.items()}
            changes.hset(self.key, mapping=packed)


def forget_unchecked(store: Store) -> None:
    """Removes the links that have not been checked for `KEPT_FOR`. It reads them all, so it does so once a week."""
    if not store.redis.set(keys.HISTORY_SWEPT, 1, nx=True, ex=_BETWEEN_SWEEPS):
        return
    oldest = store.now() - KEPT_FOR
    of_schedules = (keys.schedule(name.decode(), "history") for name in store.redis.hkeys(keys.SCHEDULES))
    for key in (keys.HISTORY, *of_schedules):
        entries = store.redis.hscan_iter(key, count=_BATCH)
        old = (field for field, stored in entries if _decoder.decode(stored).spells[-1].last < oldest)
        while batch := list(islice(old, _BATCH)):
            store.redis.hdel(key, *batch)
