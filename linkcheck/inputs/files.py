"""Reading an input of any format."""

import gzip
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import PurePath
from typing import IO

from linkcheck.core import urls
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.seeds import Chunk, Seeds
from linkcheck.core.text import encodable, excerpt, printable
from linkcheck.inputs import redirect_maps
from linkcheck.inputs.limits import MOST_BYTES, MOST_ROWS, InputError
from linkcheck.inputs.reading import Reading

_PDF, _ZIP, _OLE, _GZIP = b"%PDF", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"
_MARC_LEADER = re.compile(rb"[0-9]{5}[a-z #]{5}22[0-9]{5}.{3}45")
_MOST_INFLATION = 300  # the largest gzip ratio allowed; real lists reach 50


def read_into(seeds: Seeds, stream: IO[bytes], name: str, reading: Reading) -> None:
    has_url = has_path = False
    guesses: set[str] = set()
    try:
        with ExitStack() as stack:
            for chunk in _chunks(_plain_file(stream, stack), name, reading):
                if reading.is_map and chunk.urls and not chunk.plans:
                    raise InputError("a redirect map must be a table")
                if reading.base_url and not chunk.rows:
                    chunk.urls = [
                        redirect_maps.located(url, reading.base_url) if url[:1] == "/" else url for url in chunk.urls
                    ]
                has_url = has_url or bool(chunk.sitemaps) or any(map(_is_url, chunk.listed))
                has_path = has_path or any(url.startswith("/") for url in chunk.urls)
                if (guess := chunk.guessed_encoding) and redirect_maps.has_non_ascii_target(chunk):
                    raise InputError(f"its new URLs are right only if its text is {guess}; name its --encoding")
                if guess and guess not in guesses:
                    guesses.add(guess)
                    chunk.notes.append(f"its text was taken for {guess}. If letters look wrong, name its --encoding.")
                chunk.notes = [
                    f"In {excerpt(encodable(PurePath(name).name))}, {encodable(note)}" for note in chunk.notes
                ]
                seeds.add(chunk)
                if seeds.count > MOST_ROWS:
                    raise InputError(f"it has more than {MOST_ROWS:,} rows; split it")
        if not (has_url or reading.headings_only):
            raise InputError(
                "there is no URL in it"
                + ("; bare paths need --base-url" if has_path or (reading.is_map and seeds.count) else "")
            )
    except InputError as error:
        raise UsageError(printable(f"{name}: {error}")) from None


def _is_url(text: str) -> bool:
    return urls.looks_like_url(text) or "://" in text[:20]


def _plain_file(stream: IO[bytes], stack: ExitStack) -> IO[bytes]:
    """Returns the content as a seekable file, decompressed if it was gzip."""
    if not stream.seekable():
        stream = _spooled(stream, stack, MOST_BYTES)
    start = stream.tell()
    is_gzip = stream.read(2) == _GZIP
    size = stream.seek(0, 2) - start
    stream.seek(start)
    if size > MOST_BYTES:
        raise InputError(f"it is larger than {MOST_BYTES:,} bytes; split it")
    if not is_gzip:
        return _spooled(stream, stack, MOST_BYTES) if start else stream
    try:
        most = min(MOST_BYTES, max(size * _MOST_INFLATION, 100_000_000))
        return _spooled(gzip.GzipFile(fileobj=stream, mode="rb"), stack, most)  # type: ignore[arg-type]
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("its gzip data is damaged or cut short") from None


def _spooled(stream: IO[bytes], stack: ExitStack, most: int) -> IO[bytes]:
    spool = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    while chunk := stream.read(1 << 20):
        spool.write(chunk)
        if spool.tell() > most:
            raise InputError(f"it inflates to more than {most:,} bytes")
    spool.seek(0)
    return spool


def _chunks(stream: IO[bytes], name: str, reading: Reading) -> Iterator[Chunk]:
    start = stream.read(24)
    magic = start[:4]
    stream.seek(0)
    if magic in (_ZIP, _OLE):
        from linkcheck.inputs import archives

        return archives.chunks(stream, reading)
    if magic == _PDF:
        raise InputError("it is a PDF document and no list; `linkcheck audit` checks the links in documents")
    if reading.keep_workbook:
        raise InputError("--keep-workbook can keep only an XLSX workbook; save it as one")
    if _MARC_LEADER.match(start):
        from linkcheck.inputs import marc, tables

        return marc.binary_chunks(stream, tables.title_of(name), reading)
    from linkcheck.inputs import text_files

    return text_files.chunks(stream, name, reading)
