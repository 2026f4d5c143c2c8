"""The program that `service.local_workers` runs. It reads its settings from its parent, and ends with it."""

import gc
import json
import logging
import os
import sys
from pathlib import Path


def main() -> int:
    gc.disable()  # collecting garbage during the imports below only slows the start
    from linkcheck.core.options.declarations import Options
    from linkcheck.crawl.worker import process
    from linkcheck.crawl.worker.node import WorkerNode
    from linkcheck.store.connection import Store
    from linkcheck.store.jobs import Job

    # They come on standard input, since the Redis URL may hold a password and anyone can see arguments.
    line = sys.stdin.readline()
    if not line:
        return 0
    given = json.loads(line)
    store = Store(given["redis"], given["folder"] and Path(given["folder"]))
    job = Job(store, given["job"], "") if given["job"] else None
    node = WorkerNode(store, Options().updated(given["options"]), job, given["name"])
    return 0 if process.work(node, given["log_level"], ends_with_stdin=True) else 1


if __name__ == "__main__":
    status = main()
    logging.shutdown()
    os._exit(status)  # tearing down the interpreter would only keep the parent waiting
