"""Connecting to Redis, and saying plainly what is wrong when that fails."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec
import redis
from redis.backoff import ConstantBackoff
from redis.retry import Retry

from linkcheck.core.model.errors import RunError, UsageError
from linkcheck.store import keys, scripts

FORMAT_VERSION = 1
OLDEST_REDIS = (6, 2)
# For the layers above, which don't import redis:
StoreError = redis.RedisError
StoreRefusal = redis.ResponseError
OUTAGES = (redis.ConnectionError, redis.TimeoutError, redis.ReadOnlyError)
CLIENT_SETTINGS: dict[str, Any] = {"protocol": 2, "socket_connect_timeout": 3, "socket_timeout": 20}
_LOCK_SECONDS = 30

logger = logging.getLogger(__name__)


def public_name(url: str) -> str:
    """The URL without the password, which may stand before an @ or in the query."""
    scheme, _, rest = url.partition("://")
    return f"{scheme}://{re.split('[?#]', rest.rpartition('@')[2])[0]}" if rest else "the given URL"


class Store:
    """A connection, safe to share between threads."""

    def __init__(self, url: str) -> None:
        self.url = url
        try:
            # Everything sent through this client is safe to repeat.
            self.redis: Any = redis.Redis.from_url(url, retry=Retry(ConstantBackoff(0.1), 2), **CLIENT_SETTINGS)
        except (ValueError, TypeError):
            raise UsageError(
                "the Redis URL must look like redis://[:password@]host:6379/0, rediss:// or unix://"
            ) from None
        self._scripts: dict[str, Any] = {}
        # An embedded server is started again after a crash, and let go on closing.
        self.revive: Callable[[], object] = lambda: None
        self.release: Callable[[], object] = lambda: None

    def check(self) -> None:
        """Refuses a server that is too old and data that is too new, and warns of settings that lose data."""
        with self.explained():
            try:
                info = self.redis.info("server") | self.redis.info("memory")
            except TypeError:
                raise UsageError("the Redis URL has a query parameter that the client does not know") from None
            if tuple(map(int, str(info["redis_version"]).split(".")[:2])) < OLDEST_REDIS:
                raise RunError(f"Redis {info['redis_version']} is too old: linkcheck needs 6.2 or later")
            stored = self.redis.get(keys.FORMAT)
            if stored is None:
                self.redis.set(keys.FORMAT, FORMAT_VERSION, nx=True)
            elif not stored.isdigit() or int(stored) > FORMAT_VERSION:
                raise RunError(
                    f"the data in this Redis has format {stored.decode(errors='replace')}, and this release knows "
                    f"only up to {FORMAT_VERSION}: upgrade linkcheck"
                )
        if info.get("maxmemory") and info.get("maxmemory_policy", "noeviction") != "noeviction":
            logger.warning(
                "Redis's eviction policy %s loses data when memory is full; set maxmemory-policy to noeviction",
                info["maxmemory_policy"],
            )

    def run(self, script: str, **request: object) -> Any:
        if script not in self._scripts:
            self._scripts[script] = self.redis.register_script(scripts.source(script))
        return self._scripts[script](args=[msgspec.msgpack.encode(request)])

    def ping(self) -> None:
        self.redis.ping()

    def now(self) -> float:
        seconds, microseconds = self.redis.time()
        return float(seconds + microseconds / 1e6)

    def scan_hash(self, key: str) -> Iterator[tuple[str, bytes]]:
        return ((field.decode(), value) for field, value in self.redis.hscan_iter(key, count=1000))

    def list_batches(self, key: str, size: int, start: int = 0) -> Iterator[list[bytes]]:
        while batch := self.redis.lrange(key, start, start + size - 1):
            start += len(batch)
            yield batch

    @contextmanager
    def lock(self, name: str, wait: float = 0.0) -> Iterator[bool]:
        """Says whether the lock was got. A killed holder's lapses, so the work under it must be safe to repeat."""
        lock = self.redis.lock(keys.lock(name), timeout=_LOCK_SECONDS)
        is_held = lock.acquire(blocking=wait > 0, blocking_timeout=wait)
        try:
            yield is_held
        finally:
            with suppress(redis.RedisError):
                if is_held:
                    lock.release()

    @contextmanager
    def explained(self, passing: tuple[type[Exception], ...] = ()) -> Iterator[None]:
        """Turns the client's errors into ours."""
        name = public_name(self.url)
        try:
            yield
        except passing:
            raise
        except redis.AuthenticationError:
            raise RunError(f"Redis at {name} refuses the password, or needs one") from None
        except OUTAGES as error:
            cause = re.sub(r"^Error -?\d* ?(while )?connecting to \S+\. ", "", str(error)).rstrip(".")
            raise RunError(f"can't reach Redis at {name}: {cause}") from None
        except redis.RedisError as error:
            if isinstance(error, redis.OutOfMemoryError) or "OOM " in str(error):
                raise RunError(f"Redis at {name} is full: delete old jobs, or raise its maxmemory") from None
            raise RunError(f"Redis at {name} reports: {error}") from None

    def close(self) -> None:
        self.redis.close()
        self.release()
