"""Reading an input of any format. The content decides the format; the name only settles doubts."""

from __future__ import annotations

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
from linkcheck.core.model.seeds import Piece, Seeds
from linkcheck.core.text import printable
from linkcheck.inputs import decoding, delimited, markup, plain, records, tables
from linkcheck.inputs.limits import MOST_BYTES, MOST_ROWS, InputError

_ZIP, _OLE, _GZIP = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b"
_JSON = re.compile(r'\[\s*[\[{"\]]|\[\s*(?:null|true|false|-?[0-9.]+)\s*[,\]]|\{\s*["}]')
_MARKUP = re.compile(r"<(?:[?!]|(?:\w+:)?(?:urlset|sitemapindex|html|head|body|meta|dl|table|a)[\s>])", re.I)
_MOST_INFLATION = 300  # times; lists reach 50


def read_into(seeds: Seeds, stream: IO[bytes], name: str, column: str | None = None) -> None:
    has_url = False
    try:
        with ExitStack() as stack:
            for piece in _pieces(_plain_file(stream, stack), name, column):
                has_url = has_url or bool(piece.sitemaps) or any(map(_is_url, piece.urls))
                seeds.add(piece)
                if seeds.count > MOST_ROWS:
                    raise InputError(f"it has more than {MOST_ROWS:,} rows; split it")
        if not has_url:
            raise InputError("there is no URL in it")
    except InputError as error:
        raise UsageError(printable(f"{name}: {error}")) from None


def _is_url(text: str) -> bool:
    return urls.looks_like_url(text) or "://" in text[:20]


def _plain_file(stream: IO[bytes], stack: ExitStack) -> IO[bytes]:
    """The content, inflated and in a file that can be read twice."""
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


def _pieces(stream: IO[bytes], name: str, column: str | None) -> Iterator[Piece]:
    path = PurePath(name.lower().removesuffix(".gz"))
    title = PurePath(name).name.partition(".")[0] or "links"
    magic = stream.read(4)
    stream.seek(0)
    if magic in (_ZIP, _OLE):
        from linkcheck.inputs import workbooks

        return tables.pieces(workbooks.sheets(stream), column)
    text = decoding.Text(stream)
    opening = text.opening.lstrip()
    is_named_json = path.suffix in (".json", ".jsonl", ".ndjson")
    if _JSON.match(opening) or (is_named_json and opening.startswith(("[", "{", '"'))):
        return records.pieces(text, title, column)
    if is_named_json and _JSON.match(opening.partition("\n")[2].lstrip()):
        raise InputError("its first line is no JSON; remove that comment or fence")
    if _MARKUP.match(opening):
        return markup.pieces(text)
    if path.suffix in (".md", ".markdown") and "](" in opening:
        raise InputError("it is a Markdown document and no list; `linkcheck audit` checks the links in those")
    is_table = path.suffix in (".csv", ".tsv", ".tab") or column is not None
    if sheet := delimited.sheet(text, title, is_table):
        return tables.pieces([sheet], column)
    return plain.pieces(plain.listed(text.lines()))
