"""Running the application under uvicorn. With the embedded Redis, it also starts local workers by default."""

import logging
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

import uvicorn

from linkcheck.config import trust_roots
from linkcheck.core.model.errors import UsageError
from linkcheck.jobs.assessment import accepted_file
from linkcheck.monitoring.sending import mail
from linkcheck.reports.look import Look
from linkcheck.server import app
from linkcheck.server.guard import Access
from linkcheck.service.local_backend import LocalBackend
from linkcheck.service.local_workers import LocalWorkers, cores

logger = logging.getLogger(__name__)

_DRAIN = 120  # seconds that open requests get after SIGTERM, so that a long upload is stored in full


def run(backend: LocalBackend, access: Access, port: int, announce: Callable[[str], None]) -> None:
    options = backend.options
    count = options.workers if options.workers is not None else 0 if options.redis else max(cores() // 2, 1)
    # Load these files now, so that an unreadable one stops the server from starting.
    trust_roots.bundle()
    mail.check(options)
    Look.of(options)
    accepted_file.load(options.accepted)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        listener = stack.enter_context(_listen(access.address, port))
        with backend.opened() as store:
            workers = LocalWorkers(store, options, count) if count else None
        if workers:
            stack.callback(workers.stop)
            threading.Thread(target=_log_failure, args=(workers,), daemon=True).start()
        application = app.create(backend, access, workers)
        config = uvicorn.Config(application, log_level="warning", server_header=False, timeout_graceful_shutdown=_DRAIN)
        host = f"[{access.address}]" if ":" in access.address else access.address
        announce(f"The dashboard is at http://{host}:{listener.getsockname()[1]}/ and the API under /api/v1.")
        uvicorn.Server(config).run([listener])


def _log_failure(workers: LocalWorkers) -> None:
    """Logs why the workers stopped. /healthz does not say, since anyone can read it."""
    if failure := workers.wait():
        logger.error("%s. Jobs wait, and /healthz answers 503, until the server is restarted", failure)


def _listen(address: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise UsageError(f"can't listen on {address}, port {port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
