"""The `fix` command. Only the diff goes to standard output; all messages go to standard error."""

import os
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace

from linkcheck.cli.terminal import say, tell
from linkcheck.core import urls
from linkcheck.core.model.results import Result, shown
from linkcheck.core.options.declarations import Options
from linkcheck.core.text import counted, excerpt
from linkcheck.jobs.assessment import exit_status
from linkcheck.repository import walking
from linkcheck.repository.fixing import editing, planning
from linkcheck.repository.fixing.planning import MendedFile, Plan
from linkcheck.repository.fixing.web_links import Ask
from linkcheck.repository.tree import is_within, uri

_COLOURS = {"-": "broken", "+": "ok", "@": "quiet"}


def run(options: Options, arguments: Namespace) -> int:
    paths = [*map(walking.checked_path, arguments.inputs)]
    with ExitStack() as stack:
        ask = None if options.offline or options.internal_only else _url_checker(stack, options, arguments.quiet)
        plan = planning.make(paths, options, ask)
    done = [file for file in plan.files if not arguments.write or _write(file)]
    for file in done:
        top = os.getcwd() if is_within(file.path, os.getcwd()) else plan.survey.top_of(file.path)
        _show(editing.diff(os.path.relpath(file.path, top), file.old, file.new))
    if not arguments.quiet:
        _summarise(plan, done, arguments.write)
    is_pending = not arguments.write and any(file.mends_broken for file in plan.files)
    if len(done) < len(plan.files):
        return exit_status.UNFINISHED
    if is_pending or any(each.is_broken for each in plan.leftovers):
        return exit_status.FAILED
    return exit_status.CLEAN if plan.is_whole else exit_status.UNFINISHED


def _url_checker(stack: ExitStack, options: Options, quiet: bool) -> Ask:
    """Returns a function that checks URLs in a temporary job. Redis is not started until the first call."""
    from linkcheck.cli import progress
    from linkcheck.jobs.intake import job_inputs
    from linkcheck.service import waiting
    from linkcheck.service.local_backend import LocalBackend

    backend = stack.enter_context(closing(LocalBackend(options)))
    list_options = replace(options, depth=None, webhook=(), notify=(), owner=(), baseline=None, base_url=None, remap=())

    def ask(listed: Mapping[str, Collection[str]]) -> list[Result]:
        job_input = replace(job_inputs.for_urls(listed), keeps_titles=True, may_bind_credentials=False)
        job_input.texts = listed if options.suggest_moved else {}
        job = backend.submit_input(job_input, list_options, None)
        try:
            with progress.display(quiet) as show, closing(waiting.follow(backend, job, {})) as statuses:
                for status in statuses:
                    show(status)
            for notice in () if quiet else status.notices:
                tell(f"Note: {notice}")
            return list(backend.results(job, all_referrers=False))
        finally:
            backend.delete(job)

    return ask


def _write(file: MendedFile) -> bool:
    name = shown(uri(file.path))
    try:
        if not os.access(file.path, os.W_OK):
            tell(f"linkcheck: {name} is read-only, and is left as it is")
        elif editing.replace(file.path, file.old, file.new):
            return True
        else:
            tell(f"linkcheck: {name} has changed since it was read, and is left as it is")
    except OSError as error:
        tell(f"linkcheck: can't write {name}: {error.strerror}")
    return False


def _show(diff: bytes) -> None:
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(diff)
        return
    for line in diff.decode(errors="replace").replace("\r\n", "\n").removesuffix("\n").split("\n"):
        say(line.expandtabs(4), _COLOURS.get(line[:1], ""))


def _summarise(plan: Plan, done: list[MendedFile], has_written: bool) -> None:
    sys.stdout.flush()
    if plan.leftovers:
        tell(f"Left for you ({len(plan.leftovers):,}):")
    for each in plan.leftovers:
        tell(f"  {shown(uri(each.path))}:{each.line or 1}: {excerpt(urls.without_password(each.written), 200)}")
        say(f"    {each.why}", "quiet", sys.stderr)
    for url, row in plan.survey.rows.items():
        if row and row.reason == "unreadable":
            tell(f"Note: {shown(url)} was not read. {row.detail}")
    for note in plan.survey.notes.values():
        tell(f"Note: {note}")
    kinds = sum((file.kinds for file in done), Counter[str]())
    amount = f"{counted(kinds.total(), 'link')} in {counted(len(done), 'file')}"
    tally = ", ".join(f"{kind}: {count:,}" for kind, count in kinds.most_common())
    if not done:
        tell("Nothing was mended." if plan.leftovers or plan.files else "There is nothing to mend.")
    else:
        tell(f"Mended {amount} ({tally})." if has_written else f"--write would mend {amount} ({tally}).")
