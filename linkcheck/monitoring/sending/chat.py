"""Sending to chat services. Apprise does it in a process of its own, where every connection can be checked."""

import json
import os
import subprocess
import sys
from collections.abc import Sequence

from linkcheck.config import trust_roots
from linkcheck.core.model.errors import RunError, UsageError
from linkcheck.monitoring.sending import chat_process

_TIMEOUT = 90


def check(urls: Sequence[str]) -> None:
    if urls and (fault := _run({"urls": urls}, public_only=True)):
        raise UsageError(f"notify: {fault}")


def send(url: str, bodies: Sequence[str], public_only: bool) -> None:
    """Sends the first of `bodies` that is short enough for the service."""
    if fault := _run({"urls": [url], "bodies": bodies}, public_only):
        raise RunError(fault)


def _run(request: dict[str, object], public_only: bool) -> str:
    # A proxy would connect for us, to any address.
    environment = {name: value for name, value in os.environ.items() if not (public_only and "proxy" in name.lower())}
    environment["REQUESTS_CA_BUNDLE"] = trust_roots.bundle()
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    command, given = [sys.executable, "-P", "-m", chat_process.__name__], request | {"public_only": public_only}
    try:
        # The request goes by standard input, since anyone can see arguments.
        done = subprocess.run(
            command, input=json.dumps(given), capture_output=True, text=True, timeout=_TIMEOUT, env=environment
        )
    except subprocess.TimeoutExpired:
        return "the chat service does not answer"
    return f"Apprise ended with status {done.returncode}" if done.returncode else done.stdout.strip()
