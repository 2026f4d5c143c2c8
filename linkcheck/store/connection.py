"""The connection to Redis, and clear error messages for when it fails."""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import redis
from redis.sentinel import MasterNotFoundError

from linkcheck.core.model.errors import RunError, UsageError
from linkcheck.store import addresses, clients, keys, scripts
from linkcheck.store.routing import Route
from linkcheck.store.vault import Vault

FORMAT_VERSION = 3
OLDEST_REDIS = (6, 2)
# Re-exported for the other packages, which may not import redis:
StoreError = redis.RedisError
StoreRefusal = redis.ResponseError
OUTAGES = clients.OUTAGES
WholeClusterClient = clients.WholeClusterClient
public_name = addresses.public_name
_LOCK_SECONDS = 12


class Store:
    """A connection, safe to share between threads."""

    def __init__(self, url: str, folder: Path | None = None, foreign_key: str = keys.START_URLS) -> None:
        self._url, self.folder = url, folder  # only an embedded server has a folder
        self.vault = Vault(is_on=folder is not None)
        self.route = Route(addresses.parse(url), foreign_key)
        self.redis: Any = clients.blocking(self.route)
        self._others: dict[str, Store] = {}
        self.evicts_by = ""  # the eviction policy, if it is one that could lose jobs
        self._scripts: dict[str, Any] = {}
        # Set for an embedded server: `revive` restarts it after a crash, and `release` allows it to stop.
        self.revive: Callable[[], object] = lambda: None
        self.release: Callable[[], object] = lambda: None

    @property
    def url(self) -> str:
        """It lists a cluster's known nodes, so that a new worker can start when the node first given has died."""
        return addresses.with_cluster_nodes(self._url, self.route.nodes)

    def beside(self, foreign_key: str) -> "Store":
        """A store that can use a key which another program has named. On a cluster it is in that key's slot."""
        if self.route.is_cluster and foreign_key not in (keys.START_URLS, *self._others):
            self._others[foreign_key] = Store(self.url, foreign_key=foreign_key)
        return self._others.get(foreign_key, self)

    def check(self) -> int:
        """Returns the stored data's format version. Raises if the server is too old or the data is too new."""
        with self.explained():
            try:
                info = self._describe()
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
        policy = str(info.get("maxmemory_policy", ""))
        # The other policies evict only keys that expire, and a job has none.
        self.evicts_by = policy if info.get("maxmemory") and policy.startswith("allkeys") else ""
        return int(stored or FORMAT_VERSION)

    def _describe(self) -> dict[str, Any]:
        try:
            return dict(self.redis.info("server") | self.redis.info("memory"))
        except StoreRefusal:
            # Hosted services often deny INFO, which is in the @dangerous ACL category. HELLO also has the version.
            hello = self.redis.execute_command("HELLO", 2)
            return {"redis_version": hello[hello.index(b"version") + 1].decode()}

    def run(self, script: str, **request: object) -> Any:
        if script not in self._scripts:
            self._scripts[script] = self.redis.register_script(scripts.source(script))
        argument = self.vault.encode(request)
        try:
            return self._scripts[script]([keys.PREFIX], [argument])
        except StoreRefusal as error:
            if not clients.is_demotion(error):
                raise
        self.redis.connection_pool.disconnect(inuse_connections=False)
        return self._scripts[script]([keys.PREFIX], [argument])

    def ping(self) -> None:
        self.redis.ping()

    def now(self) -> float:
        # TIME has no key, so alone it would be answered by a cluster's node that has lost our slot.
        _, (seconds, microseconds) = self.redis.pipeline(transaction=False).exists(keys.PREFIX).time().execute()
        return float(seconds + microseconds / 1e6)

    def scan_hash(self, key: str) -> Iterator[tuple[str, bytes]]:
        with self.on_one_server():
            yield from ((field.decode(), value) for field, value in self.redis.hscan_iter(key, count=1000))

    def scan_keys(self, start: str) -> Iterator[str]:
        stored = self.route.stored_name(start)
        with self.on_one_server():
            for key in self.redis.scan_iter(f"{stored}*", count=1000):
                yield start + key.decode().removeprefix(stored)
        if self.route.is_cluster and keys.START_URLS.startswith(start) and self.redis.exists(keys.START_URLS):
            yield keys.START_URLS

    @contextmanager
    def on_one_server(self) -> Iterator[None]:
        """Raises if a cluster has moved our keys during the block. A scan misses entries then, and does not say so."""

        def count_moves() -> int:
            if self.route.is_cluster:
                self.redis.exists(keys.PREFIX)  # waits for a move to end, and follows it
            return self.route.moves

        before = count_moves()
        yield
        if count_moves() != before:
            raise redis.ConnectionError("the cluster moved the data to another node while it was read; try again")

    def list_batches(self, key: str, size: int, start: int = 0) -> Iterator[list[bytes]]:
        while batch := self.redis.lrange(key, start, start + size - 1):
            start += len(batch)
            yield batch

    @contextmanager
    def lock(self, name: str, wait: float = 0.0) -> Iterator[bool]:
        """Yields whether the lock was acquired. It expires if its holder dies, so the work must be safe to repeat."""
        lock = self.redis.lock(keys.lock(name), timeout=_LOCK_SECONDS, sleep=0.02, thread_local=False)
        if not lock.acquire(blocking=wait > 0, blocking_timeout=wait):
            yield False
            return
        released = threading.Event()

        def renew() -> None:
            while not released.wait(_LOCK_SECONDS / 4):
                with suppress(redis.RedisError):
                    lock.reacquire()

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield True
        finally:
            released.set()
            with suppress(redis.RedisError):
                lock.release()

    @contextmanager
    def unless_changed(self, *watched: str) -> Iterator[Any]:
        """Yields a pipeline whose commands run at the block's end: all, or none if a watched key has changed."""
        with self.redis.pipeline() as changes, suppress(redis.WatchError):
            changes.watch(*watched)
            changes.multi()
            yield changes
            changes.execute()

    @contextmanager
    def explained(self, passing: tuple[type[Exception], ...] = ()) -> Iterator[None]:
        """Turns redis-py's errors into a `RunError` with a clear message. Those in `passing` are raised unchanged."""
        name = public_name(self.url)
        try:
            yield
        except passing:
            raise
        except redis.AuthenticationError:
            raise RunError(f"Redis at {name} refuses the password, or needs one") from None
        except redis.ReadOnlyError:
            raise RunError(f"Redis at {name} is a read-only replica; give the address of its primary") from None
        except MasterNotFoundError as error:
            raise RunError(f"can't reach Redis at {name}: {_why_no_primary(str(error))}") from None
        except OUTAGES as error:
            cause = re.sub(r"Error -?\d* ?(while )?connecting to \S+\. ", "", str(error)).rstrip(".")
            raise RunError(f"can't reach Redis at {name}: {cause}") from None
        except redis.RedisError as error:
            if isinstance(error, redis.OutOfMemoryError) or "OOM " in str(error):
                raise RunError(f"Redis at {name} is full: delete old jobs, or raise its maxmemory") from None
            if cause := disk_trouble(error):
                server = "the embedded server" if self.folder else f"Redis at {name}"
                raise RunError(f"{server} can't write to {self.folder or 'its disk'}: {cause}") from None
            raise RunError(f"Redis at {name} reports: {error}") from None

    def close(self) -> None:
        for other in self._others.values():
            other.close()
        self.redis.close()
        self.release()


def disk_trouble(error: Exception) -> str:
    """Returns the cause if Redis is refusing writes because it can't write to disk, or else an empty string."""
    found = re.search(r"MISCONF (?:Errors writing to the AOF file: )?([^.]+?)(?:\.| script:|$)", str(error))
    return found[1] if found else ""


def _why_no_primary(report: str) -> str:
    if "Authentication" in report:
        return "the Sentinels refuse the password, or need one; give it as ?sentinel_password="
    if "Error" in report:
        return "no Sentinel that answers knows a working primary of that name"
    return "the Sentinels know no working primary of that name"
