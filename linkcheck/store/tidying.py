"""What the keeper has done to the embedded server before it stops, so that the next start has little to load."""

import time
from contextlib import closing
from pathlib import Path

from linkcheck.store import compaction
from linkcheck.store.connection import Store


def tidy(url: str) -> None:
    """Runs in the data folder."""
    with closing(Store(url)) as store:
        store.folder = Path.cwd()
        store.check()
        compaction.compact_if_allowed(store)
        # The append-only file holds every step that led to the data. Written anew, it holds only the data.
        _wait_for_rewrite(store)
        store.redis.bgrewriteaof()
        _wait_for_rewrite(store)


def _wait_for_rewrite(store: Store) -> None:
    while store.redis.info("persistence")["aof_rewrite_in_progress"]:
        time.sleep(0.05)
