"""The commands that inspect and manage stored jobs."""

from argparse import Namespace
from dataclasses import asdict

from linkcheck.cli import runs
from linkcheck.cli.outputs import Outputs
from linkcheck.cli.progress import describe_host
from linkcheck.cli.terminal import duration, say, table, tell
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.jobs import JobState, JobStatus
from linkcheck.core.model.results import shown
from linkcheck.core.text import counted
from linkcheck.jobs.assessment import exit_status, stored_source
from linkcheck.reports.json_lines import encode
from linkcheck.service.local_backend import LocalBackend
from linkcheck.store import compaction

_HOSTS_SHOWN = 5


def list_jobs(backend: LocalBackend, arguments: Namespace) -> int:
    found = backend.jobs()
    if arguments.json:
        print(encode(found))
    elif not found:
        say("There are no jobs.")
    else:
        _table(found)
    return 0


def _table(found: list[JobStatus]) -> None:
    rows = []
    for job in found:
        checked = f"{job.finished:,}/{job.total:,}"
        rows.append((job.id, job.state, checked, f"{job.failing:,}", job.created_at, ", ".join(job.sources)))
    table(("JOB", "STATE", "CHECKED", "FAILING", "STARTED", "INPUT"), rows)


def status(backend: LocalBackend, arguments: Namespace) -> int:
    job, nodes = backend.status(arguments.job) if arguments.job else None, backend.nodes()
    if arguments.json:
        print(encode((asdict(job) if job else {}) | {"nodes": nodes, "proxies": backend.proxies()}))
        return 0
    if job:
        _describe(job)
    elif running := backend.unfinished_jobs():
        _table(running)
    say(f"{counted(len(nodes), 'live node')}{':' if nodes else '.'}")
    for node in nodes:
        say(f"  {node.id}, {counted(node.open_requests, 'open request')}")
    for proxy in backend.proxies():
        say(f"Proxy {proxy.label} is {proxy.state}. {proxy.why}".strip())
    return 0


def _describe(job: JobStatus) -> None:
    say(f"Job {job.id} is {job.state}: {', '.join(job.sources)}")
    say(f"{job.finished:,} of {counted(job.total, 'URL')} after {duration(job.elapsed_s)}: {job.tally}.")
    if job.finishing:
        say(f"Finishing: {job.finishing}")
    for host in job.waiting[:_HOSTS_SHOWN]:
        say(f"Waiting for {describe_host(host)}")
    for label, amount in job.proxy_bytes.items():
        say(f"Through {label}: {amount:,} bytes")
    for notice in job.notices:
        say(f"Note: {notice}", "loud")


def report(backend: LocalBackend, arguments: Namespace) -> int:
    with backend.job(arguments.job) as job:
        if arguments.keep_workbook and not stored_source.of(job).workbook():
            raise UsageError(f"job {job.name} does not have its workbook; give --keep-workbook when checking it")
    outputs = Outputs(arguments, backend.options)
    runs.conclude(backend, arguments.job, outputs)
    return exit_status.UNFINISHED if outputs.has_failed else exit_status.CLEAN


def diff(backend: LocalBackend, arguments: Namespace) -> int:
    changes = backend.diff(arguments.old, arguments.new)
    if arguments.json:
        print(encode(changes.to_dict()))
    else:
        for kind, style in (("newly_broken", "broken"), ("fixed", "ok"), ("still_broken", "unreachable")):
            say(f"{kind.replace('_', ' ').capitalize()} ({changes.counts[kind]:,})", style)
            for change in getattr(changes, kind):
                since = f", since {change.since}" if kind == "still_broken" else ""
                say(f"  {shown(change.url)} ({change.after.reason if change.after else 'no longer there'}{since})")
    for job in map(backend.status, (arguments.old, arguments.new)):
        if job.state is not JobState.DONE or job.incomplete:
            tell(f"Note: Job {job.id} has not seen all of its input, so this comparison is partial.")
    return exit_status.FAILED if changes.newly_broken else exit_status.CLEAN


def cancel(backend: LocalBackend, arguments: Namespace) -> int:
    backend.cancel(arguments.job)
    state = backend.status(arguments.job).state
    hint = f" To go on: linkcheck resume {arguments.job}" if state is JobState.CANCELLED else ""
    say(f"Job {arguments.job} is {state}.{hint}")
    return 0


def compact(backend: LocalBackend, arguments: Namespace) -> int:
    with backend.opened() as store:
        done = compaction.compact_finished(store)
    tell(f"Compacted {counted(done, 'job')}.")
    return 0


def delete(backend: LocalBackend, arguments: Namespace) -> int:
    backend.delete(arguments.job)
    say(f"Job {arguments.job} is deleted.")
    return 0
