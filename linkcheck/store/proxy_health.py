"""Proxy health and traffic, shared by the fleet."""

from collections.abc import Mapping

import msgspec

from linkcheck.core.hosts.proxy_health import Health
from linkcheck.store import keys
from linkcheck.store.connection import Store
from linkcheck.store.messages import to_json


def read(store: Store) -> dict[str, Health]:
    return {label: msgspec.json.decode(health, type=Health) for label, health in store.scan_hash(keys.PROXIES)}


def write(store: Store, changed: Mapping[str, Health]) -> None:
    if changed:
        store.redis.hset(keys.PROXIES, mapping={label: to_json(health) for label, health in changed.items()})


def traffic(store: Store, uid: str) -> int:
    """The job's bytes through all proxies."""
    return sum(map(int, store.redis.hvals(keys.job(uid, "proxy_bytes"))))
