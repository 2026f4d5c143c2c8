"""Storing an audit's local files and cached results. The submitter reads the files, since workers may be elsewhere."""

from collections.abc import Sequence
from pathlib import Path

from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.findings import Finding
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.jobs.intake import result_cache
from linkcheck.repository.survey import Survey
from linkcheck.store.jobs import Job
from linkcheck.store.messages import NewUrl, to_json


def load(job: Job, paths: Sequence[Path], spec: JobSpec) -> dict[str, str]:
    """Returns the fields to pass to `Job.start`."""
    if spec.options.offline and spec.starts:
        raise UsageError(f"offline: only files and folders can be audited, and {spec.starts[0]} is a URL")
    fields = {}
    cached = result_cache.for_audit(job, spec, result_cache.recent_jobs(job, spec.options))
    if cached and spec.starts:
        job.write("cached", ((url, to_json(finding)) for url, finding in cached.items()))
        fields["has_cache"] = "1"
    if paths:
        # A live site's links to example domains are checked, and share their rows with those in the files.
        survey = Survey(paths, spec.options.updated({"include": ["."]}) if spec.starts else spec.options)
        survey.run()
        _store(job, survey, cached)
        fields |= {"incomplete": "1"} if survey.is_incomplete else {}
    return fields


def _store(job: Job, survey: Survey, cached: dict[str, Finding]) -> None:
    job.write("pages", survey.pages.items())
    job.write("runs", survey.blocks.items())
    for subject, note in survey.notes.items():
        job.note(subject, note)
    rows = ((url, finding or cached.get(url)) for url, finding in survey.rows.items())
    job.add([NewUrl.decided(url, finding) if finding else NewUrl.to_fetch(url, url, None) for url, finding in rows])
