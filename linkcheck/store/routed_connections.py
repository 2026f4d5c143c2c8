"""Connections that follow a `Route`, so that a plain client works on a cluster. On a single server they change nothing.

A cluster's refusal ends the connection and counts as an outage, and the next connection looks for the primary again.
ASK is not followed. While the slot moves, each node has only some of our keys, so a script must run on neither.
"""

import asyncio
from collections.abc import Sequence
from typing import Any

import redis
import redis.asyncio
from redis.exceptions import AskError, ClusterDownError, TryAgainError

from linkcheck.store.routing import Route

TIMEOUT_WITH_FAILOVER = 5  # a primary that is silent this long may have been replaced
_WAIT_FOR_A_MOVE = 20  # seconds, in each of a blocking command's three tries
_REFUSALS = (AskError, TryAgainError, ClusterDownError)  # MOVED is a kind of AskError
# Where a command's keys are, unless it has one, right after its name. A cluster refuses one that is missing here.
_KEYS = dict.fromkeys(("DEL", "EXISTS", "RENAME", "RENAMENX", "UNLINK", "WATCH"), slice(1, None))
_KEYS["AUTH"] = slice(0)
_WITH_KEY_COUNT = ("EVAL", "EVALSHA", "ZUNIONSTORE")


def _renamed(route: Route, command: Sequence[Any]) -> Sequence[Any]:
    if not route.is_cluster:
        return command
    name, words = command[0], list(command)
    where = slice(1, 3 + int(command[2])) if name in _WITH_KEY_COUNT else _KEYS.get(name, slice(1, 2))
    words[where] = map(route.stored_name, words[where])
    return words


def _aim(connection: Any, route: Route, patience: float) -> None:
    connection.host, connection.port = route.find_primary(patience)
    if route.is_cluster:
        connection.socket_timeout = route.address.settings.get("socket_timeout", TIMEOUT_WITH_FAILOVER)


def _as_outage(error: redis.RedisError) -> Exception:
    return redis.ConnectionError(f"the node does not serve linkcheck's hash slot now ({error.status_code} {error})")


class Blocking(redis.Connection):
    def __init__(self, route: Route, **settings: Any) -> None:
        super().__init__(**settings)  # type: ignore[no-untyped-call]
        self._route = route

    def connect_check_health(self, *how: Any, **more: Any) -> None:
        if not self._sock:
            _aim(self, self._route, _WAIT_FOR_A_MOVE)
        super().connect_check_health(*how, **more)

    def send_command(self, *command: Any, **how: Any) -> None:
        super().send_command(*_renamed(self._route, command), **how)  # type: ignore[no-untyped-call]

    def pack_commands(self, commands: Any) -> Any:
        return super().pack_commands([_renamed(self._route, each) for each in commands])  # type: ignore[no-untyped-call]

    def send_packed_command(self, command: Any, check_health: bool = True) -> None:
        # A former primary would still answer a command that has no key, such as TIME or SCAN.
        if self._sock and (self.host, self.port) != self._route.primary:
            self.disconnect()
            raise redis.ConnectionError("the cluster has another primary")
        super().send_packed_command(command, check_health)  # type: ignore[no-untyped-call]

    def read_response(self, *how: Any, **more: Any) -> Any:
        try:
            return super().read_response(*how, **more)
        except _REFUSALS as error:
            if not self._route.is_cluster:
                raise
            self.disconnect()  # type: ignore[no-untyped-call]
            raise _as_outage(error) from None


class BlockingTls(Blocking, redis.SSLConnection):
    pass


class Asynchronous(redis.asyncio.Connection):
    def __init__(self, route: Route, **settings: Any) -> None:
        super().__init__(**settings)
        self._route = route

    async def connect_check_health(self, *how: Any, **more: Any) -> None:
        if not self.is_connected:
            await asyncio.to_thread(_aim, self, self._route, 0)
        await super().connect_check_health(*how, **more)

    def pack_command(self, *command: Any) -> list[bytes]:
        return super().pack_command(*_renamed(self._route, command))

    async def read_response(self, *how: Any, **more: Any) -> Any:
        try:
            return await super().read_response(*how, **more)
        except _REFUSALS as error:
            if not self._route.is_cluster:
                raise
            await self.disconnect(nowait=True)
            raise _as_outage(error) from None


class AsynchronousTls(Asynchronous, redis.asyncio.SSLConnection):
    pass
