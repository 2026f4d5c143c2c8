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
from linkcheck.core.options import logins
from linkcheck.core.options.declarations import JOB_OPTIONS, Options
from linkcheck.core.options.host_rules import NO_RULE
from linkcheck.inputs.reading import Reading
from linkcheck.jobs.assessment import accepted_file
from linkcheck.jobs.intake import submitting
from linkcheck.jobs.intake.job_inputs import JobInput
from linkcheck.reports.look import Look
from linkcheck.store import schedules
from linkcheck.store.connection import Store
from linkcheck.store.schedules import StoredSchedule
from linkcheck.store.vault import PLACES

LONGEST_NAME = 70  # leaves room for the timestamp in a run's name
# These options go to whichever site is checked. An upgraded schedule has them in `hosts`, under these keys.
LOGINS: dict[str, dict[str, Any]] = {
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

    def accept(self, added: Collection[AcceptedLink]) -> None:
        self.accepted = with_entries(self.accepted, added)

    def unset(self, names: Collection[str], usual: Options) -> None:
        """Gives these options the values that a new schedule would have."""
        for name in (each.replace("-", "_") for each in names):
            if name not in JOB_OPTIONS:
                raise UsageError(f"unset: {name[:60]!r} is not an option of a schedule")
            if name in LOGINS and self.options.hosts:
                self._clear_own_tables(LOGINS[name])
            self.options = replace(self.options, **{name: getattr(usual, name)})
            self.logo = b"" if name == "logo" else self.logo

    def _clear_own_tables(self, cleared: dict[str, Any]) -> None:
        """Changes the tables in `hosts` that are for the audited sites, or for a list's one host."""
        own = {*map(_host, self.job_input.starts or self.job_input.seeds.urls())}
        if self.job_input.starts or len(own) == 1:
            hosts = self.options.hosts.items()
            rules = {name: replace(rule, **cleared) if _host(name) in own else rule for name, rule in hosts}
            self.options = replace(self.options, hosts={name: rule for name, rule in rules.items() if rule != NO_RULE})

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
        if self.job_input.is_reread and self._logins:  # whoever edits the list would decide where they go
            raise UsageError('a list that is read anew takes a login only for a named host, under [hosts."NAME"]')
        submitting.spec_of(self.job_input, self.options)
        starts = [url for url in self.job_input.starts if urls.has_userinfo(url)]
        hosts = logins.bind(usual_options(self.options), starts, ()).hosts  # takes their passwords
        self.options = replace(self.options, hosts=hosts, baseline=None, accepted=None, logo=None)
        self.job_input.starts = [*map(urls.without_userinfo, self.job_input.starts)]

    @property
    def _logins(self) -> dict[str, object]:
        return {name: value for name in LOGINS if (value := getattr(self.options, name))}

    def require_own_logins(self, old: Self, given: Collection[str] = ()) -> None:
        """Raises if a login would move to another site along with the schedule, unless it is among the `given` keys."""
        kept = [name for name, value in self._logins.items() if old._logins.get(name) == value and name not in given]
        if kept and not self._origins() <= old._origins():
            raise UsageError(f"its {kept[0]} is for the site that it checked so far; unset that, or give a new one")

    def _origins(self) -> set[str]:
        return set(
            logins.bind(replace(self.options, hosts={}), self.job_input.starts, self.job_input.seeds.urls()).hosts
        )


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
    name, options = stored.name, schedules.options_of(store, stored)
    job_input = JobInput(
        stored.sources,
        Seeds(schedules.packed_input(store, name)),
        stored.starts,
        places=options.pop(PLACES, []),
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
        Options().updated(options),
        stored.paused,
        stored.accepted,
        schedules.logo(store, name),
        stored.has_public_targets,
        stored.applied,
        stored.salt,
    )


def save(store: Store, settings: Settings, old: Settings | None) -> None:
    """The settings must have been checked, and the caller must hold the schedule's lock."""
    name, job_input = settings.name, settings.job_input
    keeps_its_time = old and (old.cron, old.timezone, old.paused) == (settings.cron, settings.timezone, False)
    stored = StoredSchedule(
        name,
        settings.cron,
        settings.timezone,
        job_input.sources,
        job_input.starts,
        settings.options.for_job() | {PLACES: job_input.places},
        job_input.public_only,
        settings.accepted,
        settings.public_targets,
        settings.paused,
        asdict(job_input.reading),
        job_input.is_reread,
        job_input.is_from_the_web,
        settings.applied,
        settings.salt,
    )
    due = None if keeps_its_time else cron.next_due(settings.cron, settings.timezone, store.now())
    schedules.replace_contents(store, stored, job_input.seeds.packed, due, settings.logo)
    if old and _what_sets_its_size(old) != _what_sets_its_size(settings):
        schedules.forget_size(store, name)
    if old and _domains(old.job_input.starts).isdisjoint(_domains(job_input.starts)):
        schedules.forget_baseline(store, name)  # or the old site's faults would stay "not seen again" for ever


def _what_sets_its_size(settings: Settings) -> tuple[object, ...]:
    """A pause is among them, as the way to say that a site has really shrunk."""
    job_input = settings.job_input
    listed = job_input.places if job_input.is_reread else job_input.seeds.count
    return settings.options, job_input.starts, listed, job_input.reading, settings.paused


def _host(given: str) -> str:
    try:
        return urls.Location(urls.normalise(given)).host.removeprefix("www.")
    except urls.InvalidUrlError:
        return given


def _domains(starts: Collection[str]) -> set[str]:
    return {*map(_host, starts)} or {"a list"}
