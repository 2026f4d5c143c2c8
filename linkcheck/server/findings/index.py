"""An index of a job's results, in a temporary database. Each request extends it a little, so none takes long."""

import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
from cachetools import LRUCache

from linkcheck.core.model.errors import RunError
from linkcheck.core.model.findings import FAILING, Referrer
from linkcheck.core.model.jobs import JobStatus
from linkcheck.core.model.results import Result
from linkcheck.core.urls.userinfo import without_password, without_passwords
from linkcheck.jobs.assessment import stored_source
from linkcheck.jobs.assessment.assessment import Assessment
from linkcheck.server.findings import filters
from linkcheck.server.findings.filters import OTHERS, PROBLEMS, REMOVED, Kind
from linkcheck.store import scratch
from linkcheck.store.jobs import Job

REMOVED_DETAIL = "The link is no longer there."
_BATCH, _BATCHES_A_REQUEST = 1000, 20
_JOBS_KEPT = 16
_RANKS: dict[str, int] = {verdict: rank for rank, verdict in enumerate((REMOVED.verdict, *PROBLEMS, *OTHERS))}
# `url` is as it is shown. Only where that hides a password is there a `stored_url`. `cause` names a row's group.
_SCHEMA = """
CREATE TABLE rows (
    id INTEGER PRIMARY KEY, kind, rank, is_accepted, is_finding, pages, cause, host, url, stored_url, evidence, text
);
CREATE INDEX by_kind ON rows (kind);
CREATE INDEX by_cause ON rows (cause) WHERE cause IS NOT NULL;
CREATE TABLE places (row INTEGER, number, page, words, place, PRIMARY KEY (row, number)) WITHOUT ROWID;
"""


class Index:
    """It takes the problems first, so that what needs attention is complete long before a large job has been read."""

    def __init__(self, job: Job, status: JobStatus, revision: str) -> None:
        self.job, self.status, self._revision = job, status, revision
        self.lock = threading.Lock()
        self.database = scratch.database(_SCHEMA)
        self.kinds: dict[Kind, int] = {}  # each with its number in the database
        self.counts = Counter[Kind]()
        self.failing_hosts = Counter[tuple[str, str]]()  # by host and verdict, without the accepted
        self.checks = Counter[tuple[str | None, bool]]()  # by time, and whether they failed
        self.has_referrers = self.has_groups = False
        self.has_places = False  # whether any referrer is a page, and not just the text that a list gave its link
        self.has_all = False  # the job is over, and all of it has been read
        self._size = 0
        self._cursors: dict[Sequence[str], int] = {PROBLEMS: 0, OTHERS: 0}
        self._assess()

    def _assess(self) -> None:
        self._source = stored_source.for_pages(self.job)
        self.run = Assessment(self._source)

    def is_valid_for(self, status: JobStatus, revision: str) -> bool:
        # Results with referrers are grouped, and their groups change for as long as results are added.
        has_regrouped = self.has_referrers and status.state is not self.status.state
        was_resumed = self.has_all and (status.state, status.finished) != (self.status.state, self.status.finished)
        return revision == self._revision and not has_regrouped and not was_resumed

    def unread(self, verdicts: Sequence[str] | None = None) -> int:
        """`verdicts` are PROBLEMS or OTHERS, and None stands for both."""
        if verdicts is None:
            return self.unread(PROBLEMS) + self.unread(OTHERS)
        read = sum(count for kind, count in self.counts.items() if kind.verdict in verdicts)
        lacking = sum(self.status.counts[verdict] for verdict in verdicts) - read
        return max(min(lacking, self.status.finished - self._cursors[verdicts]), 0)

    def extend(self, status: JobStatus, problems_only: bool) -> None:
        if status.state is not self.run.status.state:
            self._assess()
        self.status = status
        for _ in range(_BATCHES_A_REQUEST):
            verdicts = PROBLEMS if problems_only or self.unread(PROBLEMS) else OTHERS
            if not self.unread(verdicts):
                break
            found, cursor = self._source.after(self._cursors[verdicts], _BATCH, verdicts)
            self._add([self.run.marked(result, all_referrers=True) for result in found])
            self._cursors[verdicts] = cursor if cursor > self._cursors[verdicts] else status.finished
        if status.is_over and not self.has_all and not self.unread():
            texts = ((url, filters.searchable(url, REMOVED_DETAIL, REMOVED.reason)) for url in self.run.removed())
            self._insert([self._row(REMOVED, url, REMOVED_DETAIL, text) for url, text in texts], [])
            self.has_all = True

    def _add(self, results: Sequence[Result]) -> None:
        rows, places = [], []
        for result in results:
            kind, text = filters.kind_of(result), filters.text_of(result)
            cause = result.group and cause_of(result.reason, without_password(result.group))
            rows.append(self._row(kind, result.url, result.detail, text, result.referrer_count, cause))
            self.checks[result.checked_at, result.is_broken] += 1
            if result.referrers:
                new_pages = set(self.run.new_pages(result))
                for number, place in enumerate(result.referrers):
                    shown = shown_place(place, new_pages)
                    words = filters.text_of_place(place)
                    places.append((self._size, number, shown["url"], words, msgspec.json.encode(shown)))
                self.has_referrers = True
                self.has_places |= bool(result.referrer_count)
                self.has_groups |= bool(cause)
        self._insert(rows, places)

    def _row(
        self, kind: Kind, url: str, detail: str, text: str, pages: int = 0, cause: str | None = None
    ) -> tuple[object, ...]:
        """Counts it too."""
        self._size += 1
        self.counts[kind] += 1
        shown, host = without_password(url), filters.host_of(url)
        if host and kind.verdict in FAILING and not kind.is_accepted:
            self.failing_hosts[host, kind.verdict] += 1
        number = self.kinds.setdefault(kind, len(self.kinds))
        of_kind = number, _RANKS[kind.verdict], int(kind.is_accepted), int(kind.is_finding)
        stored_url = None if shown == url else self.job.store.vault.seal(url)
        evidence = without_password(detail).lower()
        return self._size, *of_kind, pages, cause, host.lower(), shown, stored_url, evidence, text

    def _insert(self, rows: Sequence[Sequence[object]], places: Sequence[Sequence[object]]) -> None:
        with self.database:
            self.database.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            self.database.executemany("INSERT INTO places VALUES (?, ?, ?, ?, ?)", places)


def cause_of(reason: str, group: str) -> str:
    return f"{reason} {group}"


def shown_place(place: Referrer, new_pages: set[str]) -> dict[str, Any]:
    url, text = without_passwords([place.url, place.text])
    where = {"element": place.element, "line": place.line, "column": place.column}
    return {"url": url, "text": text, **where, "is_new": place.url in new_pages}


class Indexes:
    """Those of the jobs that were last looked at."""

    def __init__(self) -> None:
        self._by_job: LRUCache[Job, Index] = LRUCache(_JOBS_KEPT)
        self._lock = threading.Lock()

    @contextmanager
    def extended(self, job: Job, problems_only: bool = False) -> Iterator[Index]:
        """Yields the job's index, which no other request uses meanwhile."""
        source = stored_source.of(job)
        status = source.status()
        revision = source.revision(status)
        with self._lock:
            index = self._by_job.get(job)
        try:
            if index is None or not index.is_valid_for(status, revision):
                index = Index(job, status, revision)
                with self._lock:
                    self._by_job[job] = index
            with index.lock:
                index.extend(status, problems_only)
                yield index
        except sqlite3.OperationalError as error:
            with self._lock:
                self._by_job.pop(job, None)
            raise RunError(f"the server can't index the job's results in its TMPDIR: {error}") from None
