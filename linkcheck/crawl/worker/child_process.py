"""The program of a local worker. It reads its orders from its parent, and ends with it."""

import gc
import json
import logging
import os
import sys
from pathlib import Path


def main() -> int:
    gc.disable()  # until all is loaded, which is why the imports come after it
    from linkcheck.core.options.declarations import Options
    from linkcheck.crawl.worker import process
    from linkcheck.crawl.worker.node import WorkerNode
    from linkcheck.store.connection import Store
    from linkcheck.store.jobs import Job

    # On standard input, since the Redis URL may hold a password and arguments are public.
    line = sys.stdin.readline()
    if not line:
        return 0
    orders = json.loads(line)
    store = Store(orders["redis"], orders["folder"] and Path(orders["folder"]))
    job = Job(store, orders["job"], "") if orders["job"] else None
    node = WorkerNode(store, Options().updated(orders["options"]), job, orders["name"])
    return 0 if process.work(node, orders["log_level"], ends_with_stdin=True) else 1


if __name__ == "__main__":
    status = main()
    logging.shutdown()
    os._exit(status)  # tearing down the interpreter would only keep the parent waiting
