"""The order for an audit, whose arguments may be sites, files and folders."""

import os
from collections.abc import Sequence
from pathlib import Path

from linkcheck.core.model.errors import UsageError
from linkcheck.core.text import printable
from linkcheck.jobs.orders import Order, names_a_url, shown_sources, start_url


def for_audit(arguments: Sequence[str]) -> Order:
    """From start URLs, files and folders."""
    paths = [Path(argument) for argument in arguments if not names_a_url(argument)]
    for path in paths:
        if not os.path.exists(path):
            raise UsageError(printable(f"{path} is neither a URL nor a file or folder that exists"))
    starts = [start_url(argument) for argument in arguments if names_a_url(argument)]
    return Order(shown_sources(arguments), starts=starts, paths=[path.resolve() for path in paths])
