"""Inputs that are archives: workbooks, and zips of tables."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import IO

from lxml import etree
from python_calamine import CalamineError, PasswordError

from linkcheck.core.model.seeds import Chunk
from linkcheck.core.text import counted, excerpt
from linkcheck.inputs import decoding, delimited, excel_parts, opendocument, tables, workbooks
from linkcheck.inputs.limits import MOST_SHEET_BYTES, InputError
from linkcheck.inputs.reading import Reading
from linkcheck.inputs.tables import Sheet

_DAMAGED = (zipfile.BadZipFile, zlib.error, LookupError, EOFError, RuntimeError, ValueError, OSError)
_DOCUMENTS = {"word/document.xml": "a Word document", "ppt/presentation.xml": "a PowerPoint presentation"}
_TABLES = (".csv", ".tsv", ".tab", ".txt")
_ENCRYPTED = 1  # the bit in a zip member's flags
_MOST_KEPT_BYTES = 200_000_000


def chunks(stream: IO[bytes], reading: Reading) -> Iterator[Chunk]:
    try:
        archive = zipfile.ZipFile(stream) if stream.read(2) == b"PK" else None
        if archive:
            _check(archive)
        if reading.keep_workbook:
            yield Chunk(workbook=_kept(stream, archive))
        notes: list[str] = []
        yield from tables.chunks(_sheets(stream, archive, reading, notes), reading)
        yield Chunk(notes=notes)
    except PasswordError:
        raise InputError("it is protected by a password; save a copy without one") from None
    except InputError:
        raise
    except (CalamineError, etree.XMLSyntaxError, *_DAMAGED):
        raise InputError("it is damaged, or is no spreadsheet") from None


def _check(archive: zipfile.ZipFile) -> None:
    if sum(each.file_size for each in archive.infolist() if "media/" not in each.filename) > MOST_SHEET_BYTES:
        raise InputError(f"it inflates to more than {MOST_SHEET_BYTES:,} bytes; save it as CSV")
    if any(each.flag_bits & _ENCRYPTED for each in archive.infolist()):
        raise InputError("it is protected by a password; save a copy without one")
    for part, kind in _DOCUMENTS.items():
        if part in archive.namelist():
            raise InputError(f"it is {kind} and no list; `linkcheck audit` checks the links in documents")


def _sheets(stream: IO[bytes], archive: zipfile.ZipFile | None, reading: Reading, notes: list[str]) -> Iterator[Sheet]:
    if archive is None or any(name.startswith("xl/") for name in archive.namelist()):
        return workbooks.sheets(stream, archive, reading.keep_workbook)
    return (
        opendocument.sheets(archive)
        if "content.xml" in archive.namelist()
        else _members(archive, reading.encoding, notes)
    )


def _members(archive: zipfile.ZipFile, encoding: str | None, notes: list[str]) -> Iterator[Sheet]:
    """Reads each CSV file in a zip as a sheet, as Search Console exports them. Skips the dot files that macOS adds."""
    paths = [PurePosixPath(each.filename) for each in archive.infolist() if not each.is_dir()]
    paths = [path for path in paths if not path.name.startswith(".")]
    others = [path.name for path in paths if path.suffix.lower() not in _TABLES]
    if len(others) == len(paths):
        raise InputError("it is a zip archive with no CSV file in it, and no spreadsheet; unpack it")
    if others:
        notes.append(
            f"only tables were read, and not {counted(len(others), 'other file')}: {excerpt(', '.join(others))}."
        )
    for path in paths:
        if path.suffix.lower() in _TABLES:
            text = decoding.Text(io.BytesIO(archive.read(str(path))), encoding)
            if sheet := delimited.sheet(text, path.stem, is_table=True):
                sheet.guessed_encoding = text.guess
                yield sheet


def _kept(stream: IO[bytes], archive: zipfile.ZipFile | None) -> bytes:
    """Returns the file's bytes for --keep-workbook, or raises if the report could not preserve all of it."""
    names = archive.namelist() if archive else []
    if archive is None or excel_parts.WORKBOOK not in names:
        raise InputError("--keep-workbook can keep only an XLSX workbook; save it as one")
    if b"macroEnabled" in archive.read("[Content_Types].xml"):
        raise InputError("--keep-workbook can't keep its macros, since an XLSX report has none; save it as XLSX")
    if any(name.startswith("_xmlsignatures/") for name in names):
        raise InputError("--keep-workbook can't keep its digital signature valid; save a copy without one")
    for part in excel_parts.sheet_parts(archive).values():
        with archive.open(part) as xml:
            if b"\0" in xml.read(4):
                raise InputError("--keep-workbook can't add to sheets that are stored as UTF-16; save it anew")
    if stream.seek(0, io.SEEK_END) > _MOST_KEPT_BYTES:
        raise InputError(f"--keep-workbook keeps files of up to {_MOST_KEPT_BYTES:,} bytes")
    stream.seek(0)
    return stream.read()
