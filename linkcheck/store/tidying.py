"""What the keeper has done to the embedded server before it stops, so that the next start has little to load."""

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
    """The append-only file holds every step that led to the data. Written anew, it holds only the data."""
    _wait_for_rewrite(store)
    store.redis.bgrewriteaof()
    _wait_for_rewrite(store)
    if store.redis.info("persistence")["aof_last_bgrewrite_status"] != "ok":
        raise StoreRefusal("the data could not be written anew")


def _wait_for_rewrite(store: Store) -> None:
    while store.redis.info("persistence")["aof_rewrite_in_progress"]:
        time.sleep(0.05)
