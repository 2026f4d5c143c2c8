"""The `redirects` command."""

from argparse import Namespace

from linkcheck.cli.terminal import tell
from linkcheck.core.text import counted
from linkcheck.reports import formats
from linkcheck.reports.redirects import writing
from linkcheck.reports.redirects.gone_pages import Kind
from linkcheck.service.local_backend import LocalBackend

_NAMED = 3


def write(backend: LocalBackend, arguments: Namespace) -> int:
    formats.check_writable(arguments.output)
    with backend.job(arguments.job) as job:
        written = writing.write(job, arguments.format, arguments.unsure)
    with formats.destination(arguments.output) as out:
        out.write(written.text.encode())
    if not arguments.quiet:
        _summarise(written, arguments.unsure)
    return 0


def _summarise(written: writing.Redirects, unsure: bool) -> None:
    total = sum(written.counts.values())
    tell(f"{counted(total, 'page is', 'pages are')} gone." if total else writing.NOTHING_GONE)
    headings = {
        Kind.SURE: "with a sure successor" + (", not written" if unsure else ""),
        Kind.UNSURE: "with an unsure successor" + ("" if unsure else ", kept apart (--unsure writes these)"),
        Kind.NO_SUCCESSOR: "with no known successor",
        Kind.LEFT_OUT: "left out of this format",
    }
    for kind, lines in written.described.items():
        if lines:
            tell(f"{len(lines):,} {headings[kind]}:")
            for line in lines[:_NAMED]:
                tell(f"  {line}")
            if len(lines) > _NAMED:
                tell(f"  and {len(lines) - _NAMED:,} more")
