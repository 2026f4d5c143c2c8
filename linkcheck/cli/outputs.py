"""The reports that a command line asks for."""

import os
import sys
from argparse import Namespace
from functools import partial

from linkcheck.cli import summary
from linkcheck.client.local_backend import LocalBackend
from linkcheck.core.model.errors import UsageError
from linkcheck.reports import formats
from linkcheck.reports.source import Report, checked_filter
from linkcheck.store import jobs
from linkcheck.store.connection import Store


class Outputs:
    """Made before the run, so that a path that can't be written is refused then."""

    def __init__(self, arguments: Namespace) -> None:
        paths = arguments.output or [formats.STDOUT] * bool(arguments.format)
        self._formats = {path: _format(path, arguments.format, len(paths)) for path in paths}
        self._only, self._all_referrers = checked_filter(arguments.only), arguments.all_referrers
        self.quiet: bool = arguments.quiet
        inputs = {os.path.realpath(each) for each in getattr(arguments, "inputs", ()) if os.path.isfile(each)}
        for path, format_name in self._formats.items():
            formats.check_writable(path)
            if os.path.realpath(path) in inputs:
                raise UsageError(f"{path} is an input, and the report would overwrite it")
            if path == formats.STDOUT and format_name == "xlsx" and sys.stdout.isatty():
                raise UsageError("a workbook can't be shown on a terminal; name a file with -o")

    def write(self, backend: LocalBackend, job: str) -> None:
        for path in self._formats:
            backend.patiently(partial(self._write_one, job, path))
        if not self.quiet:
            files = [path for path in self._formats if path != formats.STDOUT]
            with backend.job(job) as found:
                out = sys.stderr if formats.STDOUT in self._formats else sys.stdout
                summary.show(Report(found, self._only, self._all_referrers), files, out)

    def _write_one(self, job: str, path: str, store: Store) -> None:
        with formats.destination(path) as out:
            formats.write(Report(jobs.find(store, job), self._only, self._all_referrers), self._formats[path], out)


def _format(path: str, named: str | None, outputs: int) -> str:
    """Among several outputs, --format is for those whose names don't say."""
    if outputs > 1 and path.lower().endswith(
        tuple(each for known in formats.FORMATS.values() for each in known.extensions)
    ):
        named = None
    return formats.format_of(path, named)
