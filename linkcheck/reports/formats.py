"""The report formats, and atomic writing of a report file."""

import io
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import IO

from linkcheck.core.model.errors import RunError, UsageError
from linkcheck.reports.source import Report

STDOUT = "-"


@dataclass(frozen=True)
class Format:
    module: str
    extensions: tuple[str, ...]
    media_type: str


FORMATS = {
    "jsonl": Format("json_lines", (".jsonl", ".ndjson"), "application/x-ndjson"),
    "json": Format("json_document", (".json",), "application/json"),
    "csv": Format("csv_table", (".csv",), "text/csv"),
    "xlsx": Format("workbook", (".xlsx",), "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    "html": Format("html_page", (".html", ".htm"), "text/html"),
    "markdown": Format("markdown", (".md", ".markdown"), "text/markdown"),
    "junit": Format("junit", (".xml",), "application/xml"),
    "sarif": Format("sarif", (".sarif",), "application/sarif+json"),
    "github": Format("github", (), "text/plain"),
}


def by_extension(path: str) -> str | None:
    name = path.lower().replace(".sarif.json", ".sarif")
    return next((key for key, known in FORMATS.items() if name.endswith(known.extensions)), None)


def format_of(path: str, named: str | None) -> str:
    if named is not None:
        if named not in FORMATS:
            raise UsageError(f"format: {named[:40]!r} is not one of {', '.join(FORMATS)}")
        return named
    if path == STDOUT:
        return "jsonl"
    if found := by_extension(path):
        return found
    endings = ", ".join(known.extensions[0] for known in FORMATS.values() if known.extensions)
    raise UsageError(f"can't tell the format of {path}: end it in {endings}, or give --format")


def write(report: Report, format_name: str, stream: IO[bytes]) -> None:
    writer = import_module(f"linkcheck.reports.{FORMATS[format_name].module}")
    if format_name == "xlsx":
        writer.write(report, stream)
        return
    text = io.TextIOWrapper(stream, "utf-8", "replace", newline="")
    try:
        writer.write(report, text)
    finally:
        text.detach()


def _is_a_stream(path: str) -> bool:
    is_special = os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))
    return is_special or path.startswith(("/dev/std", "/dev/fd/"))


def _draft(path: Path) -> Path:
    return path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.tmp")


def check_writable(path: str) -> None:
    if path == STDOUT or _is_a_stream(path):
        return
    if os.path.isdir(path):
        raise UsageError(f"can't write {path}: it is a folder")
    try:
        draft = _draft(Path(path).resolve())
        draft.touch()
        draft.unlink()
    except OSError as error:
        raise UsageError(f"can't write {path}: {error.strerror}") from None


@contextmanager
def destination(path: str) -> Iterator[IO[bytes]]:
    if path == STDOUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    final = Path(path).resolve()
    draft = Path(path) if _is_a_stream(path) else _draft(final)
    try:
        with draft.open("wb") as stream:
            yield stream
        if not _is_a_stream(path):
            with suppress(FileNotFoundError):
                draft.chmod(final.stat().st_mode)
            draft.replace(final)
    except OSError as error:
        raise RunError(f"can't write {path}: {error.strerror}") from None
    finally:
        if not _is_a_stream(path):
            draft.unlink(missing_ok=True)
