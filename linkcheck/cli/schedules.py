"""The `schedule` commands."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from linkcheck.cli import runs
from linkcheck.cli.outputs import Outputs
from linkcheck.cli.parser import given_options
from linkcheck.cli.terminal import say, table, tell
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.results import iso_time
from linkcheck.core.model.schedules import Schedule
from linkcheck.core.options.declarations import JOB_OPTIONS
from linkcheck.core.text import counted
from linkcheck.monitoring.schedules import managing, schedule_file, tables
from linkcheck.monitoring.schedules import settings as schedule_settings
from linkcheck.monitoring.schedules.settings import Settings
from linkcheck.monitoring.sending import delivery
from linkcheck.reports import formats
from linkcheck.reports.json_lines import encode
from linkcheck.service.local_backend import LocalBackend
from linkcheck.store import keys
from linkcheck.store.due_queue import DueQueue

_RUNS_SHOWN = 8


def _own_keys(arguments: Namespace) -> dict[str, Any]:
    given = {name: getattr(arguments, name, None) for name in tables.OWN_KEYS}
    return given | {"site": arguments.site or None}


def add(backend: LocalBackend, arguments: Namespace) -> int:
    runs.require_list_or_site(arguments)
    settings = Settings.blank(arguments.name, backend.options)
    tables.change(settings, _own_keys(arguments), arguments.inputs)
    say(f"Schedule {backend.add_settings(settings).name} {tables.summary(settings)}.")
    if settings.job_input.seeds.count == 1 and not settings.job_input.places:
        tell("It checks only that link. --site would audit its site, and --reread would read it as a list.")
    _hint_at_workers(backend)
    return 0


def _hint_at_workers(backend: LocalBackend) -> None:
    if not backend.nodes():
        tell("No worker is running. A schedule fires only while `linkcheck worker` or `linkcheck serve` runs.")


def edit(backend: LocalBackend, arguments: Namespace) -> int:
    flags = {name.replace("-", "_"): value for name, value in given_options(arguments).items()}
    given = _own_keys(arguments) | {name: value for name, value in flags.items() if name in JOB_OPTIONS}
    if not (arguments.inputs or arguments.unset or any(value is not None for value in given.values())):
        raise UsageError("name what to change, as in --cron '0 3 * * 2'; see `linkcheck schedule edit --help`")
    unset = [name.strip() for names in arguments.unset for name in names.split(",")]
    lines = backend.change_schedule(arguments.name, given, unset, arguments.inputs)
    say(f"Schedule {arguments.name} is {'changed:' if lines else 'unchanged.'}")
    for line in lines:
        say(f"  {line}")
    return 0


def pause(backend: LocalBackend, arguments: Namespace) -> int:
    backend.change_schedule(arguments.name, {"paused": True})
    say(f"Schedule {arguments.name} is paused. To go on: linkcheck schedule resume {arguments.name}")
    return 0


def resume(backend: LocalBackend, arguments: Namespace) -> int:
    backend.change_schedule(arguments.name, {"paused": False})
    say(f"Schedule {arguments.name} is next due at {backend.schedule(arguments.name).next_run_at}.")
    return 0


def apply(backend: LocalBackend, arguments: Namespace) -> int:
    with backend.opened() as store:
        steps = schedule_file.apply(store, Path(arguments.file), backend.options, arguments.prune, arguments.dry_run)
    for step in steps:
        lack = "not in the file, and kept; --prune removes it"
        say(f"{step.name}: {lack if step.action == 'kept' else step.action}")
        for line in step.lines:
            say(f"  {line}")
    if arguments.dry_run:
        say("This was a dry run, so nothing has changed.")
    else:
        _hint_at_workers(backend)
    return 0


def export(backend: LocalBackend, arguments: Namespace) -> int:
    with backend.opened() as store:
        text = schedule_file.export(store, arguments.names)
    if not text:
        raise UsageError("there are no schedules to export")
    formats.check_writable(arguments.output)
    with formats.destination(arguments.output) as out:
        out.write(text.encode())
    return 0


def show(backend: LocalBackend, arguments: Namespace) -> int:
    with backend.opened() as store:
        schedule, settings = managing.describe(store, arguments.name), schedule_settings.load(store, arguments.name)
    if arguments.json:
        print(encode({**vars(schedule), "settings": tables.shown(settings), "accepted": settings.accepted}))
        return 0
    when = "is paused" if schedule.paused else f"is next due at {schedule.next_run_at}"
    say(f"Schedule {schedule.name} {when}: {', '.join(schedule.sources)}")
    for name, value in tables.shown(settings).items():
        say(f"  {name} = {counted(len(value), 'URL') if name == 'urls' else encode(value)}")
    if settings.accepted:
        say(f"{counted(len(settings.accepted), 'finding is', 'findings are')} accepted.")
    if schedule.trend:
        rows = [
            (run.job, run.total, "?" if run.is_blind else run.failing, run.new, run.fixed)
            for run in schedule.trend[:_RUNS_SHOWN]
        ]
        table(("RUN", "LINKS", "FAILING", "NEW", "FIXED"), rows)
    _say_problems(schedule)
    return 0


def _say_problems(schedule: Schedule, prefix: str = "") -> None:
    for problem in (*schedule.troubles, *schedule.unsent):
        say(f"{prefix}{problem}", "loud")


def list_schedules(backend: LocalBackend, arguments: Namespace) -> int:
    def row(each: Schedule) -> tuple[str, ...]:
        last = f"{each.runs[0].id} ({each.runs[0].tally})" if each.runs else "none"
        return each.name, each.cron, each.timezone, each.next_run_at or "paused", ", ".join(each.sources), last

    found = backend.schedules()
    if arguments.json:
        print(encode(found))
    elif found:
        table(("NAME", "CRON", "TIMEZONE", "NEXT", "INPUT", "LAST RUN"), map(row, found))
        for each in found:
            _say_problems(each, f"{each.name}: ")
    else:
        say("There are no schedules.")
    return 0


def remove(backend: LocalBackend, arguments: Namespace) -> int:
    backend.remove_schedule(arguments.name)
    say(f"Schedule {arguments.name} is removed.")
    return 0


def run(backend: LocalBackend, arguments: Namespace) -> int:
    outputs = Outputs(arguments, backend.options)
    name = backend.run_schedule(arguments.name)
    status = runs.finish(backend, name, outputs, arguments.fail_on and backend.options.fail_on)
    with backend.job(name) as job:
        wait = DueQueue(job.store, keys.REVIEWS).due_in(job.uid)
        if wait is not None and not outputs.quiet:
            lack = "" if backend.nodes() else " No worker is running for that, so it may wait for the next run."
            tell(f"Nobody is told before the second look, at {iso_time(job.store.now() + wait)}.{lack}")
        for problem in delivery.why_unsent(job.store, job.spec().schedule, job.uid):
            tell(problem)
    return status
