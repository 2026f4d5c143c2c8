"""`Settings`: all that a user sets of a schedule. It is loaded whole, changed in memory, and saved whole."""

import secrets
import time
from collections.abc import Collection
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import msgspec

from linkcheck.core import cron, urls
from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.jobs import checked_name
from linkcheck.core.model.seeds import Seeds
from linkcheck.core.options.declarations import JOB_OPTIONS, Options
from linkcheck.inputs.reading import Reading
from linkcheck.jobs.assessment import accepted_file
from linkcheck.jobs.intake import submitting
from linkcheck.jobs.intake.job_inputs import JobInput
from linkcheck.reports.look import Look
from linkcheck.store import schedules
from linkcheck.store.connection import Store
from linkcheck.store.schedules import StoredSchedule

LONGEST_NAME = 70  # leaves room for the timestamp in a run's name
# Once saved, these options are in the tables of `hosts` for the site's origins, under these keys.
_BOUND_LOGINS: dict[str, dict[str, Any]] = {
    "header": {"headers": {}},
    "cookie": {"cookies": {}},
    "basic_auth": {"basic_auth": None},
}


@dataclass
class Settings:
    name: str
    cron: str
    timezone: str
    job_input: JobInput
    options: Options
    paused: bool = False
    accepted: list[AcceptedLink] = field(default_factory=list)
    logo: bytes = b""
    public_targets: bool = False
    applied: list[str] = field(default_factory=list)
    salt: str = field(default_factory=lambda: secrets.token_hex(16), repr=False)

    @classmethod
    def blank(cls, name: str, options: Options) -> Self:
        return cls(name, "", "UTC", JobInput([]), options)

    def accept(self, added: Collection[AcceptedLink], removed: Collection[str] = ()) -> None:
        self.accepted = with_entries(self.accepted, added, removed)

    def unset(self, names: Collection[str], usual: Options) -> None:
        """Gives these options the values that a new schedule would have."""
        for name in (each.replace("-", "_") for each in names):
            if name not in JOB_OPTIONS:
                raise UsageError(f"unset: {name[:60]!r} is not an option of a schedule")
            if cleared := _BOUND_LOGINS.get(name):
                hosts = self.options.hosts.items()
                kept = {host: replace(rule, **cleared) if "://" in host else rule for host, rule in hosts}
                kept = {host: rule for host, rule in kept.items() if rule.has_secrets or "://" not in host}
                self.options = replace(self.options, hosts=kept)
            else:
                self.options = replace(self.options, **{name: getattr(usual, name)})
            self.logo = b"" if name == "logo" else self.logo

    def check(self) -> None:
        """Raises if a setting is wrong. Otherwise brings them into their stored form, and reads the files they name."""
        self.name = checked_name(self.name)
        if len(self.name) > LONGEST_NAME:
            raise UsageError(f"name: a schedule's may have up to {LONGEST_NAME} characters")
        if self.job_input.paths:
            raise UsageError("a schedule can't audit files, since the workers don't see them; give a URL")
        if not self.job_input.sources:
            raise UsageError("give a site to audit, or files or urls to check")
        if not self.cron.strip():
            raise UsageError("cron: say when it runs, as in '0 3 * * 1'")
        self.cron, self.timezone = " ".join(self.cron.split()), self.timezone.strip()
        cron.next_due(self.cron, self.timezone, time.time())
        if logo := Look.of(self.options).logo:
            self.logo = logo.content
        if self.options.accepted:
            self.accept(accepted_file.load(self.options.accepted))
        kept = submitting.spec_of(self.job_input, self.options).stored_options
        self.options = Options().updated(kept | {"baseline": None, "append": self.options.append})
        self.job_input.starts = [*map(urls.without_userinfo, self.job_input.starts)]


def usual_options(node: Options) -> Options:
    """What is inherited from a machine. Not its logins, which would go to whichever site is checked."""
    return replace(node, header=(), cookie=(), basic_auth=None)


def with_entries(
    entries: Collection[AcceptedLink], added: Collection[AcceptedLink], removed: Collection[str] = ()
) -> list[AcceptedLink]:
    by_url = {entry.url: entry for entry in (*entries, *added)}
    return [by_url[url] for url in sorted(by_url.keys() - {urls.without_userinfo(url) for url in removed})]


def load(store: Store, name: str) -> Settings:
    stored = schedules.find(store, name)
    name = stored.name
    job_input = JobInput(
        stored.sources,
        Seeds(schedules.packed_input(store, name)),
        stored.starts,
        places=stored.places,
        reading=msgspec.convert(stored.reading, Reading),
        is_reread=stored.reread,
        is_from_the_web=stored.is_from_the_web,
        public_only=stored.public_only,
    )
    return Settings(
        name,
        stored.cron,
        stored.timezone,
        job_input,
        Options().updated(schedules.options_of(store, stored)),
        stored.paused,
        stored.accepted,
        schedules.logo(store, name),
        stored.has_public_targets,
        stored.applied,
        stored.salt,
    )


def save(store: Store, settings: Settings) -> None:
    """The settings must have been checked, and the caller must hold the schedule's lock."""
    name, job_input = settings.name, settings.job_input
    old = schedules.find(store, name) if schedules.exists(store, name) else None
    keeps_its_time = old and (old.cron, old.timezone, old.paused) == (settings.cron, settings.timezone, False)
    stored = StoredSchedule(
        name,
        settings.cron,
        settings.timezone,
        job_input.sources,
        job_input.starts,
        settings.options.for_job(),
        job_input.public_only,
        settings.accepted,
        settings.public_targets,
        settings.paused,
        job_input.places,
        asdict(job_input.reading),
        job_input.is_reread,
        job_input.is_from_the_web,
        settings.applied,
        settings.salt,
    )
    due = None if keeps_its_time else cron.next_due(settings.cron, settings.timezone, store.now())
    schedules.replace_contents(store, stored, job_input.seeds.packed, due, settings.logo)
    if old and _domains(old.starts).isdisjoint(_domains(job_input.starts)):
        schedules.forget_baseline(store, name)  # or the old site's faults would stay "not seen again" for ever


def _domains(starts: Collection[str]) -> set[str]:
    return {urls.Location(url).host.removeprefix("www.") for url in starts} or {"a list"}
