"""Storing links' histories. A link is filed under a digest, which is short and holds no secret."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

import msgspec

from linkcheck.core import urls
from linkcheck.core.model.history import DAY, KEPT_FOR, NO_MEMORY, Memory
from linkcheck.core.options.host_rules import HostRule, login_for
from linkcheck.store import keys
from linkcheck.store.connection import Store

T = TypeVar("T")
_BETWEEN_SWEEPS = 7 * DAY
_BATCH = 1000

_decoder = msgspec.msgpack.Decoder(Memory)


def decode(stored: bytes | None) -> Memory:
    return _decoder.decode(stored) if stored else NO_MEMORY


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

    def read(self, listed: Sequence[str]) -> list[Memory]:
        return self._read([*map(self.field, listed)])

    def _read(self, fields: Sequence[bytes]) -> list[Memory]:
        return [*map(decode, self._store.redis.hmget(self.key, fields))] if fields else []

    def update(self, changes: Any, *merges: tuple[Mapping[str, Any], Callable[[Memory, Any], Memory]]) -> None:
        """Each of `merges` is what is new of some URLs, and how that goes into a memory. `changes` is a pipeline."""
        fields = {url: field for url in {url for news, _ in merges for url in news} if (field := self.field(url))}
        memories = dict(zip(fields.values(), self._read(list(fields.values())), strict=True))
        for news, merged in merges:
            for field, each in {fields[url]: each for url, each in news.items() if url in fields}.items():
                memories[field] = merged(memories[field], each)
        if memories:
            changes.hset(self.key, mapping={field: msgspec.msgpack.encode(each) for field, each in memories.items()})

    def merge(self, news: Mapping[str, T], merged: Callable[[Memory, T], Memory]) -> None:
        """`update` in a transaction of its own, which is repeated if another process writes first."""

        def attempt(changes: Any) -> None:
            changes.multi()
            self.update(changes, (news, merged))

        self._store.redis.transaction(attempt, self.key)


def forget_unchecked(store: Store) -> None:
    """Removes the links that have not been checked for `KEPT_FOR`. It reads them all, so it does so once a week."""
    if not store.redis.set(keys.HISTORY_SWEPT, 1, nx=True, ex=_BETWEEN_SWEEPS):
        return
    oldest = store.now() - KEPT_FOR
    of_schedules = (keys.schedule(name.decode(), "history") for name in store.redis.hkeys(keys.SCHEDULES))
    for key in (keys.HISTORY, *of_schedules):
        entries = store.redis.hscan_iter(key, count=_BATCH)
        old = (field for field, stored in entries if decode(stored).last_checked < oldest)
        while batch := list(islice(old, _BATCH)):
            store.redis.hdel(key, *batch)
