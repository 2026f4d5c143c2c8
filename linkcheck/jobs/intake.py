"""Turning an order into a running job. Every step is safe to repeat, so a killed intake can be run again."""

from __future__ import annotations

import secrets
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from linkcheck.core import urls
from linkcheck.core.model import seeds
from linkcheck.core.model.errors import JobExistsError, JobNotFoundError, UsageError
from linkcheck.core.model.findings import Finding, Verdict
from linkcheck.core.model.jobs import JobSpec, JobState, checked_name
from linkcheck.core.model.seeds import Plan
from linkcheck.core.model.task import Kind, Task, Trail
from linkcheck.core.options import logins
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.reporting import LOCAL_OPTIONS
from linkcheck.core.urls import screening
from linkcheck.jobs import baselines, extras
from linkcheck.jobs.orders import Order
from linkcheck.store import jobs, pieces, removal, results
from linkcheck.store.connection import Store, StoreError, StoreRefusal
from linkcheck.store.jobs import Job
from linkcheck.store.messages import Helper, NewUrl, to_json

_JOBS_IN_CACHE = 30
_LEFT_ALONE = "The audit that this list came from left it alone, since fetching it might change something."


def submit(store: Store, order: Order, options: Options, name: str | None = None) -> Job:
    """Where the name belongs to a job with the same input, that job goes on, with the options that it has."""
    name = checked_name(name) if name is not None else f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(5)}"
    spec = spec_of(order, options)
    baseline = baselines.named(store, options.baseline, order.may_read_files)
    removal.delete_expired(store, spared=baselines.candidates(store, order, spec, baseline))
    job, is_new = jobs.create(store, name, spec)
    if not is_new and job.spec().fingerprint != spec.fingerprint:
        raise JobExistsError(f"the job {name!r} exists with other input; choose another name, or delete it")
    if job.state() is not JobState.LOADING:
        job.start()
        return job
    try:
        _load(job, order, baseline)
    except (StoreRefusal, UsageError, KeyboardInterrupt):
        with suppress(StoreError, JobNotFoundError):
            if job.state() is JobState.LOADING:
                job.delete()  # half a job has checked nothing, and can't be resumed without its input
        raise
    return job


def spec_of(order: Order, options: Options) -> JobSpec:
    if (options.base_url or options.remap) and order.starts and not order.paths:
        raise UsageError("base_url and remap are for audits of files and folders")
    if options.proxy_mode == "always" and not options.proxies:
        raise UsageError("proxy_mode: 'always' needs a pool; name one with --proxies")
    return JobSpec(
        audit=order.is_audit,
        sources=order.sources,
        starts=[*map(urls.without_userinfo, order.starts)],
        stored_options=stored_options(options, order),
        public_only=order.public_only,
        trace=order.trace,
        keeps_titles=order.keeps_titles,
        schedule=order.schedule,
        fingerprint=order.fingerprint(),
        planned=order.seeds.is_map,
    )


def stored_options(options: Options, order: Order) -> dict[str, Any]:
    stored = logins.bind(options, order.starts, order.seeds.urls() if order.is_users_own else ()).for_job()
    return {name: value for name, value in stored.items() if name not in LOCAL_OPTIONS}


def _load(job: Job, order: Order, baseline: Job | str | None) -> None:
    spec = job.spec()
    state = to_json(Task(trail=Trail())) if spec.crawls else None
    cache = [] if spec.crawls else _recent_jobs(job, spec.options)
    tables, sitemaps, notes, workbook = [], [], [], b""
    has_plain_list = has_blanks = False
    plans: dict[str, list[Plan | None]] = defaultdict(list)
    for packed, piece in zip(order.seeds.packed, seeds.unpack(order.seeds.packed), strict=True):
        listed = [url for url in piece.listed if url] if piece.rows else piece.urls
        cached = dict(_cached(cache, listed, spec.options.cache))
        if not spec.options.follow_actions:
            cached |= {url: Finding(reason, _LEFT_ALONE) for url, reason in piece.left_alone.items()}
        job.add([new_url(url, spec, state, cached.get(url)) for url in listed])
        tables += [packed] if piece.rows else []
        has_plain_list |= bool(piece.urls) and not piece.rows
        has_blanks |= bool(piece.blanks)
        sitemaps += piece.sitemaps
        notes += piece.notes
        for url, plan in zip(piece.urls, piece.plans, strict=False):
            plans[url].append(plan)
        workbook = piece.workbook or workbook
    pieces.write_tables(job, tables)
    if workbook:
        extras.write(job, extras.WORKBOOK, workbook)
    job.write("plans", ((url, to_json(list(dict.fromkeys(planned)))) for url, planned in plans.items() if url))
    for number, note in enumerate(notes):
        job.note(f"input {number}", note)
    if has_plain_list:  # tables are kept whole
        _keep_order(job, order, is_plain_list=not (tables or has_blanks))
    job.add([new_url(url, spec, state) for url in spec.starts])
    fields: dict[str, str] = {}
    if order.is_audit:
        from linkcheck.jobs import local_audit

        fields |= local_audit.load(job, order.paths, spec, _recent_jobs(job, spec.options))
    if order.accepted:
        extras.write(job, extras.ACCEPTED, to_json(order.accepted).encode())
    series = baselines.series(order, spec)
    if not baseline and order.is_upload and not order.schedule:
        baseline = baselines.last_upload_like(job)
    fields |= baselines.adopt(job, baseline or baselines.last_like(job, series))
    if not order.trace:
        fields["series"] = series
    job.start(fields, _sitemap_helpers(job, sitemaps, spec))


def _keep_order(job: Job, order: Order, is_plain_list: bool) -> None:
    """Unless the job's own rows give back the input entry by entry."""
    if not is_plain_list or job.spec().crawls or order.seeds.count != job.status().total:
        listed = [url for piece in seeds.unpack(order.seeds.packed) for url in piece.entries]
        extras.write(job, extras.LISTED, to_json(listed).encode())


def new_url(url: str, spec: JobSpec, state: str | None, cached: Finding | None = None) -> NewUrl:
    target = screening.screen_listed(url, spec.ignore, spec.options.renders)
    if not isinstance(target, str):
        return NewUrl.decided(url, target)
    return NewUrl.decided(url, cached) if cached else NewUrl.to_fetch(url, target, state)


def _sitemap_helpers(job: Job, sitemaps: list[str], spec: JobSpec) -> list[Helper]:
    helpers = []
    for url in sitemaps:
        target = screening.screen_listed(url, spec.ignore)
        if isinstance(target, str):
            helpers.append(Helper.of(target, Task(Kind.SITEMAP, f"sitemap::{target}")))
        else:
            job.add([NewUrl.decided(url, target)])
    return helpers


def _recent_jobs(job: Job, options: Options) -> list[Job]:
    """Those that judged at least as strictly as this one will."""
    if not options.cache:
        return []

    def is_as_strict(theirs: Options) -> bool:
        return (
            theirs.insecure <= options.insecure
            and theirs.soft_404 >= options.soft_404
            and theirs.fragments >= options.fragments
            and theirs.render in ("always", options.render if options.renders else theirs.render)
            and theirs.method in ("auto", options.method)
            and theirs.certificate_days >= options.certificate_days
            and set(theirs.not_found_phrase) >= set(options.not_found_phrase)
            and set(theirs.ignore_status) >= set(options.ignore_status)
            and theirs.hosts == options.hosts
        )

    return [
        each
        for each in jobs.newest(job.store, _JOBS_IN_CACHE)
        if each.uid != job.uid and "hosts" not in (spec := each.spec()).locked and is_as_strict(spec.options)
    ]


def _cached(recent: list[Job], listed: list[str], max_age: float) -> Iterator[tuple[str, Finding]]:
    """The newest word on each URL counts, so an `ok` is not reused after a later failure."""
    for job in recent:
        oldest = job.store.now() - max_age
        found = list(zip(listed, results.findings(job, listed), strict=True))
        yield from (
            (url, each) for url, each in found if each and each.verdict is Verdict.OK and each.checked_at >= oldest
        )
        listed = [url for url, each in found if each is None]
