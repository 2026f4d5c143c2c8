"""The part of `LocalBackend` that opens the store, and works on schedules and links' histories."""

import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from linkcheck.core import urls
from linkcheck.core.model.errors import JobNotFoundError, LinkCheckError, UsageError
from linkcheck.core.model.results import Spell
from linkcheck.core.model.schedules import Schedule
from linkcheck.core.options import logins
from linkcheck.core.options.declarations import DECLARATIONS, JOB_OPTIONS, Options
from linkcheck.core.text import excerpt, printable
from linkcheck.jobs.assessment import accepted_file
from linkcheck.monitoring.schedules import firing, managing, tables
from linkcheck.monitoring.schedules import settings as schedule_settings
from linkcheck.monitoring.schedules.settings import Settings
from linkcheck.monitoring.sending import delivery
from linkcheck.store import recording, schedules
from linkcheck.store.connection import Store
from linkcheck.store.history import History
from linkcheck.store.opening import open_store


class LocalMonitoring:
    def __init__(self, options: Options) -> None:
        self.options = options
        self._store: Store | None = None
        self._opening = threading.Lock()

    @contextmanager
    def opened(self) -> Iterator[Store]:
        """Yields the store, and turns Redis errors into `RunError`. The embedded server starts on first use."""
        with self._opening:
            store = self._store = self._store or open_store(self.options)
        with store.explained():
            yield store

    def close(self) -> None:
        store, self._store = self._store, None
        if store:
            store.close()

    def history(self, url: str, schedule: str | None, options: Options | None = None) -> list[Spell]:
        """Checks that were made with a login show only if `options`, or else our own, have that login."""
        with self.opened() as store:
            hosts = {} if schedule else logins.bind(options or self.options, [], [url], trusts_list=True).hosts
            history = History(store, schedules.find(store, schedule).name if schedule else None, hosts)
            if not (isinstance(url, str) and history.field(url)):
                given = excerpt(urls.without_userinfo(str(url)))
                raise UsageError(printable(f"url: {given} is not an http or https URL; only those have a history"))
            recording.catch_up(store)
            return [spell.shown() for spell in history.read([url])[0].spells]

    def add_schedule(self, name: str, table: Mapping[str, Any]) -> Schedule:
        settings = Settings.blank(name, self.options)
        tables.change(settings, _of_the_job(table))
        return self.add_settings(settings)

    def add_settings(self, settings: Settings) -> Schedule:
        if not settings.options.accepted:  # a named file is read with the other settings
            settings.accept(accepted_file.load(None))
        with self.opened() as store:
            managing.add(store, settings, self.options)
        return self.schedule(settings.name)

    def edit_schedule(self, name: str, table: Mapping[str, Any], unset: Collection[str]) -> Schedule:
        self.change_schedule(name, _of_the_job(table), unset)
        return self.schedule(name)

    def change_schedule(
        self, name: str, table: Mapping[str, Any], unset: Collection[str] = (), inputs: list[str] | None = None
    ) -> list[str]:
        """Returns a line for each setting that has changed."""

        def change(settings: Settings) -> None:
            settings.unset(unset, schedule_settings.usual_options(self.options))
            tables.change(settings, table, inputs)

        with self.opened() as store:
            return managing.edit(store, name, change, self.options)

    def schedule(self, name: str) -> Schedule:
        with self.opened() as store:
            return managing.describe(store, name)

    def schedule_settings(self, name: str) -> dict[str, Any]:
        with self.opened() as store:
            return tables.shown(schedule_settings.load(store, name))

    def schedules(self, names: Collection[str] | None = None, all_runs: bool = True) -> list[Schedule]:
        found = []
        with self.opened() as store:
            for name in schedules.names(store) if names is None else sorted(names):
                with suppress(JobNotFoundError):
                    found.append(managing.describe(store, name, all_runs))
        return found

    def remove_schedule(self, name: str) -> None:
        with self.opened() as store:
            managing.remove(store, name)

    def run_schedule(self, name: str) -> str:
        with self.opened() as store:
            try:
                return firing.run_now(store, name).name
            except LinkCheckError:
                delivery.deliver_for(store, self.options, name)  # it has just said that it can't run
                raise


def _of_the_job(table: Mapping[str, Any]) -> dict[str, Any]:
    """A `Client`'s methods also take a machine's options, such as `workers`, which a schedule has no use for."""
    return {name: value for name, value in table.items() if name in JOB_OPTIONS or name not in DECLARATIONS}
