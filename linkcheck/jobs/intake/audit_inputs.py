"""Building the job input for an audit, whose arguments may be sites, files, folders and globs."""

from collections.abc import Sequence

from linkcheck.core.documents import registry
from linkcheck.jobs.intake.job_inputs import JobInput, names_a_url, shown_sources, start_url
from linkcheck.repository import walking


def for_audit(arguments: Sequence[str]) -> JobInput:
    paths = [walking.checked_path(argument) for argument in arguments if not _names_a_site(argument)]
    starts = [start_url(argument) for argument in arguments if _names_a_site(argument)]
    return JobInput(shown_sources(arguments), starts=starts, paths=paths)


def _names_a_site(argument: str) -> bool:
    """`guide.rst` looks like a host name, but is taken for a file even if it does not exist."""
    return names_a_url(argument) and ("/" in argument or registry.for_file(argument) is None)
