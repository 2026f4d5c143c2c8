"""Reading real pages from an archive. They belong to other people, so none comes with the project.

It is a WARC file, such as one of Common Crawl's or what `wget --warc-file` writes, or a folder or tar archive of HTML
files. Every page counts as alive, unless a `manifest.jsonl` labels it. That has a line for each `pages/ID.html`, with
`id`, `label` (alive, gone, parked or wall), `site`, `hard` (true of a live page that looks dead) and, for a parked page,
the `host` that it names.
"""

from __future__ import annotations

import json
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

_MOST_FROM_A_WARC = 5000  # all are held in memory


@dataclass(frozen=True)
class RealPage:
    id: str
    body: bytes
    site: str
    label: str = "alive"
    hard: bool = False
    host: str = ""
    content_type: str = "text/html"


def read(name: str) -> list[RealPage]:
    path = Path(name)
    if not name or not path.exists():
        raise SystemExit(f"no archive of pages at {name!r}: name a WARC file, or a folder or tar archive of HTML files")
    pages = list(islice(_from_warc(path), _MOST_FROM_A_WARC)) if ".warc" in path.suffixes else _from_files(_files(path))
    if len(pages) < 5:
        raise SystemExit(f"{name} holds fewer than five HTML pages")
    return pages


def _files(path: Path) -> dict[str, bytes]:
    if path.is_dir():
        wanted = (each for each in path.rglob("*") if each.suffix in (".html", ".htm", ".jsonl") and each.is_file())
        return {each.relative_to(path).as_posix(): each.read_bytes() for each in wanted}
    if not tarfile.is_tarfile(path):
        raise SystemExit(f"{path} is no WARC file, folder or tar archive")
    with tarfile.open(path) as archive:
        return {each.name.removeprefix("./"): archive.extractfile(each).read() for each in archive if each.isfile()}


def _from_files(files: dict[str, bytes]) -> list[RealPage]:
    if "manifest.jsonl" not in files:
        names = sorted(name for name in files if name.endswith((".html", ".htm")))
        return [RealPage(f"page{n}", files[name], name.partition("/")[0]) for n, name in enumerate(names)]
    rows = map(json.loads, files["manifest.jsonl"].splitlines())
    return [
        RealPage(
            row["id"], files[f"pages/{row['id']}.html"], row["site"], row["label"], row["hard"], row.get("host", "")
        )
        for row in rows
    ]


def _from_warc(path: Path) -> Iterator[RealPage]:
    from warcio import ArchiveIterator

    with path.open("rb") as file:
        for n, record in enumerate(ArchiveIterator(file)):
            headers = record.http_headers
            if record.rec_type == "response" and headers and headers.get_statuscode() == "200":
                content_type = headers.get_header("Content-Type", "")
                if content_type.startswith("text/html"):
                    site = urlsplit(record.rec_headers.get_header("WARC-Target-URI")).netloc
                    yield RealPage(f"page{n}", record.content_stream().read(), site, content_type=content_type)
