"""Work that waits in Redis until some process has done it, so that none is lost when a process dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from linkcheck.store.connection import Store


@dataclass(frozen=True)
class DueQueue:
    """A sorted set of names, by when each is due. Whoever has done the work drops the name, or postpones it."""

    store: Store
    key: str

    def due(self) -> list[str]:
        return [name.decode() for name in self.store.redis.zrangebyscore(self.key, "-inf", self.store.now())]

    def due_in(self, name: str) -> float | None:
        """None if it is not queued."""
        due = self.store.redis.zscore(self.key, name)
        return None if due is None else float(due) - self.store.now()

    @contextmanager
    def turn(self, name: str) -> Iterator[bool]:
        """Yields whether it is due, and no other process is working on it."""
        with self.store.lock(f"{self.key.partition(':')[2]}:{name}") as is_held:
            yield is_held and (wait := self.due_in(name)) is not None and wait <= 0

    def postpone(self, name: str, seconds: float) -> None:
        self.store.redis.zadd(self.key, {name: self.store.now() + seconds}, xx=True)

    def drop(self, name: str) -> None:
        self.store.redis.zrem(self.key, name)
