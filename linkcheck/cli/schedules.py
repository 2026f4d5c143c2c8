"""The `schedule` commands."""

from argparse import Namespace

from linkcheck.cli import runs
from linkcheck.cli.outputs import Outputs
from linkcheck.cli.terminal import say, table, tell
from linkcheck.core.model.jobs import Schedule
from linkcheck.reports.json_lines import encode
from linkcheck.service.local_backend import LocalBackend


def add(backend: LocalBackend, arguments: Namespace) -> int:
    job_input = runs.list_or_site(arguments, backend.options)
    schedule = backend.schedule_input(arguments.name, job_input, backend.options, arguments.cron, arguments.timezone)
    say(f"Schedule {schedule.name} is first due at {schedule.next_run_at}.")
    if not backend.nodes():
        tell("No worker is running. A schedule fires only while `linkcheck worker` or `linkcheck serve` runs.")
    return 0


def list_schedules(backend: LocalBackend, arguments: Namespace) -> int:
    def row(each: Schedule) -> tuple[str, ...]:
        last = f"{each.runs[0].id} ({each.runs[0].tally})" if each.runs else "none"
        return each.name, each.cron, each.timezone, each.next_run_at, ", ".join(each.sources), last

    found = backend.schedules()
    if arguments.json:
        print(encode(found))
    elif found:
        table(("NAME", "CRON", "TIMEZONE", "NEXT", "INPUT", "LAST RUN"), map(row, found))
    else:
        say("There are no schedules.")
    return 0


def remove(backend: LocalBackend, arguments: Namespace) -> int:
    backend.remove_schedule(arguments.name)
    say(f"Schedule {arguments.name} is removed.")
    return 0


def run(backend: LocalBackend, arguments: Namespace) -> int:
    outputs = Outputs(arguments, backend.options)
    job = backend.run_schedule(arguments.name)
    return runs.finish(backend, job, outputs, arguments.fail_on and backend.options.fail_on)
