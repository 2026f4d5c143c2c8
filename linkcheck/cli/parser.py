"""The commands and their flags. A flag that sets an option is generated from the option's declaration."""

import argparse
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any, NoReturn

from linkcheck.core.model.errors import UsageError
from linkcheck.core.options import declaring as declared
from linkcheck.core.options.declarations import DECLARATIONS, REPORT_OPTIONS, Options
from linkcheck.core.version import VERSION
from linkcheck.reports.formats import FORMATS
from linkcheck.reports.redirects import FILE_ENDINGS

STORE = (declared.STORE,)
WORK = (*STORE, declared.NODE)
JOB = (
    *(declared.REQUESTS, declared.PACE, declared.VERDICTS, declared.CRAWL),
    *(declared.PROXIES, declared.JOB, declared.MESSAGES),
)
_RUN = (*WORK, *JOB, declared.MAIL)
_INPUT = (
    "a URL, a file of URLs (text, CSV, XLSX, JSON, sitemap, RIS, redirect rules and others), or - for standard input"
)
_EXIT = "Exit status: 0 nothing is broken; 1 something is; 2 bad usage or input; 3 not finished; 130 interrupted."


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see `{self.prog} --help`")


class Commands:
    def __init__(self, only: str | None = None) -> None:
        """`only` names the command being run. The others get no option flags, since building those takes time."""
        self._only = only
        self.top = Parser(prog="linkcheck", description="Checks lists of URLs and audits sites.", epilog=_EXIT)
        self.top.add_argument("--version", action="version", version=f"linkcheck {VERSION}")
        self.by_words: dict[tuple[str, ...], Parser] = {}
        self._groups: dict[tuple[str, ...], Any] = {(): self.top.add_subparsers(metavar="COMMAND", required=True)}
        self._add_runs()
        self._add_jobs()
        self._add_redirects()
        self._add_fleet()
        self._add_schedules()
        self._add_monitoring()
        self._add_backups()

    def parse(self, words: Sequence[str]) -> argparse.Namespace:
        for length in (2, 1):
            if command := self.by_words.get(tuple(words[:length])):
                return command.parse_intermixed_args(words[length:])  # inputs may also come after flags
        return self.top.parse_args(words or ["--help"])

    def add(
        self, name: str, handler: str, summary: str, groups: Collection[str] = STORE, report: bool = False
    ) -> Parser:
        """`handler` is "module.function" in this package. `groups` are the groups of options that get flags."""
        words = tuple(name.split())
        command: Parser = self._groups[words[:-1]].add_parser(
            words[-1], help=summary, description=f"{summary}.", allow_abbrev=False
        )
        command.set_defaults(handler=handler)
        command.add_argument(
            "--config", metavar="FILE", help="a TOML file of options (default: linkcheck.toml if present)"
        )
        if report:
            _add_report_flags(command)
        if self._only in (None, words[0]):
            _add_option_flags(command, groups, REPORT_OPTIONS if report else ())
        self.by_words[words] = command
        return command

    def _add_runs(self) -> None:
        check = self.add("check", "runs.check", "Check URLs and files of URLs", _RUN, report=True)
        check.add_argument("inputs", nargs="+", metavar="INPUT", help=_INPUT)
        summary = "Crawl a site, or read local files, and check every link"
        audit = self.add("audit", "auditing.audit", summary, (*_RUN, declared.FILES), report=True)
        audit.add_argument(
            "inputs", nargs="+", metavar="URL_OR_PATH", help="a start URL, a folder, a document, or a quoted glob"
        )
        groups = (*WORK, declared.REQUESTS, declared.PACE, declared.VERDICTS, declared.PROXIES, declared.FILES)
        fix = self.add("fix", "fixing.run", "Mend the links in files: print a diff, or apply it", groups)
        fix.add_argument("inputs", nargs="+", metavar="PATH", help="a folder, a document, or a quoted glob")
        fix.add_argument("--write", action="store_true", help="change the files")
        fix.add_argument("-q", "--quiet", action="store_true", help="show neither progress nor summary")
        _add_option_flags(fix, (), ["internal_only"])
        explain = self.add(
            "explain", "runs.explain", "Show every hop, try and piece of evidence for one link", (*WORK, *JOB)
        )
        explain.add_argument("url", metavar="URL")
        explain.add_argument("--screenshot", metavar="FILE", help="Render the page, and save what is shown as a PNG")
        recheck = self.add("recheck", "runs.recheck", "Try again what was not ok in a job", _RUN, report=True)
        recheck.add_argument("old", metavar="JOB")
        submit = self.add(
            "submit", "runs.submit", "Start a job for the workers, and print its id", (*STORE, *JOB, declared.FILES)
        )
        _add_list_or_site(submit)
        resume = self.add(
            "resume", "runs.resume", "Finish an interrupted or cancelled job", (*WORK, declared.MAIL), report=True
        )
        resume.add_argument("job", metavar="JOB")
        _add_option_flags(resume, (), ["fail_on"])
        _add_column(check)
        _add_option_flags(check, (), ["base_url"])
        for command in (check, audit, recheck, submit):
            command.add_argument("--job", metavar="NAME", help="the job's name; with the same input again, it resumes")

    def _add_jobs(self) -> None:
        jobs = self.add("jobs", "jobs.list_jobs", "List the jobs")
        status = self.add("status", "jobs.status", "Show a job's progress, and the live nodes")
        status.add_argument("job", metavar="JOB", nargs="?")
        report = self.add("report", "jobs.report", "Write a job's report, finished or not", report=True)
        report.add_argument(
            "--keep-workbook", action="store_true", help="insist that the XLSX report is the input itself"
        )
        diff = self.add("diff", "jobs.diff", "Compare two jobs; exit 1 if anything is newly broken")
        diff.add_argument("old", metavar="OLD")
        diff.add_argument("new", metavar="NEW")
        accept = self.add("accept", "accepting.accept", "Write findings to the accepted file, so that they fail no run")
        accept.add_argument("job", metavar="JOB", help="a job, or a JSON Lines report")
        accept.add_argument(
            "urls", nargs="*", default=[], metavar="URL", help="the links to accept (default: all that fail)"
        )
        accept.add_argument("--note", default="", metavar="TEXT", help="why they are accepted")
        accept.add_argument("--until", metavar="DATE", help="their last day, such as 2030-12-31")
        _add_option_flags(accept, (), ["accepted"])
        cancel = self.add("cancel", "jobs.cancel", "Stop a job, and keep its results")
        delete = self.add("delete", "jobs.delete", "Delete a job and its results")
        self.add("compact", "jobs.compact", "Store large finished jobs compactly now, as workers do every ten minutes")
        for command in (report, cancel, delete):
            command.add_argument("job", metavar="JOB")
        for command in (jobs, status, diff):
            command.add_argument("--json", action="store_true", help="print JSON")

    def _add_redirects(self) -> None:
        summary = "Write redirects from an audited site's gone pages to their successors"
        redirects = self.add("redirects", "redirects.write", summary)
        redirects.add_argument("job", metavar="JOB", help="a finished audit of a site")
        formats = "a redirect map for `check` (the default), or a server's rules"
        redirects.add_argument("--format", choices=FILE_ENDINGS, default="csv", help=formats)
        redirects.add_argument("--unsure", action="store_true", help="write the unsure ones in place of the sure ones")
        redirects.add_argument("-o", "--output", default="-", metavar="FILE", help="(default: standard output)")
        redirects.add_argument("-q", "--quiet", action="store_true", help="show no summary")

    def _add_fleet(self) -> None:
        self.add("worker", "fleet.worker", "Work on all jobs and fire schedules, until stopped", _RUN)
        serve = self.add("serve", "fleet.serve", "Run the REST API and the dashboard", _RUN)
        serve.add_argument("--host", default="127.0.0.1", help="the address to listen on; any but loopback needs a key")
        serve.add_argument("--port", type=int, default=8080, help="(default: 8080)")
        serve.add_argument(
            "--api-key", metavar="KEY", help="better given as LINKCHECK_API_KEY, since arguments are public"
        )
        serve.add_argument(
            "--allow-host", action="append", default=[], metavar="NAME", help="a name under which it is reached"
        )
        serve.add_argument("--max-upload", default="100MB", metavar="SIZE", help="the largest request (default: 100MB)")

    def _add_group(self, name: str, summary: str) -> None:
        group = self._groups[()].add_parser(name, help=summary)
        self._groups[name,] = group.add_subparsers(metavar="ACTION", required=True)

    def _add_schedules(self) -> None:
        self._add_group("schedule", "Manage recurring jobs")
        sets = (*STORE, *JOB, declared.MAIL)
        add = self.add("schedule add", "schedules.add", "Store a list or a site to be checked again and again", sets)
        edit = self.add("schedule edit", "schedules.edit", "Change a schedule, and keep its history", sets)
        show = self.add("schedule show", "schedules.show", "Show a schedule's settings, runs and problems")
        pause = self.add("schedule pause", "schedules.pause", "Start no runs of a schedule until it is resumed")
        resume = self.add("schedule resume", "schedules.resume", "Let a paused schedule run again")
        remove = self.add("schedule remove", "schedules.remove", "Remove a schedule, and keep its jobs")
        summary = "Run a schedule now, and wait for it"
        run = self.add("schedule run", "schedules.run", summary, (*WORK, declared.MAIL), report=True)
        _add_option_flags(run, (), ["fail_on"])
        for command in (add, edit, show, pause, resume, remove, run):
            command.add_argument("name", metavar="NAME")
        for command in (add, edit):
            _add_list_or_site(command)
            _add_option_flags(command, (), ["base_url"])
            reread = "read the inputs, which are paths or URLs of lists, anew for each run"
            command.add_argument("--reread", action=argparse.BooleanOptionalAction, help=reread)
            command.add_argument("--cron", required=command is add, metavar="EXPR", help="when, such as '0 3 * * 1'")
            command.add_argument("--timezone", metavar="ZONE", help="such as Europe/Berlin (at first: UTC)")
        edit.add_argument("--unset", action="append", default=[], metavar="OPTION", help="reset an option (repeatable)")
        edit.set_defaults(keep_workbook=None)
        listing = self.add("schedule list", "schedules.list_schedules", "List the schedules")
        for command in (listing, show):
            command.add_argument("--json", action="store_true", help="print JSON")
        summary = "Add and change schedules as a file has them"
        apply = self.add("schedule apply", "schedules.apply", summary, (*STORE, declared.MAIL))
        apply.add_argument("file", metavar="FILE")
        apply.add_argument("--dry-run", action="store_true", help="only show what would change")
        apply.add_argument("--prune", action="store_true", help="remove the schedules and options that it lacks")
        export = self.add("schedule export", "schedules.export", "Write schedules as a file, without their secrets")
        export.add_argument("names", nargs="*", default=[], metavar="NAME", help="(default: all)")
        export.add_argument("-o", "--output", default="-", metavar="FILE", help="(default: standard output)")

    def _add_monitoring(self) -> None:
        history = self.add("history", "history.show", "Show what each check of a link has found")
        history.add_argument("url", metavar="URL")
        history.add_argument("--schedule", metavar="NAME", help="only that schedule's checks")
        history.add_argument("--format", choices=("table", "json"), default="table")
        _add_option_flags(history, (), ["header", "cookie", "basic_auth"])
        self._add_group("key", "Manage the keys with which clients see their own schedules")
        add = self.add("key add", "client_keys.add", "Make a key that opens the named schedules, and print it")
        add.add_argument("schedules", nargs="+", metavar="SCHEDULE")
        add.add_argument("--label", default="", metavar="TEXT", help="whose it is")
        add.add_argument("--may-accept", action="store_true", help="it may also accept findings, and not only read")
        _add_option_flags(add, (), ["dashboard_url"])
        listing = self.add("key list", "client_keys.list_keys", "List the keys")
        listing.add_argument("--json", action="store_true", help="print JSON")
        self.add("key revoke", "client_keys.revoke", "End a key, and its link").add_argument("id", metavar="ID")

    def _add_backups(self) -> None:
        backup = self.add("backup", "backups.backup", "Copy all jobs and schedules, with their secrets, to a file")
        restore = self.add("restore", "backups.restore", "Add a backup's jobs and schedules to those that are stored")
        restore.add_argument("--replace", action="store_true", help="replace jobs and schedules of the same names")
        for command in (backup, restore):
            command.add_argument("file", metavar="FILE")
            command.add_argument("--schedule", metavar="NAME", help="only this schedule and its runs")


def _add_column(command: Parser) -> None:
    group = command.add_argument_group("Tables")
    group.add_argument(
        "--column", action="append", metavar="NAME", help="a column of URLs, by heading, letter or number (repeatable)"
    )
    group.add_argument("--expect-column", metavar="NAME", help="in a redirect map, where each URL should end")
    group.add_argument("--expect-status-column", metavar="NAME", help="in a redirect map, how each URL should answer")
    group.add_argument(
        "--keep-workbook", action="store_true", help="the XLSX report is the input itself, with columns appended"
    )
    _add_option_flags(command, (declared.LISTS,))


def _add_list_or_site(command: Parser) -> None:
    command.add_argument("inputs", nargs="*", metavar="INPUT", help=_INPUT)
    command.add_argument(
        "--site", action="append", default=[], metavar="URL", help="audit this site, in place of a list"
    )
    _add_column(command)


def _add_report_flags(command: Parser) -> None:
    group = command.add_argument_group("Reports")
    group.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        metavar="FILE",
        help="write a report; the format follows the extension (repeatable)",
    )
    group.add_argument(
        "--format",
        choices=FORMATS,
        metavar="|".join(FORMATS),
        help="the report's format; without -o, it goes to standard output",
    )
    group.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="WHAT",
        help="keep only these verdicts, reasons or warnings, or what is new, still, fixed or accepted",
    )
    group.add_argument(
        "--all-referrers", action="store_true", help="list every place of a link that needs attention, and not 20"
    )
    group.add_argument("-q", "--quiet", action="store_true", help="show neither progress nor summary")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def shown_default(name: str) -> str:
    default = getattr(Options, name, None)
    if isinstance(default, bool):
        return "on" if default else "off"
    if isinstance(default, int | float):
        units = {"DURATION": (("d", 86_400), ("m", 60)), "SIZE": (("MB", 10**6),)}.get(DECLARATIONS[name].metavar, ())
        return next((f"{default / size:g}{unit}" for unit, size in units if default >= size), f"{default:g}")
    return ",".join(default) if isinstance(default, tuple) else default if isinstance(default, str) else ""


def _add_option_flags(command: Parser, groups: Collection[str], names: Collection[str] = ()) -> None:
    section = cache(command.add_argument_group)  # one help section for each group
    for name, option in DECLARATIONS.items():
        if not option.flag or not (option.group in groups or name in names):
            continue
        default, shown = getattr(Options, name), shown_default(name)
        details: dict[str, Any] = {"metavar": option.metavar}
        if isinstance(default, bool):
            details = {"action": argparse.BooleanOptionalAction}
        elif isinstance(default, tuple) and name != "proxies":
            details["action"] = "append"
        described = f"{option.help} (default: {shown})" if shown else option.help
        section(option.group).add_argument(flag(name), default=None, help=described, **details)


def given_options(arguments: argparse.Namespace) -> dict[str, object]:
    return {
        name.replace("_", "-"): value
        for name, value in vars(arguments).items()
        if name in DECLARATIONS and value is not None
    }
