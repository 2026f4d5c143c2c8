"""Finding the server that holds our keys: the one in the URL, or else a cluster's primary for one hash slot.

On a cluster all our keys share a hash tag, so that a script or a transaction may use any of them. The rest of the code
knows a key only by its name in keys.py; routed_connections.py adds the tag on the way out.
"""

import time
from contextlib import suppress
from itertools import count
from typing import Any

import redis
from redis.crc import key_slot
from redis.exceptions import AskError, MovedError

from linkcheck.core.model.errors import UsageError
from linkcheck.store import addresses, keys
from linkcheck.store.addresses import Address, Place

TIMEOUTS = {"socket_connect_timeout": 3, "socket_timeout": 20}
_TIMEOUTS_IN_CLUSTER = {"socket_connect_timeout": 2, "socket_timeout": 2}  # another node can be asked instead
_PROBES = 32


class Route:
    """Learns on first use whether the address is a cluster's. Safe to share between threads."""

    def __init__(self, address: Address, foreign_key: str = keys.START_URLS) -> None:
        """It leads to the slot of `foreign_key`, which other programs write to, and which therefore gets no tag."""
        self.address, self._foreign_key = address, foreign_key
        self.primary = self._seed = address.settings.get("host", "localhost"), address.settings.get("port", 6379)
        self.nodes = address.cluster_nodes
        self.moves = 0  # how often the primary has changed
        self._is_cluster = False if address.sentinels or "path" in address.settings else bool(self.nodes) or None
        self._prefix = keys.CLUSTER_PREFIX
        if foreign_key != keys.START_URLS:
            slot = key_slot(foreign_key.encode())
            self._prefix = f"{keys.PREFIX}{{{next(tag for tag in count() if key_slot(b'%d' % tag) == slot)}}}:"

    @property
    def is_cluster(self) -> bool:
        if self._is_cluster is None:
            with self._client(self._seed, TIMEOUTS) as server:
                self._is_cluster = _is_in_a_cluster(server)
        return self._is_cluster

    def stored_name(self, key: Any) -> Any:
        if isinstance(key, bytes):
            return self.stored_name(key.decode("latin-1")).encode("latin-1")
        is_ours = isinstance(key, str) and key.startswith(keys.PREFIX) and key != self._foreign_key
        return self._prefix + key.removeprefix(keys.PREFIX) if is_ours and self.is_cluster else key

    def find_primary(self, patience: float = 0) -> Place:
        """Waits up to `patience` seconds for a slot that is being moved to another node, but not for a failover."""
        if not self.is_cluster:
            return self.primary
        if self.address.settings.get("db"):
            raise UsageError("linkcheck uses only database 0 of a Redis Cluster: take the number out of the Redis URL")
        deadline = time.monotonic() + patience
        while not (found := self._search()):
            if time.monotonic() >= deadline:
                raise redis.ConnectionError("the cluster is moving linkcheck's hash slot to another node")
            time.sleep(0.1)
        self.moves += found != self.primary
        self.primary = found
        return found

    def _search(self) -> Place | None:
        """Asks node after node until one names the primary, and has that confirm it. None while the slot moves."""
        answers: dict[Place, Place | redis.RedisError | None] = {}
        for place in (self.primary, self._seed, *self.nodes):
            if place in answers:
                continue
            named: Place | redis.RedisError | None = place
            while isinstance(named, tuple) and named not in answers:
                asked = named
                named = answers[asked] = self._ask(asked)
            if named == asked:
                return asked
            outcome = answers[named] if isinstance(named, tuple) else named
            if not isinstance(outcome, redis.RedisError):
                return None  # at the end of a move, two nodes may name each other
            if answers[place] is not outcome:
                primary = addresses.spelled(named if isinstance(named, tuple) else asked)
                raise redis.ConnectionError(f"its cluster names {primary} as the primary, which fails: {outcome}")
        for answer in answers.values():
            if isinstance(answer, redis.AuthenticationError):  # this says more than that the URL's node is down
                raise answer
        raise redis.ConnectionError(f"no node of its cluster serves linkcheck's hash slot: {answers[self._seed]}")

    def _ask(self, place: Place) -> Place | redis.RedisError | None:
        """The primary in this node's view, or why the node is of no use. None if it is moving the slot."""
        if place[0] == addresses.NO_HOST_NAME:
            return redis.ConnectionError("it has no cluster-announce-hostname")
        try:
            with self._client(place, _TIMEOUTS_IN_CLUSTER) as node:
                if not _is_in_a_cluster(node):
                    return redis.ConnectionError("the server is not in a cluster")
                # No key has the bare prefix as its name, and a node that is giving the slot away refuses missing keys.
                redirect = _redirect(node, self._prefix, place)
                announced = self._learn_nodes(node, place)
                # The URL's name may lead to another node each time, so the announced one is better.
                return redirect or announced or place
        except AskError:
            return None
        except redis.RedisError as error:
            return error

    def _learn_nodes(self, node: Any, place: Place) -> Place | None:
        """Notes whom to ask once the primary has gone. Returns the primary's announced address, if the node tells."""
        try:
            ranges = node.execute_command("CLUSTER", "SLOTS")
        except redis.ResponseError:
            # Redis 6.2 counts that command as @dangerous. Redirects still show the other primaries.
            found = {*self.nodes, place}
            for tag in range(_PROBES):
                with suppress(AskError):
                    found.add(_redirect(node, f"{keys.PREFIX}{{{tag}}}", place) or place)
            self.nodes = sorted(found)
            return None
        slot, found, primary = key_slot(self._prefix.encode()), set(), None
        for first, last, *servers in ranges:
            places = [_announced((host or b"").decode(), port, place) for host, port, *_ in servers]
            found.update(places)
            primary = places[0] if first <= slot <= last else primary
        self.nodes = sorted(found)
        return primary

    def _client(self, place: Place, timeouts: dict[str, Any]) -> Any:
        settings = timeouts | self.address.settings
        settings.update(host=place[0], port=place[1], db=0, protocol=2)
        kind = redis.SSLConnection if self.address.is_tls else redis.Connection
        return redis.Redis.from_pool(redis.ConnectionPool(connection_class=kind, **settings))


def _is_in_a_cluster(server: Any) -> bool:
    try:
        hello = server.execute_command("HELLO", 2)  # unlike INFO, it needs no permission
    except redis.ResponseError:
        return False
    return bool(dict(zip(hello[::2], hello[1::2], strict=True)).get(b"mode") == b"cluster")


def _redirect(node: Any, key: str, place: Place) -> Place | None:
    try:
        node.exists(key)
    except MovedError as moved:
        return _announced(moved.host, moved.port, place)
    return None


def _announced(host: str, port: int, asked: Place) -> Place:
    """A node that announces no host is at the host that was asked."""
    return host or asked[0], port
