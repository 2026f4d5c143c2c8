"""The `backup` and `restore` commands."""

from argparse import Namespace

from linkcheck.cli.terminal import say, tell
from linkcheck.core.model.jobs import name_as_text
from linkcheck.core.text import counted
from linkcheck.service.local_backend import LocalBackend
from linkcheck.store.backups import backup as backing_up
from linkcheck.store.backups import backup_file
from linkcheck.store.backups import restore as restoring
from linkcheck.store.backups.backup_file import Unit


def backup(backend: LocalBackend, arguments: Namespace) -> int:
    with backend.opened() as store:
        units, left_out = backing_up.write(store, arguments.file, arguments.schedule)
    say(f"Wrote {_tally(units)} to {arguments.file}.")
    say("Any passwords, cookies and other secrets are in it unencrypted, so only you may read it (mode 0600).")
    for name in left_out:
        tell(f"Job {name} is left out: it has not read all of its input, so a copy could not finish.")
    return 0


def restore(backend: LocalBackend, arguments: Namespace) -> int:
    with backup_file.reading(arguments.file) as file, backend.opened() as store:
        units = restoring.restore(
            store, file, arguments.schedule and name_as_text(arguments.schedule), arguments.replace
        )
    say(f"Restored {_tally(units)}.")
    for unit in units:
        if unit.is_unfinished and not unit.schedule:  # a schedule's jobs are left to the workers
            say(f"Job {unit.name} is unfinished. To go on: linkcheck resume {unit.name}")
    return 0


def _tally(units: list[Unit]) -> str:
    return " and ".join(counted(sum(unit.kind == kind for unit in units), kind) for kind in ("job", "schedule"))
