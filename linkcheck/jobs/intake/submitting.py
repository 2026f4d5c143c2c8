"""Submitting a job. If the command is killed on the way, it can simply be run again."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from linkcheck.core import urls
from linkcheck.core.model.errors import JobExistsError, JobNotFoundError, UsageError
from linkcheck.core.model.jobs import JobState, checked_name
from linkcheck.core.options import logins
from linkcheck.core.options.declarations import LOCAL_OPTIONS, Options
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.jobs.intake import baselines, storing
from linkcheck.jobs.intake.job_inputs import JobInput
from linkcheck.store import jobs, recording, removal
from linkcheck.store.connection import Store, StoreError, StoreRefusal
from linkcheck.store.jobs import Job


def submit(store: Store, job_input: JobInput, options: Options, name: str | None = None) -> Job:
    """Creates and starts a job. If a job has this name and input already, it is resumed with its original options."""
    name = checked_name(name) if name is not None else f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(5)}"
    spec = spec_of(job_input, options)
    baseline = baselines.named(store, options.baseline, job_input.may_read_files)
    removal.delete_expired(store, spared=baselines.candidates(store, job_input, spec, baseline))
    return create_or_resume(store, name, spec, lambda job: storing.load(job, job_input, baseline))


def create_or_resume(store: Store, name: str, spec: JobSpec, load: Callable[[Job], None]) -> Job:
    """`load` stores the input and starts the job. It is skipped where a job of this name already has its input."""
    job, is_new = jobs.create(store, name, spec)
    if not is_new and job.spec().fingerprint != spec.fingerprint:
        raise JobExistsError(f"the job {name!r} exists with other input; choose another name, or delete it")
    if job.state() is not JobState.LOADING:
        job.start()
        return job
    try:
        recording.catch_up(store)  # its workers need what the jobs before it found
        load(job)
    except (StoreRefusal, UsageError, KeyboardInterrupt):
        with suppress(StoreError, JobNotFoundError):
            if job.state() is JobState.LOADING:
                job.delete()  # a half-loaded job has checked nothing, and can't be resumed without its input
        raise
    return job


def spec_of(job_input: JobInput, options: Options) -> JobSpec:
    if (options.base_url or options.remap) and job_input.starts and not job_input.paths:
        raise UsageError("base_url and remap are for audits of files and folders")
    if options.proxy_mode == "always" and not options.proxies:
        raise UsageError("proxy_mode: 'always' needs a pool; name one with --proxies")
    return JobSpec(
        audit=job_input.is_audit,
        sources=job_input.sources,
        starts=[*map(urls.without_userinfo, job_input.starts)],
        stored_options=stored_options(options, job_input),
        public_only=job_input.public_only or (job_input.is_from_the_web and not options.allow_private),
        public_targets=job_input.public_targets,
        trace=job_input.trace,
        keeps_titles=job_input.keeps_titles,
        schedule=job_input.schedule,
        fingerprint=job_input.fingerprint(),
        planned=job_input.seeds.is_map,
    )


def stored_options(options: Options, job_input: JobInput) -> dict[str, Any]:
    listed = job_input.seeds.urls() if job_input.may_bind_credentials else ()
    stored = logins.bind(options, job_input.starts, listed).for_job()
    return {name: value for name, value in stored.items() if name not in LOCAL_OPTIONS}
