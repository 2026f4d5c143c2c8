"""Shrinking the embedded server's data, so that its next start is fast. `keeper` runs this before stopping it."""

import time
from contextlib import closing

from linkcheck.store import compaction
from linkcheck.store.connection import Store, StoreRefusal


def tidy(url: str) -> None:
    with closing(Store(url)) as store:
        store.check()
        compaction.compact_in_turn(store)
        rewrite_files(store)


def rewrite_files(store: Store) -> None:
    """Rewrites the append-only file, so that it holds only the current data and not its whole history."""
    _wait_for_rewrite(store)
    store.redis.bgrewriteaof()
    _wait_for_rewrite(store)
    if store.redis.info("persistence")["aof_last_bgrewrite_status"] != "ok":
        raise StoreRefusal("the data could not be written anew")


def _wait_for_rewrite(store: Store) -> None:
    while store.redis.info("persistence")["aof_rewrite_in_progress"]:
        time.sleep(0.05)
