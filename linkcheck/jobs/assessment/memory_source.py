"""The `Source` for an offline audit, whose results are held in memory and never stored."""

import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.findings import Verdict
from linkcheck.core.model.jobs import JobState, JobStatus
from linkcheck.core.model.results import Result, iso_time
from linkcheck.core.model.seeds import Chunk
from linkcheck.core.options.job_spec import JobSpec
from linkcheck.core.urls import has_userinfo
from linkcheck.jobs.assessment import report_files
from linkcheck.jobs.assessment.source import Baseline


class MemorySource:
    def __init__(
        self,
        results: Sequence[Result],
        spec: JobSpec,
        started: float,
        notices: Sequence[str] = (),
        incomplete: bool = False,
        baseline: Baseline | None = None,
    ) -> None:
        """For a job that has just ended. It has no id, and its `baseline` option must name a JSON Lines report."""
        tally, now = Counter(result.verdict for result in results), time.time()
        if spec.options.baseline:
            if not report_files.names_a_file(spec.options.baseline):
                raise UsageError("baseline: without --job an offline audit opens no store, so name a .jsonl report")
            baseline = report_files.baseline(spec.options.baseline, (result.url for result in results))
        self.spec, self._baseline = spec, baseline
        self._results = {result.url: result for result in results}
        self._status = JobStatus(
            id="",
            state=JobState.DONE,
            kind="audit" if spec.audit else "list",
            sources=spec.sources,
            total=len(results),
            finished=len(results),
            counts={verdict.value: tally[verdict] for verdict in Verdict},
            created_at=iso_time(started),
            finished_at=iso_time(now),
            elapsed_s=round(now - started, 1),
            schedule=None,
            baseline=baseline.name if baseline else None,
            notices=list(notices),
            incomplete=incomplete,
            proxy_bytes={},
            waiting=[],
        )

    def status(self) -> JobStatus:
        return self._status

    def urls(self) -> Iterator[str]:
        return iter(self._results)

    def results(self, verdicts: Collection[str] | None = None) -> Iterator[Result]:
        return (result for result in self._results.values() if verdicts is None or result.verdict in verdicts)

    def with_verdicts(self, verdicts: Collection[str]) -> Iterator[Result]:
        return self.results(verdicts)

    def look_up(self, urls: Sequence[str]) -> list[Result | None]:
        return [self._results.get(url) for url in urls]

    def with_logins(self) -> Sequence[str]:
        return [url for url in self._results if has_userinfo(url)]

    def tables(self, start: int = 0) -> Iterator[Chunk]:
        return iter(())

    def of_rows(self, chunk: Chunk) -> list[list[Result | None]]:
        return [self.look_up(column) for column in (chunk.urls, *chunk.further)]

    def workbook(self) -> bytes | None:
        return None

    def logo(self) -> bytes | None:
        return None

    def baseline(self) -> Baseline | None:
        return self._baseline

    def accepted(self) -> list[AcceptedLink]:
        return []

    def is_blind(self) -> bool:
        return False

    def met_page_limit(self) -> bool:
        return False
