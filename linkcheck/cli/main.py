"""The entry point: runs a command, and turns any error into a message and an exit status."""

import atexit
import errno
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import closing
from importlib import import_module

from linkcheck.core.model.errors import LinkCheckError
from linkcheck.core.text import for_a_log

_UNFINISHED, _INTERRUPTED = 3, 130
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main(words: Sequence[str] | None = None) -> int:
    # Start-up allocates many objects but little garbage. Collecting less often saves a tenth of a short run's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    logging.basicConfig(format="linkcheck: %(message)s", level=logging.WARNING)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell disables SIGINT for commands started with &
    _replace_closed_streams()
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = _run(sys.argv[1:] if words is None else words)
        sys.stdout.flush()
        return status
    except LinkCheckError as error:
        print(f"linkcheck: {for_a_log(str(error))}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        print("linkcheck: interrupted", file=sys.stderr)
        return _INTERRUPTED
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.EPIPE, errno.ENOSPC):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the flush at exit fails too
            if error.errno == errno.ENOSPC:
                print(f"linkcheck: {error.strerror}, for the output or in TMPDIR", file=sys.stderr)
        elif isinstance(error, FileNotFoundError) and "No usable temporary directory" in str(error):  # from tempfile
            print("linkcheck: no temporary folder can be written; mount one at /tmp, or set TMPDIR", file=sys.stderr)
        else:
            logging.exception("a fault in linkcheck; please report it")
        return _UNFINISHED  # an uncaught exception would exit with 1, which means that a link is broken


def _replace_closed_streams() -> None:
    """After `>&-` Python has None for the stream, and the next file to be opened would take its descriptor."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115


def _run(words: Sequence[str]) -> int:
    from linkcheck.cli.parser import Commands, given_options
    from linkcheck.config import loading

    arguments = Commands(only=words[0] if words else None).parse(words)
    module, function = arguments.handler.split(".")
    options = loading.for_command(given_options(arguments), arguments.config)
    handler = getattr(import_module(f"linkcheck.cli.{module}"), function)
    if module in ("auditing", "fixing"):  # these can work without Redis, so they create a backend only if needed
        return int(handler(options, arguments))
    from linkcheck.service.local_backend import LocalBackend

    with closing(LocalBackend(options)) as backend:
        return int(handler(backend, arguments))
