"""Rechecks: a new job that copies an old job's results and tables, and fetches again only what was not `ok`."""

import secrets
from dataclasses import replace

from linkcheck.core import urls
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.findings import FAILING, Finding, Verdict
from linkcheck.core.model.jobs import JobState, checked_name
from linkcheck.core.model.results import Result
from linkcheck.core.model.task import CrawlPath, Task
from linkcheck.core.options.declarations import SILENT, Options
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.inputs import left_alone
from linkcheck.jobs.assessment import coverage, stored_source
from linkcheck.jobs.intake import baselines, job_inputs, storing, submitting
from linkcheck.jobs.intake.job_inputs import JobInput
from linkcheck.store import attachments, input_chunks, results
from linkcheck.store.jobs import Job
from linkcheck.store.messages import NewUrl, to_json
from linkcheck.store.vault import LockedError

_NOT_OK = (*FAILING, Verdict.BLOCKED, Verdict.UNKNOWN)


def start(old: Job, options: Options, name: str | None, public_only: bool) -> Job:
    _require_secrets(old)
    source = stored_source.of(old)
    spec, faults = source.spec, {result.url: result for result in source.with_verdicts(_NOT_OK)}
    of_files = (url for url, each in faults.items() if each.is_broken and not any(map(urls.is_web, each.pages)))
    if spec.audit and any(url.startswith("file:") for url in of_files):
        raise UsageError(f"job {old.name} found faults in files, which only `linkcheck audit` reads anew")
    # A link is fixed by editing the page that has it, so read those pages again to see which links remain.
    pages = set(filter(urls.is_web, coverage.pages_to_reread(faults.values()))) if spec.crawls else set()
    again = _spec(old, spec, options, bool(pages), public_only)
    name = checked_name(name or f"{old.name[:80]}-recheck-{secrets.token_hex(5)}")
    return submitting.create_or_resume(old.store, name, again, lambda job: _load(job, old, faults, pages))


def _load(job: Job, old: Job, faults: dict[str, Result], pages: set[str]) -> None:
    _add_rows(job, old, faults, pages)
    input_chunks.copy_tables(old, job)
    for part in ("referrers", "plans"):
        job.write(part, ((url, stored.decode()) for url, stored in old.read(part)))
    attachments.write(job, attachments.ACCEPTED, to_json(stored_source.of(old).accepted()).encode())
    for kept in (attachments.LISTED, attachments.WORKBOOK, attachments.LOGO):
        if content := attachments.read(old, kept):
            attachments.write(job, kept, content)
    fields = baselines.adopt(job, old)
    if old.field("incomplete"):
        fields["incomplete"] = "1"
        job.note("recheck", f"Job {old.name} could not see all of its input, and a recheck does not look for the rest.")
    job.start(fields)


def audit_again(old: Job, public_only: bool) -> Job:
    """Repeats the audit that `old` is or rechecks. The baseline is the latest usable job from `old` back to that."""
    chain = [old]
    while chain[-1].spec().rechecks:
        if not (before := chain[-1].baseline()):
            raise UsageError(f"the job that {chain[-1].name} rechecks has been deleted; start a new audit")
        chain.append(before)
    audit, spec = chain[-1], chain[-1].spec()
    _require_secrets(audit)
    if not spec.starts:
        raise UsageError(f"job {old.name} is no audit of a site, so it can't be run again from here")
    job_input = JobInput(spec.sources, starts=spec.starts, public_only=public_only or spec.public_only)
    job_input.accepted = stored_source.of(audit).accepted()
    job_input.logo = attachments.read(audit, attachments.LOGO) or b""
    options = spec.options.updated(SILENT if spec.schedule else {})
    usable = (job.name for job in chain if job.state() is JobState.DONE and not job.status().saw_little)
    return submitting.submit(old.store, job_input, replace(options, baseline=next(usable, None)))


def _require_secrets(old: Job) -> None:
    if old.spec().locked:
        raise LockedError(f"job {old.name}")


def _spec(old: Job, spec: JobSpec, options: Options, reads_pages: bool, public_only: bool) -> JobSpec:
    # New credentials are bound to the old job's site, as they would be on submitting.
    listed = (url for batch in results.url_batches(old) for url in batch)
    job_input = JobInput(spec.sources, starts=spec.starts) if spec.audit else job_inputs.for_urls(listed)
    # The old job's URLs may have come from a crawl, so they decide this only if the credentials have changed.
    has_new_login = bool(options.header or options.cookie or options.basic_auth)
    job_input.may_bind_credentials = has_new_login or options.hosts != spec.options.hosts
    if spec.schedule and (options.notify, options.owner) == (spec.options.notify, spec.options.owner):
        options = options.updated(SILENT)  # the schedule decides what its readers are told
    bounded = replace(options, depth=None)
    if reads_pages:
        bounded = replace(options, depth=1, max_pages=None, sitemaps=False, sitemap=())
    return JobSpec(
        audit=spec.audit and reads_pages,
        sources=spec.sources,
        starts=spec.starts if reads_pages else [],
        stored_options=submitting.stored_options(bounded, job_input),
        public_only=public_only or spec.public_only,
        fingerprint=f"recheck {old.uid}",
        planned=spec.planned,
        rechecks=True,
    )


def _add_rows(job: Job, old: Job, faults: dict[str, Result], pages: set[str]) -> None:
    spec, was_a_crawl = job.spec(), old.spec().crawls
    to_read = to_json(Task(crawl_path=CrawlPath()))

    def is_kept(url: str, finding: Finding) -> bool:
        """Whether to copy the finding. URLs that a crawl skipped or found on disk can't be checked as a list."""
        is_skipped_or_local = finding.verdict is Verdict.SKIPPED or not urls.is_web(url)
        if finding.reason in (*left_alone.REASONS, "mixed_content") or (was_a_crawl and is_skipped_or_local):
            return True
        return finding.verdict is Verdict.OK and url not in faults

    def is_on_reread_pages(url: str) -> bool:
        return url in faults and bool(faults[url].pages) and faults[url].pages <= pages and url not in old_starts

    old_starts = set(old.spec().starts)
    # Nothing but the link to it tells that a JSON file is a manifest.
    manifests = {place.url for fault in faults.values() for place in fault.referrers if place.element == "manifest"}
    as_manifest = to_json(Task(crawl_path=CrawlPath(), expects="manifest"))
    job.add([storing.new_url(url, spec, as_manifest if url in manifests else to_read) for url in sorted(pages)])
    for listed in results.url_batches(old):
        found = zip(listed, results.findings(old, listed), strict=True)
        rows = [
            NewUrl.decided(url, finding) if finding and is_kept(url, finding) else storing.new_url(url, spec, None)
            for url, finding in found
            if url not in pages and not is_on_reread_pages(url)
        ]
        job.add(rows)
