"""Creating the blocking and asyncio redis-py clients, set up to follow a failover."""

from types import ModuleType
from typing import Any, Self

import redis
import redis.asyncio
from redis.asyncio.retry import Retry as AsyncRetry
from redis.backoff import ConstantBackoff, NoBackoff
from redis.cluster import ClusterNode
from redis.exceptions import MasterDownError
from redis.retry import Retry
from redis.sentinel import SentinelManagedConnection, SentinelManagedSSLConnection

from linkcheck.store import addresses, routed_connections
from linkcheck.store.routing import TIMEOUTS, Route

# The last two come from a demoted primary. Reconnecting resolves the name again, or asks Sentinel.
OUTAGES = (redis.ConnectionError, redis.TimeoutError, redis.ReadOnlyError, MasterDownError)
_SETTINGS = {"protocol": 2, **TIMEOUTS}
_SENTINEL_SETTINGS = {"protocol": 2, "socket_connect_timeout": 1, "socket_timeout": 1}
_CONNECTIONS = {  # without TLS, and with it
    redis: (routed_connections.Blocking, routed_connections.BlockingTls),
    redis.asyncio: (routed_connections.Asynchronous, routed_connections.AsynchronousTls),
}


class _RediscoveringConnection(SentinelManagedConnection):
    """Asks Sentinel for the primary before a retry. redis-py alone would retry on the server that just failed."""

    def send_packed_command(self, command: Any, check_health: bool = True) -> None:
        if not self._sock:
            self.connect()  # type: ignore[no-untyped-call]
        super().send_packed_command(command, check_health)  # type: ignore[no-untyped-call]


class _RediscoveringTlsConnection(_RediscoveringConnection, SentinelManagedSSLConnection):
    pass


class WholeClusterClient(redis.RedisCluster):
    """For scrapy-redis's components, whose keys may be in any slot. It reads a URL as the store does."""

    @classmethod
    def from_url(cls, url: str, **settings: Any) -> Self:
        address = addresses.parse(url)
        nodes = [ClusterNode(host, port) for host, port in address.cluster_nodes]  # type: ignore[no-untyped-call]
        settings = settings | address.settings | {"ssl": address.is_tls, "protocol": 2}
        settings.pop("db", None)
        return cls(startup_nodes=nodes, **settings)


def blocking(route: Route) -> Any:
    """Returns a thread-safe client. It retries failed commands, so every command must be safe to repeat."""
    settings: dict[str, Any] = {"retry": Retry(ConstantBackoff(0.1), 2, OUTAGES)}
    if route.address.sentinels:
        settings["connection_class"] = _RediscoveringTlsConnection if route.address.is_tls else _RediscoveringConnection
        settings["socket_timeout"] = routed_connections.TIMEOUT_WITH_FAILOVER
    return redis.Redis.from_pool(_pool(redis, route, settings))


def asynchronous(route: Route) -> Any:
    """Returns a client with one connection and no retries, so that the caller sees every lost connection."""
    pool = _pool(redis.asyncio, route, {"retry": AsyncRetry(NoBackoff(), 0, OUTAGES)})
    return redis.asyncio.Redis(connection_pool=pool, single_connection_client=True)


def is_demotion(error: Exception) -> bool:
    """Recognises a READONLY error from inside a script, which Redis 6.2 wraps so that redis-py misses it."""
    return isinstance(error, redis.ResponseError) and "-READONLY " in str(error)


def _pool(library: ModuleType, route: Route, own: dict[str, Any]) -> Any:
    address = route.address
    settings = _SETTINGS | own | address.settings
    if address.sentinels:
        tls = {name: value for name, value in settings.items() if name.startswith("ssl_")} | {"ssl": address.is_tls}
        sentinel_settings = _SENTINEL_SETTINGS | address.sentinel_login | tls
        sentinel = library.Sentinel(address.sentinels, sentinel_kwargs=sentinel_settings)
        return library.SentinelConnectionPool(address.service, sentinel, ssl=address.is_tls, **settings)
    if "path" in settings:
        return library.ConnectionPool(connection_class=library.UnixDomainSocketConnection, **settings)
    return library.ConnectionPool(connection_class=_CONNECTIONS[library][address.is_tls], route=route, **settings)
