"""The TOML file of schedules: applying one to the store, and exporting one from it."""

import copy
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit

from linkcheck.config import loading
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.jobs import checked_name
from linkcheck.core.options.declarations import JOB_OPTIONS, SECRET_OPTIONS, Options
from linkcheck.core.text import printable
from linkcheck.monitoring.schedules import lists, managing, tables
from linkcheck.monitoring.schedules import settings as schedule_settings
from linkcheck.monitoring.schedules.settings import Settings
from linkcheck.monitoring.sending import delivery
from linkcheck.store import schedules
from linkcheck.store.connection import Store

_MAY_USE_VARIABLES = (*SECRET_OPTIONS, "site", "files")
_HIDDEN_NOTE = 'A "hidden-..." value keeps the secret that is stored. To set one, write it there, or as "${VARIABLE}".'


@dataclass
class Step:
    """What applying the file does to one schedule."""

    name: str
    action: str  # "added", "changed", "unchanged", "removed", or "kept" where the file does not have it
    lines: list[str] = field(default_factory=list)
    settings: Settings | None = None
    old: Settings | None = None


def apply(store: Store, path: Path, node: Options, prune: bool, dry_run: bool) -> list[Step]:
    """Nothing is stored unless the whole file is right."""
    wanted = _read(path)
    names = [*wanted, *(name for name in schedules.names(store) if name not in wanted)]
    with ExitStack() as locks:
        for name in sorted(names if prune else wanted):
            locks.enter_context(managing.locked(store, name))
        steps = [Step(name, "removed" if prune else "kept") for name in names[len(wanted) :]]
        for name, table in reversed(wanted.items()):
            with _naming(path, name):
                steps.insert(0, _plan(store, name, table, node, prune))
        for step in () if dry_run else steps:
            if step.settings:
                schedule_settings.save(store, step.settings, step.old)
            elif step.action == "removed":
                managing.remove_locked(store, step.name)
    return steps


@contextmanager
def _naming(path: Path, name: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(printable(f"{path}, schedule {name[:80]}: {error}")) from None


def _read(path: Path) -> dict[str, dict[str, Any]]:
    document = loading.read_toml(path, "the schedule file")
    found = document.get("schedules")
    if others := [key for key in document if key != "schedules"]:
        raise UsageError(f"{path} has the key {others[0]!r}; each key belongs under a heading such as [schedules.NAME]")
    if not (found and isinstance(found, dict) and all(isinstance(table, dict) for table in found.values())):
        raise UsageError(f"{path} must have a table for each schedule, headed as in [schedules.NAME]")
    wanted = {}
    for name, table in found.items():
        with _naming(path, name):
            wanted[checked_name(name)] = _located(table, path)
    return wanted


def _located(given: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """The table with its variables filled in, and its paths taken from the file's folder."""

    def beside(place: Any) -> Any:
        if isinstance(place, list):
            return [*map(beside, place)]
        is_a_path = isinstance(place, str) and not lists.is_url(place)
        return str(path.parent / os.path.expanduser(place)) if is_a_path else place

    table = {key.replace("-", "_"): value for key, value in given.items()}
    table |= {key: loading.expanded(table[key], path) for key in _MAY_USE_VARIABLES if key in table}
    table |= {key: beside(table[key]) for key in ("files", "logo", "accepted") if key in table}
    return loading.with_proxy_list(table, path.parent)


def _plan(store: Store, name: str, table: dict[str, Any], node: Options, prune: bool) -> Step:
    """A key that has been deleted from the file is reset. What was set in another way stays, unless `prune` is on."""
    usual = schedule_settings.usual_options(node)
    old = schedule_settings.load(store, name) if schedules.exists(store, name) else None
    new = copy.deepcopy(old) if old else Settings.blank(name, usual)
    secrets_kept = tables.revealed(new, table)  # before the options are reset
    new.unset(JOB_OPTIONS if prune else JOB_OPTIONS.intersection(new.applied), usual)
    resets = {key: value for key, value in {"timezone": "UTC", "paused": False}.items() if key in new.applied}
    of_files = tables.PLAIN_READING | {"reread": False} if "files" in table else {}
    tables.change(new, resets | of_files | secrets_kept)
    new.applied = sorted(table)
    new.check()
    delivery.check_targets(new.options, node, old.options if old else None)
    if old is None:
        return Step(name, "added", [tables.summary(new)], new)
    new.require_own_logins(old, [key for key in table if table[key] == secrets_kept[key]])
    lines = tables.differences(old, new)
    action = "changed" if lines else "unchanged"
    if others := [key for key in tables.shown(new) if _is_set_elsewhere(key, table, new.options, usual)]:
        lines.append(f"not in the file, and kept: {', '.join(others)}")
    return Step(name, action, lines, new, old)


def _is_set_elsewhere(key: str, table: Mapping[str, Any], options: Options, usual: Options) -> bool:
    is_from_the_site = key == "hosts" and "@" in str(table.get("site"))  # a start URL's password is kept there
    return key in JOB_OPTIONS - table.keys() and not is_from_the_site and getattr(options, key) != getattr(usual, key)


def export(store: Store, names: Sequence[str]) -> str:
    """The named schedules, or else all."""
    blocks = []
    for name in names or schedules.names(store):
        settings = schedule_settings.load(store, name)
        table = tables.shown(settings)
        blocks.append(tomlkit.dumps({"schedules": {name: table}}))
        if table.keys().isdisjoint(("site", "files", "urls")):
            sources = printable(", ".join(settings.job_input.sources))
            blocks[-1] = f"# It keeps the list that it was given: {sources}.\n{blocks[-1]}"
    text = "\n".join(blocks)
    return f"# {_HIDDEN_NOTE}\n\n{text}" if "hidden-" in text else text
