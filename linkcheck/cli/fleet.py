"""The `worker` and `serve` commands, which run until they are stopped."""

import logging
import os
import time
from argparse import Namespace
from contextlib import suppress

from linkcheck.cli.terminal import tell
from linkcheck.config import browsers, trust_roots
from linkcheck.core.model.errors import RunError, UsageError
from linkcheck.core.options import values as option_values
from linkcheck.monitoring.sending import mail
from linkcheck.service.local_backend import LocalBackend
from linkcheck.service.local_workers import LocalWorkers
from linkcheck.store.connection import Store, public_name


def worker(backend: LocalBackend, arguments: Namespace) -> int:
    options = backend.options
    if options.workers == 0:
        raise UsageError("workers: a worker needs at least 1")
    if options.browser:
        browsers.require(options.browser)
    trust_roots.bundle()  # fail now if SSL_CERT_FILE is wrong
    mail.check(options)
    with backend.opened() as store:
        where = public_name(store.url) if options.redis else "the embedded server"
    tell(f"Working on the jobs in {where}. SIGTERM or Ctrl-C drains.")
    if options.redis and (options.workers or 1) == 1:
        _work_here(backend, store)
    else:
        _supervise(LocalWorkers(store, options, options.workers or 1, log_level="INFO"))
    return 0


def _work_here(backend: LocalBackend, store: Store) -> None:
    from linkcheck.crawl.worker import process
    from linkcheck.crawl.worker.node import WorkerNode

    logging.root.handlers.clear()  # Scrapy installs its own handler
    if not process.work(WorkerNode(store, backend.options, None), "INFO"):
        raise RunError("the worker could not start")


def _supervise(workers: LocalWorkers) -> None:
    try:
        with suppress(KeyboardInterrupt):
            while workers.is_working:
                time.sleep(0.2)
    finally:
        workers.stop(drain=True)
    if workers.failure:
        raise workers.failure


def serve(backend: LocalBackend, arguments: Namespace) -> int:
    from linkcheck.server import server
    from linkcheck.server.guard import Access

    try:
        most_bytes = option_values.size(arguments.max_upload)
    except ValueError as error:
        raise UsageError(f"max-upload: {error}") from None
    key = arguments.api_key or os.environ.get("LINKCHECK_API_KEY") or None
    server.run(backend, Access(arguments.host, key, arguments.allow_host, most_bytes), arguments.port, tell)
    return 0
