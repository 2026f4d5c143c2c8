"""The commands that run a job."""

from argparse import Namespace
from contextlib import closing, suppress
from pathlib import Path

from linkcheck.cli import progress
from linkcheck.cli.outputs import Outputs
from linkcheck.cli.parser import given_options
from linkcheck.cli.terminal import say, tell
from linkcheck.core.model.errors import JobNotFoundError, UsageError
from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.jobs import JobState
from linkcheck.core.model.results import shown
from linkcheck.core.options.declarations import SILENT, Options
from linkcheck.inputs.reading import Reading
from linkcheck.jobs.assessment import exit_status, stored_source
from linkcheck.jobs.intake import audit_inputs, job_inputs
from linkcheck.jobs.intake.job_inputs import JobInput
from linkcheck.service import waiting
from linkcheck.service.backend import Submission
from linkcheck.service.local_backend import LocalBackend
from linkcheck.store import attachments, jobs

_NO_WORKER_HINT_AFTER = 5.0


def check(backend: LocalBackend, arguments: Namespace) -> int:
    outputs = Outputs(arguments, backend.options)
    return _run(backend, _list(arguments, backend.options), arguments, outputs)


def audit(backend: LocalBackend, arguments: Namespace) -> int:
    outputs = Outputs(arguments, backend.options)
    return _run(backend, audit_inputs.for_audit(arguments.inputs), arguments, outputs)


def _run(backend: LocalBackend, job_input: JobInput, arguments: Namespace, outputs: Outputs) -> int:
    earlier = None
    with suppress(JobNotFoundError):
        earlier = backend.status(arguments.job) if arguments.job else None
    job = _submit(backend, job_input, arguments.job)
    if earlier and earlier.state is JobState.DONE:
        tell(f"Job {job} finished at {earlier.finished_at}; these are its results. To check anew, use a new name.")
    elif earlier:
        tell(f"Resuming job {job} with its original options: {earlier.finished:,} of {earlier.total:,} are done.")
    return finish(backend, job, outputs, backend.options.fail_on)


def _submit(backend: LocalBackend, job_input: JobInput, name: str | None) -> str:
    try:
        return backend.submit_input(job_input, backend.options, name)
    except KeyboardInterrupt:
        tell("The input had not been stored in full, so nothing was checked. Run the command again.")
        raise


def recheck(backend: LocalBackend, arguments: Namespace) -> int:
    outputs = Outputs(arguments, backend.options)
    return finish(backend, backend.recheck(arguments.old, arguments.job, given_options(arguments)), outputs)


def resume(backend: LocalBackend, arguments: Namespace) -> int:
    outputs = Outputs(arguments, backend.options)
    backend.resume(arguments.job)
    return finish(backend, arguments.job, outputs, arguments.fail_on and backend.options.fail_on)


def _list(arguments: Namespace, options: Options) -> JobInput:
    reading = Reading.of(
        arguments.column, arguments.expect_column, arguments.expect_status_column, arguments.keep_workbook
    )
    return job_inputs.for_list(arguments.inputs, reading.with_options(options))


def require_list_or_site(arguments: Namespace) -> None:
    if bool(arguments.inputs) == bool(arguments.site):
        raise UsageError("give either inputs to check or --site URL")


def submit(backend: LocalBackend, arguments: Namespace) -> int:
    require_list_or_site(arguments)
    job_input = audit_inputs.for_audit(arguments.site) if arguments.site else _list(arguments, backend.options)
    job = _submit(backend, job_input, arguments.job)
    say(job)
    if not backend.nodes():
        tell(f"No worker is running. Start `linkcheck worker`, or do the work here with `linkcheck resume {job}`.")
    return 0


def explain(backend: LocalBackend, arguments: Namespace) -> int:
    options = {"cache": 0, "depth": 0, **SILENT} | ({"render": "always"} if arguments.screenshot else {})
    job = backend.submit(Submission([arguments.url], trace=True, options=options))
    try:
        list(waiting.follow(backend, job, {}))
        (result,) = backend.results(job, all_referrers=False)
        with backend.job(job) as found:
            screenshot = attachments.read(found, attachments.SCREENSHOT)
    finally:
        backend.delete(job)
    for number, step in enumerate(result.trace, 1):
        say(f"{number}. {step}")
    say(f"{result.verdict} ({result.reason}): {shown(result.url)}", result.verdict)
    for line in (result.detail, *(f"Warning: {notice.detail}" for notice in result.warnings)):
        say(f"  {line}")
    if result.suggestion:
        say(f"  Suggestion: {result.suggestion}")
    if arguments.screenshot:
        _save(screenshot, arguments.screenshot)
    if result.matches(backend.options.fail_on):
        return exit_status.FAILED
    return exit_status.UNFINISHED if result.verdict in (Verdict.UNKNOWN, Verdict.BLOCKED) else exit_status.CLEAN


def _save(screenshot: bytes | None, path: str) -> None:
    if screenshot is None:
        tell("There is no screenshot, since the browser showed no page.")
        return
    try:
        Path(path).write_bytes(screenshot)
    except OSError as error:
        raise UsageError(f"screenshot: can't write {path}: {error.strerror}") from None


def finish(backend: LocalBackend, job: str, outputs: Outputs, fail_on: tuple[str, ...] | None = None) -> int:
    """Waits for the job, writes its reports, and returns the exit status. `fail_on` defaults to the job's own."""
    try:
        _wait(backend, job, outputs.quiet)
    except KeyboardInterrupt:
        conclude(backend, job, outputs, fail_on)
        where = " (with the same --redis)" if backend.options.redis else ""
        tell(f"Interrupted. Nothing is lost; to go on{where}: linkcheck resume {job}")
        return exit_status.INTERRUPTED
    status = conclude(backend, job, outputs, fail_on)
    with backend.job(job) as found:
        if found.state() is JobState.CANCELLED:
            tell(f"Job {job} was cancelled. To go on: linkcheck resume {job}")
    return status


def conclude(backend: LocalBackend, job: str, outputs: Outputs, fail_on: tuple[str, ...] | None = None) -> int:
    return backend.with_retries(lambda store: outputs.conclude(stored_source.so_far(jobs.find(store, job)), fail_on))


def _wait(backend: LocalBackend, job: str, quiet: bool) -> None:
    may_lack_workers = backend.options.workers == 0
    with progress.display(quiet) as show, closing(waiting.follow(backend, job, {}, with_hosts=not quiet)) as statuses:
        for status in statuses:
            show(status)
            if may_lack_workers and status.elapsed_s > _NO_WORKER_HINT_AFTER and not status.finished:
                may_lack_workers = False
                if not backend.nodes():
                    tell("Waiting for a worker: none is running, and --workers is 0.")
