"""redis-py's clients, blocking and asynchronous, set up to follow a failover."""

from __future__ import annotations

from types import ModuleType
from typing import Any

import redis
import redis.asyncio
from redis.asyncio.retry import Retry as AsyncRetry
from redis.backoff import ConstantBackoff, NoBackoff
from redis.exceptions import MasterDownError
from redis.retry import Retry
from redis.sentinel import SentinelManagedConnection, SentinelManagedSSLConnection

from linkcheck.store.addresses import Address

# The last two come from a primary that has been demoted. Connecting anew looks its name up again, or asks Sentinel.
OUTAGES = (redis.ConnectionError, redis.TimeoutError, redis.ReadOnlyError, MasterDownError)
_SETTINGS = {"protocol": 2, "socket_connect_timeout": 3, "socket_timeout": 20}
_SENTINEL_SETTINGS = {"protocol": 2, "socket_connect_timeout": 1, "socket_timeout": 1}
_TIMEOUT_WITH_SENTINEL = 5  # a primary that is silent for so long may have been replaced


class _AsksAgain(SentinelManagedConnection):
    """redis-py would repeat a failed command at the same server, and not at the one that Sentinel names by then."""

    def send_packed_command(self, command: Any, check_health: bool = True) -> None:
        if not self._sock:
            self.connect()  # type: ignore[no-untyped-call]
        super().send_packed_command(command, check_health)  # type: ignore[no-untyped-call]


class _AsksAgainOverTls(_AsksAgain, SentinelManagedSSLConnection):
    pass


def blocking(address: Address) -> Any:
    """Safe to share between threads. It repeats a command that fails, so all that is sent must be safe to repeat."""
    settings: dict[str, Any] = {"retry": Retry(ConstantBackoff(0.1), 2, OUTAGES)}
    if address.sentinels:
        settings["connection_class"] = _AsksAgainOverTls if address.is_tls else _AsksAgain
        settings["socket_timeout"] = _TIMEOUT_WITH_SENTINEL
    return redis.Redis.from_pool(_pool(redis, address, settings))


def asynchronous(address: Address) -> Any:
    """It has one connection and repeats nothing, so every loss of that connection reaches the caller as an error."""
    pool = _pool(redis.asyncio, address, {"retry": AsyncRetry(NoBackoff(), 0, OUTAGES)})
    return redis.asyncio.Redis(connection_pool=pool, single_connection_client=True)


def is_demotion(error: Exception) -> bool:
    """Redis 6.2 wraps the refusal that a script meets, so the client does not recognise it."""
    return isinstance(error, redis.ResponseError) and "-READONLY " in str(error)


def _pool(library: ModuleType, address: Address, own: dict[str, Any]) -> Any:
    settings = _SETTINGS | own | address.settings
    if address.sentinels:
        tls = {name: value for name, value in settings.items() if name.startswith("ssl_")} | {"ssl": address.is_tls}
        sentinel = library.Sentinel(
            address.sentinels, sentinel_kwargs=_SENTINEL_SETTINGS | address.sentinel_login | tls
        )
        return library.SentinelConnectionPool(address.service, sentinel, ssl=address.is_tls, **settings)
    if "path" in settings:
        return library.ConnectionPool(connection_class=library.UnixDomainSocketConnection, **settings)
    kind = library.SSLConnection if address.is_tls else library.Connection
    return library.ConnectionPool(connection_class=kind, **settings)
