"""The `history` command."""

from argparse import Namespace

from linkcheck.cli.terminal import say, table
from linkcheck.core import urls
from linkcheck.core.model.results import shown
from linkcheck.reports.json_lines import encode
from linkcheck.service.local_backend import LocalBackend


def show(backend: LocalBackend, arguments: Namespace) -> int:
    spells = backend.history(arguments.url, arguments.schedule)
    if arguments.format == "json":
        print(encode(spells))
    elif spells:
        rows = ((each.verdict, each.reason, each.first, each.last, f"{each.checks:,}") for each in spells)
        table(("VERDICT", "REASON", "FIRST", "LAST", "CHECKS"), rows)
    else:
        hint = "" if arguments.schedule else " For one that was made with a login, give that login, or --schedule."
        say(f"No check of {shown(urls.normalise(arguments.url))} is remembered.{hint}")
    return 0
