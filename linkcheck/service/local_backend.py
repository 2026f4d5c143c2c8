"""The backend that uses Redis directly. A local `Client`, the command line and the server all run on it."""

import logging
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import IO, TypeVar

from linkcheck.config import browsers, loading, trust_roots
from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.changes import Diff
from linkcheck.core.model.errors import JobNotFoundError, RunError
from linkcheck.core.model.jobs import JobState, JobStatus, Node, ProxyStatus, name_as_text
from linkcheck.core.model.results import Result
from linkcheck.core.options.declarations import Options
from linkcheck.jobs.assessment import accepted_file, comparison, stored_source
from linkcheck.jobs.assessment.assessment import Assessment
from linkcheck.jobs.intake import audit_inputs, job_inputs, rechecks, submitting
from linkcheck.jobs.intake.job_inputs import JobInput
from linkcheck.monitoring import follow_up
from linkcheck.monitoring.sending import delivery
from linkcheck.reports import formats
from linkcheck.reports.look import Look
from linkcheck.reports.redirects import writing
from linkcheck.reports.source import Report
from linkcheck.service.backend import Submission
from linkcheck.service.job_workers import JobWorkers
from linkcheck.service.local_monitoring import LocalMonitoring
from linkcheck.service.local_workers import LocalWorkers, count_for
from linkcheck.store import job_list, jobs, proxy_health, recording
from linkcheck.store.connection import OUTAGES, Store
from linkcheck.store.jobs import Job

logger = logging.getLogger(__name__)

T = TypeVar("T")
_RETRY_SECONDS = 600.0


class LocalBackend(LocalMonitoring):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self._workers = JobWorkers()
        self._last_submitted: tuple[JobInput, Options, str] | None = None  # input, options and job name

    @contextmanager
    def job(self, name: str) -> Iterator[Job]:
        with self.opened() as store:
            yield jobs.find(store, name)

    def close(self) -> None:
        all_workers, self._workers = self._workers, JobWorkers()
        all_workers.close()
        super().close()

    def _options(self, given: Mapping[str, object]) -> Options:
        return self.options.updated(loading.with_proxy_list(given))

    def submit(self, submission: Submission) -> str:
        options = self._options(submission.options)
        return self.submit_input(_job_input(submission, options), options, submission.name)

    def submit_input(self, job_input: JobInput, options: Options, name: str | None) -> str:
        job_input.accepted = accepted_file.load(options.accepted)
        job_input.logo = logo.content if (logo := Look.of(options).logo) else b""
        delivery.check_for_job(options)
        if options.renders and not options.redis:  # with a shared Redis, another machine may have the browser
            browsers.require(options.browser)
        with self.opened() as store:
            job = submitting.submit(store, job_input, options, name).name
        self._last_submitted = job_input, options, job
        return job

    def recheck(self, job: str, name: str | None, options: Mapping[str, object]) -> str:
        with self.job(job) as old:
            merged = old.spec().options.updated(loading.with_proxy_list(options))
            return rechecks.start(old, merged, name, public_only=False).name

    def work_in_background(self, job: str, options: Mapping[str, object]) -> None:
        """Starts local workers if the embedded server is in use. A shared Redis is left to its own workers."""
        if not self.options.redis:
            self._workers.queue(name_as_text(job), partial(self._start_workers, job, self._options(options)))

    def _start_workers(self, name: str, options: Options) -> LocalWorkers | None:
        with self.job(name) as job:
            status = job.status(with_hosts=True)
            count = count_for(status, job.spec().options.host_rate) if options.workers is None else options.workers
            if status.state is not JobState.RUNNING or not count:
                return None
            if job.spec().options.renders and not jobs.has_browser(job.store):
                browsers.require(options.browser)
            trust_roots.bundle()  # fail here, and not in each worker, if SSL_CERT_FILE is wrong
            workers = LocalWorkers(job.store, options, count, job)
            if options.workers is None:
                workers.grow_if_slow(status)
            return workers

    @contextmanager
    def working_on(self, job: str, options: Mapping[str, object]) -> Iterator[None]:
        job, node = name_as_text(job), self._options(options)
        workers = self._workers.start(job, partial(self._start_workers, job, node))
        try:
            yield
        finally:
            if workers:
                self._workers.stop(job)
        self.with_retries(lambda store: follow_up.finish(jobs.find(store, job), node))

    def poll(self, job: str, with_hosts: bool) -> JobStatus:
        if failure := self._workers.failure(job := name_as_text(job)):
            raise failure
        return self.with_retries(lambda store: self._status_or_restore(store, job, with_hosts))

    def _status_or_restore(self, store: Store, name: str, with_hosts: bool) -> JobStatus:
        """If the job is the one last submitted here, and a failover lost all or part of it, resubmits it first."""
        job_input, options, own_name = self._last_submitted or (None, self.options, None)
        if job_input is not None and name == own_name:
            with suppress(JobNotFoundError):
                status = stored_source.status_of(jobs.find(store, name), with_hosts)
                if status.state is not JobState.LOADING:
                    return status
            if not jobs.was_deleted(store, name):
                logger.warning("Redis has lost job %s, as in a failover, so it is submitted again", name)
                submitting.submit(store, job_input, options, name)
                self._workers.stop(name)
                self._workers.start(name, partial(self._start_workers, name, options))
        return stored_source.status_of(jobs.find(store, name), with_hosts)

    def with_retries(self, work: Callable[[Store], T]) -> T:
        """Calls `work`, and retries for up to ten minutes while Redis is unreachable."""
        deadline = time.monotonic() + _RETRY_SECONDS
        with self.opened() as store:
            while time.monotonic() < deadline:
                with suppress(*OUTAGES):
                    return work(store)
                store.revive()
                time.sleep(0.5)
            return work(store)

    def status(self, job: str) -> JobStatus:
        with self.job(job) as found:
            status = stored_source.status_of(found, with_hosts=True)
            with suppress(jobs.UnreadableJobError):
                if status.state is JobState.DONE:
                    accepted = tuple(stored_source.of(found).accepted())
                    return replace(status, notices=[*status.notices, *_final_notices(found, accepted)])
            return status

    def jobs(self, most: int | None = None, skip: int = 0) -> list[JobStatus]:
        with self.opened() as store:
            return _statuses(jobs.newest(store, most, skip))

    def unfinished_jobs(self) -> list[JobStatus]:
        with self.opened() as store:
            listed = job_list.newest_first(store)
            return _statuses(each.job for each in listed if each.state in (JobState.LOADING, JobState.RUNNING))

    def job_page(
        self, most: int | None, skip: int, search: str, schedules: Collection[str] | None
    ) -> tuple[list[JobStatus], int]:
        """Returns a page of the jobs, or of these schedules' runs, whose name or input contains `search`.

        The second value is the number of matches on all pages.
        """

        def matches(name: str, sources: list[str]) -> bool:
            return search.lower() in " ".join([name, *sources]).lower()

        if schedules is not None:
            runs = [run for each in self.schedules(schedules) for run in each.runs if matches(run.id, run.sources)]
            runs.sort(key=lambda run: run.created_at, reverse=True)
            return runs[skip:][:most], len(runs)
        with self.opened() as store:
            if not search:
                return self.jobs(most, skip), jobs.count(store)
            found = [each.job for each in job_list.newest_first(store) if matches(each.job.name, each.spec.sources)]
            return _statuses(found[skip:][:most]), len(found)

    def nodes(self) -> list[Node]:
        with self.opened() as store:
            return jobs.live_nodes(store)

    def proxies(self) -> list[ProxyStatus]:
        with self.opened() as store:
            now, known = store.now(), sorted(proxy_health.read(store).items())
        statuses = []
        for label, health in known:
            state = "cooling off" if health.cooling_until > now else "on trial" if health.failures else "healthy"
            statuses.append(ProxyStatus(label, state, health.why))
        return statuses

    def cancel(self, job: str) -> None:
        with self.job(job) as found:
            found.cancel()

    def resume(self, job: str) -> None:
        with self.job(job) as found:
            if found.state() is JobState.LOADING:
                raise RunError(f"job {job} has not read all its input; run its command again with --job {job}")
            found.start()

    def delete(self, job: str) -> None:
        with self.job(job) as found:
            recording.catch_up(found.store)
            found.delete()

    def page(self, job: str, cursor: int, limit: int) -> tuple[list[Result], int]:
        return self.with_retries(lambda store: _page(jobs.find(store, job), cursor, limit))

    def filtered_page(
        self, job: str, cursor: int, limit: int, verdicts: Collection[str], search: str, all_referrers: bool
    ) -> tuple[list[Result], int, bool]:
        """Returns the results, the next cursor, and whether this is the job's last page."""
        with self.job(job) as found:
            status = found.status()  # read first: if the job is over now, the page can't miss a later result
            page, next_cursor = _page(found, cursor, limit, verdicts, search, all_referrers)
            return page, next_cursor, status.is_over and next_cursor >= status.finished

    def results(self, job: str, all_referrers: bool) -> Iterator[Result]:
        with self.job(job) as found:
            yield from Assessment(stored_source.so_far(found)).results(all_referrers)

    def listed(self, job: str) -> list[str]:
        with self.job(job) as found:
            return stored_source.of(found).listed()

    def write_report(
        self,
        job: str,
        out: IO[bytes],
        format_name: str,
        only: Collection[str],
        all_referrers: bool,
        options: Mapping[str, object],
    ) -> None:
        look = Look.of(self._options(options))
        with self.job(job) as found:
            source = stored_source.so_far(found)
            named = self._options(options).accepted if options.get("accepted") else None
            accepted = accepted_file.in_force(source, accepted_file.load(named) if named else [])
            look = look.for_job(source, [name for name, value in options.items() if value])
            formats.write(Report(Assessment(source, accepted), only, all_referrers, look), format_name, out)

    def redirects(self, job: str, format_name: str, unsure: bool) -> tuple[str, dict[str, int]]:
        with self.job(job) as found:
            written = writing.write(found, format_name, unsure)
        return written.text, written.counts

    def diff(self, old: str | None, new: str) -> Diff:
        with self.job(new) as found:
            baseline = None if old is None else comparison.as_baseline(stored_source.of(jobs.find(found.store, old)))
            return Assessment(stored_source.of(found), baseline=baseline).diff


def _statuses(found: Iterable[Job]) -> list[JobStatus]:
    statuses = []
    for job in found:
        with suppress(JobNotFoundError):
            statuses.append(stored_source.status_of(job))
    return statuses


@lru_cache(maxsize=2)
def _assessed(job: Job, _revision: object) -> Assessment:
    """Cached, since its groups come from all of the job's faults, and a client reads page by page."""
    return Assessment(stored_source.for_pages(job))


@lru_cache(maxsize=32)
def _final_notices(job: Job, accepted: tuple[AcceptedLink, ...]) -> list[str]:
    """Cached, since computing the notices may read every result, and the dashboard polls every second."""
    return Assessment(stored_source.of(job), accepted).final_notices


def _page(
    job: Job, cursor: int, limit: int, verdicts: Collection[str] = (), search: str = "", all_referrers: bool = False
) -> tuple[list[Result], int]:
    source = stored_source.for_pages(job)
    found, next_cursor = source.after(cursor, limit, verdicts, search)
    status = source.status()
    run = (
        _assessed(job, (source.revision(status), status.state, status.finished))
        if status.is_over
        else Assessment(source)
    )
    return [run.marked(result, all_referrers) for result in found], next_cursor


def _job_input(submission: Submission, options: Options) -> JobInput:
    if submission.files is not None:
        job_input = job_inputs.for_files(submission.files, submission.reading.with_options(options))
    elif submission.sites is not None:
        job_input = audit_inputs.for_audit([os.fspath(site) for site in submission.sites])
    else:
        job_input = job_inputs.for_urls(submission.urls or ())
    job_input.trace = submission.trace
    return job_input
