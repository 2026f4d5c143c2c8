"""Writing a new job's input into Redis, and starting the job. Every step is safe to repeat."""

from collections import defaultdict

from msgspec.structs import replace

from linkcheck.core.crawling import screening
from linkcheck.core.model import seeds
from linkcheck.core.model.findings import Finding, Referrer
from linkcheck.core.model.seeds import Plan
from linkcheck.core.model.task import CrawlPath, Kind, Task
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.jobs.intake import baselines, result_cache
from linkcheck.jobs.intake.job_inputs import JobInput
from linkcheck.store import attachments, input_chunks
from linkcheck.store.jobs import Job
from linkcheck.store.messages import Helper, NewUrl, to_json

_LEFT_ALONE = "The audit that this list came from left it alone, since fetching it might change something."


def load(job: Job, job_input: JobInput, baseline: Job | str | None) -> None:
    spec = job.spec()
    task = Task(crawl_path=CrawlPath() if spec.crawls else None)
    state = to_json(task) if spec.crawls else None
    cache = [] if spec.crawls else result_cache.recent_jobs(job, spec.options)
    tables, sitemaps, notes, workbook = [], [], [], b""
    has_plain_list = has_blanks = False
    plans: dict[str, list[Plan | None]] = defaultdict(list)
    for packed, chunk in zip(job_input.seeds.packed, seeds.unpack(job_input.seeds.packed), strict=True):
        listed = [url for url in chunk.listed if url] if chunk.rows else chunk.urls
        cached = dict(result_cache.for_list(cache, listed, spec.options.cache))
        if not spec.options.follow_actions:
            cached |= {url: Finding(reason, _LEFT_ALONE) for url, reason in chunk.left_alone.items()}
        guessed = to_json(replace(task, guessed_encoding=chunk.guessed_encoding)) if chunk.guessed_encoding else state
        job.add([new_url(url, spec, state if url.isascii() else guessed, cached.get(url)) for url in listed])
        tables += [packed] if chunk.rows else []
        has_plain_list |= bool(chunk.urls) and not chunk.rows
        has_blanks |= bool(chunk.blanks)
        sitemaps += chunk.sitemaps
        notes += chunk.notes
        for url, plan in zip(chunk.urls, chunk.plans, strict=False):
            plans[url].append(plan)
        workbook = chunk.workbook or workbook
    input_chunks.write_tables(job, tables)
    if workbook:
        attachments.write(job, attachments.WORKBOOK, workbook)
    job.write("plans", ((url, to_json(list(dict.fromkeys(planned)))) for url, planned in plans.items() if url))
    places = ((url, [Referrer("", text) for text in sorted(texts)]) for url, texts in job_input.texts.items())
    job.write("referrers", ((url, to_json((0, referrers))) for url, referrers in places))
    for number, note in enumerate(notes):
        job.note(f"input {number}", note)
    # Keep a plain list's entries, unless the job's rows reproduce them one by one. Tables are stored in full anyway.
    if has_plain_list and (tables or has_blanks or spec.crawls or job_input.seeds.count != job.status().total):
        entries = [url for chunk in seeds.unpack(job_input.seeds.packed) for url in chunk.entries]
        attachments.write(job, attachments.LISTED, to_json(entries).encode())
    job.add([new_url(url, spec, state) for url in spec.starts])
    fields: dict[str, str] = {}
    if job_input.is_audit:
        from linkcheck.jobs.intake import audited_files

        fields |= audited_files.load(job, job_input.paths, spec)
    if job_input.accepted:
        attachments.write(job, attachments.ACCEPTED, to_json(job_input.accepted).encode())
    if job_input.logo:
        attachments.write(job, attachments.LOGO, job_input.logo)
    series = baselines.series(job_input, spec)
    if not baseline and job_input.is_upload and not job_input.schedule:
        baseline = baselines.last_upload_like(job)
    fields |= baselines.adopt(job, baseline or baselines.last_like(job, series))
    if not job_input.trace:
        fields["series"] = series
    job.start(fields, _sitemap_helpers(job, sitemaps, spec))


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
