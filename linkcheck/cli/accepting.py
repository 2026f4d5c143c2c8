"""The `accept` command."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path

from linkcheck.cli.terminal import say
from linkcheck.core.model.results import Result
from linkcheck.core.text import counted
from linkcheck.jobs.assessment import accepted_file, accepting, report_files, stored_source
from linkcheck.reports import formats
from linkcheck.service.local_backend import LocalBackend


def accept(backend: LocalBackend, arguments: Namespace) -> int:
    path = accepted_file.path_of(backend.options.accepted)
    formats.check_writable(str(path))
    if "/" in arguments.job or arguments.job.lower().endswith((".jsonl", ".ndjson")):
        return _write(path, report_files.in_this_clone(arguments.job), arguments)
    with backend.job(arguments.job) as job:
        return _write(path, accepting.candidates(stored_source.so_far(job), arguments.urls), arguments)


def _write(path: Path, results: Iterable[Result], arguments: Namespace) -> int:
    known = accepted_file.load(str(path)) if path.exists() else []
    entries = accepting.entries(results, arguments.urls, arguments.note, arguments.until, known)
    if not entries:
        beyond = f" beyond what {path} accepts" if known else ""
        say(f"Nothing fails in {arguments.job}{beyond}, so there is nothing to accept.")
        return 0
    text = accepted_file.updated(path, entries)
    with formats.destination(str(path)) as out:
        out.write(text.encode())
    say(f"Accepted {counted(len(entries), 'finding')} in {path}. Commit it, so that other runs have it too.")
    return 0
