"""A schedule's settings as a table: the form that its file has, and that every way of changing it comes down to."""

import time
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import msgspec

from linkcheck.config import loading
from linkcheck.core import cron, urls
from linkcheck.core.model import seeds
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.results import iso_time
from linkcheck.core.options.declarations import DECLARATIONS, JOB_OPTIONS, Options, unknown_name
from linkcheck.core.text import counted, excerpt
from linkcheck.inputs.reading import Reading
from linkcheck.jobs.intake import audit_inputs, job_inputs
from linkcheck.jobs.intake.job_inputs import JobInput
from linkcheck.monitoring.schedules import hiding, lists
from linkcheck.monitoring.schedules.settings import LOGINS, Settings
from linkcheck.reports.json_lines import encode

_MOST_URLS_SHOWN = 200
_UNITS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


class _Own(msgspec.Struct):
    """The keys that are not options. None leaves a setting as it is."""

    site: str | list[str] | None = None
    files: str | list[str] | None = None
    urls: list[str | None] | None = None
    reread: bool | None = None
    column: str | int | list[str | int] | None = None
    expect_column: str | int | None = None
    expect_status_column: str | int | None = None
    keep_workbook: bool | None = None
    cron: str | None = None
    timezone: str | None = None
    paused: bool | None = None


OWN_KEYS = _Own.__struct_fields__
PLAIN_READING = {"column": [], "expect_column": "", "expect_status_column": "", "keep_workbook": False}


def change(settings: Settings, table: Mapping[str, Any], inputs: list[str] | None = None) -> None:
    """Sets what the table has. `inputs` are a command line's, which may mix URLs, files and standard input."""
    for name in table.keys() - {*OWN_KEYS, *JOB_OPTIONS}:
        if name in DECLARATIONS:
            raise UsageError(f"{name} belongs to a machine and not to a schedule; set it where the workers run")
        if isinstance(table[name], dict) and "cron" in str(table[name]):
            raise UsageError(f'a name with a dot needs quotes, as in [schedules."{settings.name}.{name}"]')
        raise UsageError(unknown_name(name, [*OWN_KEYS, *JOB_OPTIONS]))
    given = revealed(settings, {name: value for name, value in table.items() if value is not None})
    try:
        own = msgspec.convert({name: given.pop(name) for name in OWN_KEYS if name in given}, _Own)
    except msgspec.ValidationError as error:
        expected, _, name = str(error).partition(" - at `$.")
        raise UsageError(f"{name.rstrip('`')}: {expected.replace(' | null', '').lower()}") from None
    settings.unset(LOGINS.keys() & given.keys(), Options())
    settings.options = settings.options.updated(loading.with_proxy_list(given))
    settings.job_input = _input(own, inputs, settings.job_input, settings.options)
    settings.cron = settings.cron if own.cron is None else own.cron
    settings.timezone = settings.timezone if own.timezone is None else own.timezone
    settings.paused = settings.paused if own.paused is None else own.paused


def _input(own: _Own, inputs: list[str] | None, old: JobInput, options: Options) -> JobInput:
    files, sites = ([each] if isinstance(each, str) else each for each in (own.files, own.site))
    sources = [each for each in (inputs or None, files, sites, own.urls) if each is not None]
    how = own.column, own.expect_column, own.expect_status_column, own.keep_workbook
    if len(sources) > 1 or [] in sources:
        raise UsageError("give one of site, files and urls, and not an empty one")
    if (sites or own.urls) and (any(how) or own.reread):
        raise UsageError("column, expect_column, expect_status_column, keep_workbook and reread are for files")
    if sites or own.urls:
        new = audit_inputs.for_audit(sites) if sites else job_inputs.for_urls(own.urls or ())
        is_same = new.starts == old.starts and [*new.seeds.urls()] == [*old.seeds.urls()] and not old.places
        return old if is_same else new
    is_read_anew = old.reading.with_options(options) != old.reading and bool(old.places)
    if not (sources or is_read_anew) and own.reread is None and how == (None,) * len(how):
        return old
    if not (places := inputs or files or old.places):
        raise UsageError("name the files too: the schedule does not know where its list came from")
    was = old.reading.columns, old.reading.expect_column, old.reading.expect_status_column, old.reading.keep_workbook
    merged: list[Any] = [before if now is None else now for now, before in zip(how, was, strict=True)]
    reading = Reading.of(*merged).with_options(options)
    is_at_a_url = not inputs and any(map(lists.is_url, places))
    if is_at_a_url or (old.is_reread if own.reread is None else own.reread):
        return lists.read(places, reading, options, old.public_only and places == old.places)
    return job_inputs.for_list(places, reading) if inputs else job_inputs.for_files(places, reading)


def revealed(settings: Settings, given: Mapping[str, Any]) -> dict[str, Any]:
    return hiding.revealed(given, _with_secrets(settings), settings.salt)


def shown(settings: Settings) -> dict[str, Any]:
    """The settings that differ from the defaults, with placeholders for the secrets."""
    return hiding.hidden(_with_secrets(settings), settings.salt)


def _with_secrets(settings: Settings) -> dict[str, Any]:
    table = _of_input(settings.job_input) | {"cron": settings.cron, "timezone": settings.timezone}
    table |= {"paused": True} if settings.paused else {}
    values, defaults = settings.options.for_job(), Options().for_job()
    for name in (each.name for each in fields(Options) if each.name in values):
        if values[name] != defaults[name]:
            is_duration = DECLARATIONS[name].metavar == "DURATION"
            table[name] = _duration(values[name]) if is_duration else _without_blanks(values[name])
    return table


def _of_input(job_input: JobInput) -> dict[str, Any]:
    """Empty for a long list or a table that came from no known path."""
    if job_input.starts:
        return {"site": job_input.starts[0] if len(job_input.starts) == 1 else job_input.starts}
    reading = job_input.reading
    how = {"column": list(reading.columns), **{name: getattr(reading, name) for name in [*PLAIN_READING][1:]}}
    if job_input.places:
        chosen = how | {"reread": job_input.is_reread}
        return {"files": job_input.places, **{name: value for name, value in chosen.items() if value}}
    chunks = list(seeds.unpack(job_input.seeds.packed[:2]))
    is_plain = len(chunks) == 1 and not (chunks[0].rows or chunks[0].sitemaps or chunks[0].left_alone)
    listed = chunks[0].urls if is_plain else []
    return {"urls": listed} if 0 < len(listed) <= _MOST_URLS_SHOWN and not any(map(urls.has_userinfo, listed)) else {}


def _duration(seconds: float) -> str | float:
    return next(
        (f"{seconds // size:.0f}{unit}" for unit, size in _UNITS.items() if seconds and not seconds % size), seconds
    )


def _without_blanks(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_blanks(each) for key, each in value.items() if each not in (None, {}, ())}
    return [*map(_without_blanks, value)] if isinstance(value, tuple) else value


def differences(old: Settings, new: Settings) -> list[str]:
    """A line for each setting that has changed."""
    before, after = shown(old), shown(new)
    lines = [
        f"{name}: {_text(before, name)} -> {_text(after, name)}"
        for name in before | after
        if name != "urls" and before.get(name) != after.get(name)
    ]
    if old.job_input.seeds.packed != new.job_input.seeds.packed:
        were, are = (set(each.job_input.seeds.urls()) for each in (old, new))
        lines.append(
            f"list: {counted(len(are), 'URL')}, with {len(are - were):,} added and {len(were - are):,} removed"
        )
    if changed := len(set(new.accepted) - set(old.accepted)):
        lines.append(f"accepted: {counted(changed, 'finding')} added or changed")
    if old.logo != new.logo:
        lines.append(f"logo: {'replaced' if new.logo else 'removed'}")
    return lines


def _text(table: Mapping[str, Any], name: str) -> str:
    return excerpt(encode(table[name]), 300) if name in table else "not set"


def summary(settings: Settings) -> str:
    """What a new schedule will do. It names the first two times, which shows a mistake such as `*` for the minute."""
    job_input, sources = settings.job_input, ", ".join(settings.job_input.sources)
    first = cron.next_due(settings.cron, settings.timezone, time.time())
    when = f"at {iso_time(first)}, {iso_time(cron.next_due(settings.cron, settings.timezone, first))} and so on"
    if job_input.starts or job_input.is_reread:
        return f"audits {sources} {when}" if job_input.starts else f"reads {sources} anew and checks it {when}"
    copied = ", from a copy of the list; `reread` would read it anew each time" if job_input.places else ""
    return f"checks {counted(job_input.seeds.count, 'URL')} {when}{copied}"
