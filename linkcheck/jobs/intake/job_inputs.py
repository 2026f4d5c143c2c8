"""Reading and validating a job's input. Nothing here touches the store."""

import hashlib
import os
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO

from linkcheck.core import urls
from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.seeds import CHUNK_ROWS, Chunk, Seeds
from linkcheck.core.text import counted, encodable, excerpt, printable
from linkcheck.inputs import files
from linkcheck.inputs.limits import MOST_ROWS
from linkcheck.inputs.reading import PLAINLY, Reading

# `urls.txt` looks like a host name, but is taken for a file even if it does not exist.
_FILE_NAME = re.compile(
    r"[^/:]*\.(?:txt|[ct]sv|tab|xls[xmb]?|ods|jsonl?|ndjson|xml|html?|gz|zip|md|markdown|lst|list"
    r"|ris|bib|mrc|mrk|opml|wxr|map|conf)",
    re.I,
)
_SHOWN_SOURCES = 5


@dataclass
class JobInput:
    sources: list[str]  # the input's names, for display
    seeds: Seeds = field(default_factory=Seeds)
    starts: list[str] = field(default_factory=list)
    paths: list[Path] = field(default_factory=list)
    series: str = ""  # identifies the same input across jobs, even if its content changes
    places: list[str] = field(default_factory=list)  # if it is all from files or lists at URLs: their paths or URLs
    reading: Reading = PLAINLY  # how those were read
    is_reread: bool = False  # a schedule reads them again for each run
    is_from_the_web: bool = False  # then, like a public site's links, its URLs may not lead into a private network
    logo: bytes = b""
    public_only: bool = False
    public_targets: bool | None = None
    trace: bool = False
    keeps_titles: bool = False
    texts: Mapping[str, Collection[str]] = field(default_factory=dict)  # by listed URL, those of the links to it
    may_bind_credentials: bool = True  # false for discovered URLs, which must not decide where credentials are sent
    is_upload: bool = False
    schedule: str | None = None
    accepted: list[AcceptedLink] = field(default_factory=list)
    may_read_files: bool = True  # whether its options may name files on this machine

    @property
    def is_audit(self) -> bool:
        return bool(self.starts or self.paths)

    def fingerprint(self) -> str:
        return _digest([self.seeds.digest(), *map(urls.without_userinfo, self.starts), *map(str, self.paths)])


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:32]


def _series(places: Iterable[str], reading: Reading) -> str:
    """The columns are part of the key, since another column of the same file is a different list."""
    named = [*reading.columns, reading.expect_column, reading.expect_status_column]
    return ":".join([_digest(places), *([_digest(map(str, named))] if any(named) else [])])


def check_count(inputs: int, reading: Reading) -> None:
    if reading.keep_workbook and inputs > 1:
        raise UsageError("--keep-workbook hands back one workbook; check each by itself")


def names_a_url(argument: str) -> bool:
    if os.path.exists(argument):
        return False
    return "://" in argument or (urls.looks_like_url(argument) and not _FILE_NAME.fullmatch(argument))


def shown_sources(sources: Sequence[str]) -> list[str]:
    shown = [excerpt(encodable(urls.without_userinfo(source)), 200) for source in sources[:_SHOWN_SOURCES]]
    return [*shown, f"{len(sources) - _SHOWN_SOURCES:,} more"] if len(sources) > _SHOWN_SOURCES else shown


def for_list(arguments: Sequence[str], reading: Reading = PLAINLY) -> JobInput:
    """Reads command-line arguments: URLs, files, or `-` for standard input."""
    check_count(len(arguments), reading)
    job_input = JobInput(shown_sources(["standard input" if argument == "-" else argument for argument in arguments]))
    for argument in arguments:
        if argument == "-":
            files.read_into(job_input.seeds, sys.stdin.buffer, "standard input", reading)
        elif names_a_url(argument):
            if reading.is_map or reading.keep_workbook:
                raise UsageError("--expect-column and --keep-workbook are for tables, and not for single URLs")
            _add(job_input.seeds, [argument])
        else:
            read_file(job_input.seeds, argument, reading)
    if "-" not in arguments:
        places = (each if names_a_url(each) else os.path.abspath(each) for each in arguments)
        job_input.series = _series(places, reading)
        if not any(map(names_a_url, arguments)):
            job_input.places, job_input.reading = [*map(os.path.abspath, arguments)], reading
    return job_input


def for_files(paths: Sequence[str | os.PathLike[str]], reading: Reading = PLAINLY) -> JobInput:
    check_count(len(paths), reading)
    names = [os.fspath(path) for path in paths]
    places = [*map(os.path.abspath, names)]
    job_input = JobInput(shown_sources(names), series=_series(places, reading), places=places, reading=reading)
    for name in names:
        read_file(job_input.seeds, name, reading)
    return job_input


def read_file(seeds: Seeds, path: str, reading: Reading) -> None:
    try:
        with open(path, "rb") as stream:
            files.read_into(seeds, stream, path, reading)
    except IsADirectoryError:
        problem = f"{path} is a folder; `linkcheck audit` checks the links in a folder's files"
        raise UsageError(printable(problem)) from None
    except OSError as error:
        raise UsageError(printable(f"can't read {path}: {error.strerror}")) from None


def for_uploads(uploads: Sequence[tuple[IO[bytes], str]], reading: Reading = PLAINLY) -> JobInput:
    check_count(len(uploads), reading)
    job_input = JobInput(shown_sources([name for _, name in uploads]), is_upload=True)
    for stream, name in uploads:
        files.read_into(job_input.seeds, stream, name, reading)
    return job_input


def for_urls(listed: Iterable[str | None]) -> JobInput:
    seeds = Seeds()
    _add(seeds, listed)
    if not seeds.count:
        raise UsageError("urls: the list is empty")
    return JobInput([counted(seeds.count, "URL")], seeds)


def _add(seeds: Seeds, listed: Iterable[str | None]) -> None:
    entries = iter(listed)
    while batch := list(islice(entries, CHUNK_ROWS)):
        blanks = [place for place, url in enumerate(batch) if url is None]
        seeds.add(Chunk([_text(url) for url in batch if url is not None], blanks=blanks))
        if seeds.count > MOST_ROWS:
            raise UsageError(f"urls: there are more than {MOST_ROWS:,}; split the list")


def _text(url: object) -> str:
    if not isinstance(url, str):
        raise UsageError(f"urls: each must be text, and one is {type(url).__name__}")
    return encodable(url)


def for_sites(sites: Sequence[str]) -> JobInput:
    """Builds the input for an audit. Unlike `audit_inputs.for_audit`, it accepts only URLs, and never local files."""
    if not sites:
        raise UsageError("sites: the list is empty")
    return JobInput(shown_sources(sites), starts=[*map(start_url, sites)])


def start_url(given: str) -> str:
    try:
        url = urls.split_fragment(urls.normalise(_text(given)))[0]
    except urls.InvalidUrlError:
        url = ""
    if not urls.is_web(url):
        raise UsageError(printable(f"sites: {excerpt(urls.without_userinfo(given))} is not an http or https URL"))
    return url
