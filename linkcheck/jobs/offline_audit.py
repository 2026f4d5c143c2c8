"""Auditing the links between local files entirely in this process, without Redis, workers or requests."""

import time
from collections.abc import Sequence

from linkcheck.core.documents import link_index
from linkcheck.core.documents.join import Join
from linkcheck.core.model.results import Result, result_from_finding
from linkcheck.core.options.declarations import Options
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.core.text import encodable
from linkcheck.jobs.assessment.memory_source import MemorySource
from linkcheck.repository import walking
from linkcheck.repository.survey import Survey

_SOURCES_NAMED = 5


def run(arguments: Sequence[str], options: Options) -> MemorySource:
    started = time.time()
    survey = Survey(map(walking.checked_path, arguments), options)
    survey.run()
    sources = [encodable(argument) for argument in arguments[:_SOURCES_NAMED]]
    spec = JobSpec(audit=True, sources=sources, stored_options=options.for_job())
    return MemorySource(results(survey), spec, started, sorted(survey.notes.values()), survey.is_incomplete)


def results(survey: Survey) -> list[Result]:
    rows = {url: finding for url, finding in survey.rows.items() if finding}
    join = Join({url: finding.verdict for url, finding in rows.items()}, (), rows.__getitem__, survey.ignore)
    blocks = {digest: encoded.encode() for digest, encoded in survey.blocks.items()}
    pages = ((page, encoded.encode()) for page, encoded in survey.pages.items())
    index = link_index.invert(pages, blocks.items(), lambda digests: [*map(blocks.get, digests)], join.rows_of)
    found = [result_from_finding(url, finding) for url, finding in rows.items()]
    for result in found:
        if referrers := index.get(result.url):
            result.referrer_count, result.referrers = referrers.count, referrers.places
    return found
