"""Auditing files on disk. They are read by the process that submits the job, since workers may be elsewhere."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from pathlib import Path

from linkcheck.core import urls
from linkcheck.core.documents import link_index
from linkcheck.core.model.findings import Finding, Link, Notice
from linkcheck.core.model.jobs import JobSpec
from linkcheck.core.urls import screening
from linkcheck.jobs import local_files
from linkcheck.jobs.local_files import HTML, MARKDOWN, Mapper, Parsed, Source
from linkcheck.store.jobs import Job
from linkcheck.store.messages import NewUrl, to_json


def load(job: Job, paths: Sequence[Path], spec: JobSpec) -> None:
    audit = _LocalAudit(job, spec)
    for source in dict.fromkeys(local_files.sources(paths)):
        audit.read(source)
    audit.finish()


class _LocalAudit:
    def __init__(self, job: Job, spec: JobSpec) -> None:
        self._job, self._spec, self._mapper = job, spec, Mapper(spec.options)
        self._rows: dict[str, NewUrl] = {}
        self._located: dict[tuple[str, Path, bool], str] = {}
        self._stored_runs: set[str] = set()
        self._read: set[str] = set()
        self._needed_anchors: dict[str, Path] = {}
        self._files: dict[str, Path] = {}

    def read(self, source: Source) -> None:
        uri = source.path.as_uri()
        if excluded := self._spec.ignore.url_reason(uri):
            self._decide(uri, Finding("excluded", excluded))
        elif parsed := self._parse(source.path, self._mapper.url_of(source)):
            placed: dict[str, Link] = {}
            for link in (self._place(each, source) for each in parsed.links):
                placed.setdefault(link.url, link)
            runs = list(link_index.runs(list(placed.values())))
            self._job.write("pages", [(uri, link_index.encode_page(runs))])
            self._job.write("runs", ((run.digest, run.encoded) for run in runs if run.digest not in self._stored_runs))
            self._stored_runs.update(run.digest for run in runs)

    def finish(self) -> None:
        for uri, path in self._needed_anchors.items():
            if uri not in self._read and self._rows[uri].verdict == "ok" and os.path.isfile(path):
                self._parse(path, "https://files.invalid/")
        self._job.add(list(self._rows.values()))

    def _parse(self, path: Path, url: str) -> Parsed | None:
        uri, limit = path.as_uri(), self._spec.options.max_page_size
        self._read.add(uri)
        try:
            parsed = local_files.parse(path, url, limit)
        except OSError as error:
            self._decide(
                uri,
                Finding(
                    "not_found" if not os.path.exists(path) else "forbidden", f"It can't be read: {error.strerror}."
                ),
            )
            return None
        cut = (Notice("page_truncated", f"Only its first {limit:,} bytes were read."),) if parsed.is_truncated else ()
        self._decide(uri, Finding("ok", "The file exists.", warnings=cut))
        if parsed.anchors is not None and self._spec.options.fragments and not cut:
            self._job.write("anchors", [(uri, to_json(parsed.anchors))])
        return parsed

    def _place(self, link: Link, source: Source) -> Link:
        """The link with the URL of its row."""
        if not link.valid:
            self._decide(link.url, screening.screen_invalid(link.url, "A browser can't read it.", self._spec.ignore))
            return link
        target, mark, fragment = link.url.partition("#")
        is_markdown = source.path.suffix.lower() in MARKDOWN
        key = (target, source.root, is_markdown)
        row = self._located.get(key) or self._located.setdefault(
            key, self._admit(self._mapper.locate(target, source), is_markdown)
        )
        if fragment and (path := self._files.get(row)) and path.suffix.lower() in (*HTML, *MARKDOWN):
            self._needed_anchors[row] = path
        return link._replace(url=row + mark + fragment)

    def _admit(self, place: Path | str, folders_count: bool) -> str:
        url = place.as_uri() if isinstance(place, Path) else place
        if isinstance(place, Path):
            self._files[url] = place
        if url in self._rows:
            return url
        if isinstance(place, Path):
            self._decide(url, self._on_disk(place, folders_count))
        elif finding := screening.screen(url, self._spec.ignore):
            self._decide(url, finding)
        elif self._spec.options.internal_only:
            self._decide(url, Finding("external", "It is on the web, and no file."))
        else:
            self._rows[url] = NewUrl.to_fetch(url, urls.split_fragment(url)[0], None)
        return url

    def _on_disk(self, path: Path, folders_count: bool) -> Finding:
        if excluded := self._spec.ignore.url_reason(path.as_uri()):
            return Finding("excluded", excluded)
        if os.path.isdir(path) and not folders_count:
            return Finding("not_found", "The folder has no index.html.")
        return (
            Finding("ok", "The file exists.")
            if os.path.exists(path)
            else Finding("not_found", "There is no such file.")
        )

    def _decide(self, url: str, finding: Finding) -> None:
        finding.checked_at = int(time.time())
        self._rows[url] = NewUrl.decided(url, finding)
