"""`Client`, the blocking Python API. It hands the work to a local or a remote backend."""

import os
import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from typing import Any, Self, Unpack

from linkcheck.client.option_types import ClientOptions, JobOptions, ReportOptions
from linkcheck.client.results import Results
from linkcheck.config import loading
from linkcheck.core.model.changes import Diff
from linkcheck.core.model.errors import RunError, UsageError
from linkcheck.core.model.jobs import JobState, JobStatus, Node
from linkcheck.core.model.results import Result, Spell
from linkcheck.core.model.schedules import Schedule
from linkcheck.core.options.declarations import SILENT
from linkcheck.inputs.reading import PLAINLY, Column, Reading
from linkcheck.reports import formats
from linkcheck.reports.source import checked_filter
from linkcheck.service import waiting
from linkcheck.service.backend import Backend, FilePath, Submission
from linkcheck.service.local_backend import LocalBackend

Progress = Callable[[JobStatus], object]
Paths = FilePath | Sequence[FilePath]
Urls = Iterable[str | None]  # None or a pandas NaN stands for an empty cell
_PAGE = 1000


class Client:
    """Checks links, using the embedded Redis (the default), a shared one (`redis_url`) or a REST server (`base_url`).

    `options` are the command line's, spelled with underscores. They override the environment and the config file, and
    options given to a method override them in turn. Methods block, but can be called inside a running event loop.

    Where a method starts a job, `job` names it; the same name and input again resume that job. `progress` is called
    repeatedly with the job's `JobStatus` while a method waits.
    """

    def __init__(
        self,
        redis_url: str | None = None,
        *,
        base_url: str | None = None,
        api_key: str | None = None,
        config: FilePath | None = None,
        **options: Unpack[ClientOptions],
    ) -> None:
        self._backend: Backend
        if base_url is None and api_key is None:
            self._backend = LocalBackend(loading.load({"redis": redis_url, **options}, config))
        elif base_url is None or redis_url or config:
            raise UsageError("api_key goes with base_url, and base_url with neither redis_url nor config")
        else:
            from linkcheck.client.remote_backend import RemoteBackend

            self._backend = RemoteBackend(base_url, api_key, options)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops this client's workers and releases the embedded Redis. Unfinished jobs can be resumed later."""
        self._backend.close()

    def check_urls(
        self, urls: Urls, *, job: str | None = None, progress: Progress | None = None, **options: Unpack[JobOptions]
    ) -> Results:
        """Checks the URLs, and returns their results once all are done."""
        return self._run(_submission(urls, None, None, PLAINLY, job, options), progress)

    def check_files(
        self,
        files: Paths,
        *,
        column: Column | Sequence[Column] | None = None,
        expect_column: Column | None = None,
        expect_status_column: Column | None = None,
        keep_workbook: bool = False,
        job: str | None = None,
        progress: Progress | None = None,
        **options: Unpack[JobOptions],
    ) -> Results:
        """Checks the URLs in lists and spreadsheets. Giving either `expect_` column makes a table a redirect map."""
        reading = Reading.of(column, expect_column, expect_status_column, keep_workbook)
        return self._run(_submission(None, files, None, reading, job, options), progress)

    def audit(
        self, sites: Paths, *, job: str | None = None, progress: Progress | None = None, **options: Unpack[JobOptions]
    ) -> Results:
        """Crawls sites from their start URLs, or reads local files and folders, and checks every link found."""
        return self._run(_submission(None, None, sites, PLAINLY, job, options), progress)

    def explain(self, url: str, **options: Unpack[JobOptions]) -> Result:
        """Checks one URL, bypassing the cache. The result's `trace` lists every redirect, attempt and observation."""
        found = self._run(Submission([url], trace=True, options={**options, "cache": 0, "depth": 0, **SILENT}), None)
        self.delete(found.job)
        return found[0]

    def recheck(
        self, old: str, *, job: str | None = None, progress: Progress | None = None, **options: Unpack[JobOptions]
    ) -> Results:
        """Runs a new job that keeps the `ok` results of the job `old`, and checks the other URLs again."""
        return self._finish(self._backend.recheck(old, job, options), options, progress)

    def submit(
        self,
        urls: Urls | None = None,
        *,
        files: Paths | None = None,
        sites: Paths | None = None,
        column: Column | Sequence[Column] | None = None,
        expect_column: Column | None = None,
        expect_status_column: Column | None = None,
        keep_workbook: bool = False,
        job: str | None = None,
        **options: Unpack[JobOptions],
    ) -> str:
        """Starts a job on exactly one of `urls`, `files` and `sites`, and returns its id without waiting."""
        reading = Reading.of(column, expect_column, expect_status_column, keep_workbook)
        name = self._backend.submit(_submission(urls, files, sites, reading, job, options))
        self._backend.work_in_background(name, options)
        return name

    def status(self, job: str) -> JobStatus:
        return self._backend.status(job)

    def wait(self, job: str, *, timeout: float | None = None, progress: Progress | None = None) -> JobStatus:
        """Waits until the job is done or cancelled. Raises `TimeoutError` after `timeout` seconds."""
        return self._wait(job, {}, progress, timeout)

    def stream(self, job: str) -> Iterator[Result]:
        """Yields results as they arrive, until the job ends. An audit's referrers are only known once it has ended."""
        with closing(self._pages(job)) as pages:
            for page in pages:
                yield from page

    def _pages(self, job: str) -> Generator[list[Result], None, None]:
        """Yields new results in pages, and an empty page after each poll, so that the caller can stop at any time."""
        cursor = 0
        with closing(waiting.follow(self._backend, job, {})) as statuses:
            for status in statuses:
                while cursor < status.finished:
                    found, next_cursor = self._backend.page(job, cursor, _PAGE)
                    if next_cursor == cursor:
                        break
                    cursor = next_cursor
                    yield found
                yield []

    def results(self, job: str, *, all_referrers: bool = False) -> Results:
        """Returns the results so far. A URL not yet checked has the verdict `unknown` and the reason `not_checked`."""
        return Results(self.status(job), list(self._backend.results(job, all_referrers)))

    def rows(self, job: str) -> list[Result | None]:
        """Returns one item for each input entry, in order: a repeated URL appears again, and an empty cell is None."""
        found = {result.url: result for result in self.results(job)}
        return [found.get(url) for url in self._backend.listed(job)]

    def report(
        self,
        job: str,
        path: FilePath,
        *,
        format: str | None = None,
        only: str | Collection[str] = (),
        all_referrers: bool = False,
        **options: Unpack[ReportOptions],
    ) -> None:
        """Writes the job's report to `path`. `format` defaults to the one that the file's extension names."""
        name = os.fspath(path)
        format_name, words = formats.format_of(name, format), checked_filter(only)
        formats.check_writable(name)
        with formats.destination(name) as out:
            self._backend.write_report(job, out, format_name, sorted(words), all_referrers, options)

    def redirects(self, job: str, path: FilePath, *, format: str = "csv", unsure: bool = False) -> dict[str, int]:
        """Writes redirects for an audit's gone pages to `path`, and returns how many are gone, by kind.

        `format` is csv, nginx, apache or netlify. With `unsure`, the unsure ones are written in place of the sure ones.
        """
        formats.check_writable(name := os.fspath(path))
        text, counts = self._backend.redirects(job, format, unsure)
        with formats.destination(name) as out:
            out.write(text.encode())
        return counts

    def diff(self, old: str | None, new: str) -> Diff:
        """Compares two jobs. If `old` is None, `new` is compared with its baseline, normally the previous run."""
        return self._backend.diff(old, new)

    def jobs(self) -> list[JobStatus]:
        """Returns the status of every stored job, newest first."""
        return self._backend.jobs()

    def nodes(self) -> list[Node]:
        """Returns the live workers."""
        return self._backend.nodes()

    def cancel(self, job: str) -> None:
        """Stops the job. Its results are kept, and `resume` continues it."""
        self._backend.cancel(job)

    def resume(self, job: str) -> None:
        """Continues a cancelled or interrupted job, and returns without waiting."""
        self._backend.resume(job)
        self._backend.work_in_background(job, {})

    def delete(self, job: str) -> None:
        self._backend.delete(job)

    def add_schedule(
        self,
        name: str,
        urls: Urls | None = None,
        *,
        cron: str,
        timezone: str = "UTC",
        files: Paths | None = None,
        sites: Paths | None = None,
        column: Column | Sequence[Column] | None = None,
        expect_column: Column | None = None,
        expect_status_column: Column | None = None,
        keep_workbook: bool = False,
        reread: bool = False,
        **options: Unpack[JobOptions],
    ) -> Schedule:
        """Creates a recurring job. It fires only while a worker is running.

        It keeps a copy of the input. With `reread`, `files` are paths or URLs that it reads anew for each run.
        """
        table = _input_table(urls, files, sites, column, expect_column, expect_status_column, keep_workbook, reread)
        return self._backend.add_schedule(name, {**table, **options, "cron": cron, "timezone": timezone})

    def edit_schedule(
        self,
        name: str,
        urls: Urls | None = None,
        *,
        cron: str | None = None,
        timezone: str | None = None,
        paused: bool | None = None,
        files: Paths | None = None,
        sites: Paths | None = None,
        column: Column | Sequence[Column] | None = None,
        expect_column: Column | None = None,
        expect_status_column: Column | None = None,
        keep_workbook: bool | None = None,
        reread: bool | None = None,
        unset: str | Collection[str] = (),
        **options: Unpack[JobOptions],
    ) -> Schedule:
        """Changes what is given, and resets the options named in `unset`. History and acceptances are kept."""
        table = _input_table(urls, files, sites, column, expect_column, expect_status_column, keep_workbook, reread)
        table |= {**options, "cron": cron, "timezone": timezone, "paused": paused}
        return self._backend.edit_schedule(name, table, [unset] if isinstance(unset, str) else unset)

    def schedule_settings(self, name: str) -> dict[str, Any]:
        """Returns the schedule's table, as in an export: what differs from the defaults, with its secrets hidden."""
        return self._backend.schedule_settings(name)

    def history(self, url: str, *, schedule: str | None = None) -> list[Spell]:
        """Returns what the link's checks have found, oldest first: those of all jobs, or of one schedule."""
        return self._backend.history(url, schedule)

    def schedules(self) -> list[Schedule]:
        return self._backend.schedules()

    def run_schedule(self, name: str) -> str:
        """Starts a run of the schedule now, and returns the job's id without waiting."""
        job = self._backend.run_schedule(name)
        self._backend.work_in_background(job, {})
        return job

    def remove_schedule(self, name: str) -> None:
        self._backend.remove_schedule(name)

    def _run(self, submission: Submission, progress: Progress | None) -> Results:
        return self._finish(self._backend.submit(submission), submission.options, progress)

    def _finish(self, job: str, options: Mapping[str, object], progress: Progress | None) -> Results:
        if self._wait(job, options, progress, None).state is not JobState.DONE:
            raise RunError(f"job {job} was cancelled")
        return self.results(job)

    def _wait(
        self, job: str, options: Mapping[str, object], progress: Progress | None, timeout: float | None
    ) -> JobStatus:
        started = time.monotonic()
        with closing(waiting.follow(self._backend, job, options, with_hosts=progress is not None)) as statuses:
            for status in statuses:
                if progress:
                    progress(status)
                if timeout is not None and not status.is_over and time.monotonic() - started >= timeout:
                    raise TimeoutError(f"job {job} has not finished after {timeout:g} s")
        return status


def _submission(
    urls: Urls | None,
    files: Paths | None,
    sites: Paths | None,
    reading: Reading,
    name: str | None,
    options: Mapping[str, object],
) -> Submission:
    listed = [_texts(files), _texts(sites)]
    if sum(each is not None for each in (urls, files, sites)) != 1 or [] in listed:
        raise UsageError("give one of urls, files and sites, and not an empty one")
    if files is None and (reading.is_map or reading.keep_workbook):
        raise UsageError("expect_column, expect_status_column and keep_workbook are for files")
    return Submission(None if urls is None else _entries(urls), listed[0], listed[1], reading, name, options=options)


def _entries(urls: Urls) -> Iterator[str | None]:
    return (None if cell != cell else cell for cell in ([urls] if isinstance(urls, str) else urls))  # NaN != NaN


def _texts(paths: Paths | None) -> list[str] | None:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return None if listed is None else [os.fspath(path) for path in listed]


def _input_table(urls: Urls | None, files: Paths | None, sites: Paths | None, *how: object) -> dict[str, Any]:
    table = dict(zip(("column", "expect_column", "expect_status_column", "keep_workbook", "reread"), how, strict=True))
    return table | {"urls": None if urls is None else [*_entries(urls)], "files": _texts(files), "site": _texts(sites)}
