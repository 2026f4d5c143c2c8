"""Writing the reports and the summary that the command line asks for."""

import os
import sys
from argparse import Namespace
from collections.abc import Collection

from linkcheck.cli import summary
from linkcheck.cli.parser import given_options
from linkcheck.cli.terminal import tell
from linkcheck.core.model.errors import RunError, UsageError
from linkcheck.core.options.declarations import Options
from linkcheck.jobs.assessment import accepted_file, exit_status
from linkcheck.jobs.assessment.assessment import Assessment
from linkcheck.jobs.assessment.source import Source
from linkcheck.reports import formats
from linkcheck.reports.look import Look
from linkcheck.reports.source import Report, checked_filter


class Outputs:
    """Create this before the job runs, so that an unwritable path is refused before any work is done."""

    def __init__(self, arguments: Namespace, options: Options) -> None:
        self._formats = _formats(arguments.output, arguments.format)
        self._only, self._all_referrers = checked_filter(arguments.only), arguments.all_referrers
        self._accepted = accepted_file.load(options.accepted)
        self._look, self._named = Look.of(options), given_options(arguments)
        self.quiet: bool = arguments.quiet
        self.has_failed = False
        inputs = {os.path.realpath(each) for each in getattr(arguments, "inputs", ()) if os.path.isfile(each)}
        for path, format_name in self._formats.items():
            formats.check_writable(path)
            if os.path.realpath(path) in inputs:
                raise UsageError(f"{path} is an input, and the report would overwrite it")
            if path == formats.STDOUT and format_name == "xlsx" and sys.stdout.isatty():
                raise UsageError("a workbook can't be shown on a terminal; name a file with -o")

    def conclude(self, source: Source, fail_on: Collection[str] | None = None) -> int:
        """Writes the reports and the summary, and returns the exit status. `fail_on` defaults to the job's own."""
        run = Assessment(source, accepted_file.in_force(source, self._accepted), fail_on)
        report = Report(run, self._only, self._all_referrers, self._look.for_job(source, self._named))
        report.wants_tally = not self.quiet
        written = [path for path, format_name in self._formats.items() if _write(report, path, format_name)]
        if not self.quiet:
            files = [path for path in written if path != formats.STDOUT]
            summary.show(report, files, sys.stderr if formats.STDOUT in self._formats else sys.stdout)
        self.has_failed = len(written) < len(self._formats)
        if not self.has_failed:
            return exit_status.of(run)
        if run.status.id:
            tell(f"The results are kept. To write them: linkcheck report {run.status.id} -o FILE")
        return exit_status.UNFINISHED


def _write(report: Report, path: str, format_name: str) -> bool:
    """Returns whether the report was written. A failure is only printed, so that other reports are still written."""
    try:
        with formats.destination(path) as out:
            formats.write(report, format_name, out)
    except RunError as error:
        tell(f"linkcheck: {error}")
        return False
    return True


def _formats(paths: list[str], named: str | None) -> dict[str, str]:
    """Maps each output path to its format.

    `--format` applies to a single file. With several files, it applies to those whose extension names no format, and
    with none, to standard output.
    """
    # GitHub annotations go to standard output, and never into a file whose extension names another format.
    if len(paths) == 1 and named != "github":
        return {paths[0]: formats.format_of(paths[0], named)}
    chosen = {path: formats.by_extension(path) or formats.format_of(path, named) for path in paths}
    if named and named not in chosen.values() and (named == "github" or not paths):
        chosen[formats.STDOUT] = named
    return chosen
