"""A real Redis Cluster: three primaries, and a replica of the one that holds linkcheck's slot."""

import socket
from contextlib import suppress

from redis.crc import key_slot

from linkcheck.store import keys
from tests.support.processes import RedisServer, free_port, until

SLOT = key_slot(keys.CLUSTER_PREFIX.encode())
_SLOTS = 16384
_BUS_OFFSET = 10_000
_SETTINGS = ("--cluster-enabled", "yes", "--masterauth", "pw", "--repl-diskless-sync-delay", "0")
_QUICK = ("--cluster-node-timeout", "1000", "--cluster-replica-validity-factor", "0")


def _free_pair_of_ports():
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", (port := free_port() - _BUS_OFFSET))):
            return port


def _start_node(folder, *settings):
    (folder := folder / str(port := _free_pair_of_ports())).mkdir()
    return RedisServer(folder, *_SETTINGS, *_QUICK, *settings, password="pw", port=port)


def tell(node, *words):
    return node.client.execute_command("CLUSTER", *words)


def _is_up(node):
    return b"cluster_state:ok" in tell(node, "INFO")


class Cluster:
    def __init__(self, folder, request, *settings):
        self.nodes = []
        for epoch in range(1, 5):
            self.nodes.append(node := _start_node(folder, *settings))
            request.addfinalizer(node.kill)
            node.id = tell(node, "MYID")
            tell(node, "SET-CONFIG-EPOCH", epoch)
        self.owner, *self.others, self.replica = self.nodes
        for place, node in enumerate(self.nodes[:3]):
            tell(node, "ADDSLOTS", *(slot for slot in range(_SLOTS) if (slot - SLOT) % _SLOTS * 3 // _SLOTS == place))
            for later in self.nodes[place + 1 :]:
                tell(node, "MEET", "127.0.0.1", later.port)
        until(lambda: self.owner.id in tell(self.replica, "NODES"))
        tell(self.replica, "REPLICATE", self.owner.id)
        until(lambda: self.replica.client.info("replication")["master_link_status"] == "up")
        until(lambda: all(_is_up(node) and b"slave" in tell(node, "NODES") for node in self.nodes))
        self.fail_over_after(60_000)  # so that a busy machine causes no failover

    def fail_over_after(self, milliseconds, nodes=None):
        for node in nodes or self.nodes:
            node.client.config_set("cluster-node-timeout", milliseconds)

    def move_slot(self, source, target, halfway):
        """As `redis-cli --cluster reshard` does. Calls `halfway` when each node has some of the keys."""

        def move(names):
            source.client.migrate("127.0.0.1", target.port, names, 0, 30_000, auth="pw")

        tell(target, "SETSLOT", SLOT, "IMPORTING", source.id)
        tell(source, "SETSLOT", SLOT, "MIGRATING", target.id)
        move(sorted(tell(source, "GETKEYSINSLOT", SLOT, 1000))[::2])
        halfway()
        while names := tell(source, "GETKEYSINSLOT", SLOT, 1000):
            move(names)
        for node in (target, source):
            tell(node, "SETSLOT", SLOT, "NODE", target.id)
