"""A library's catalogue in MARC: binary, MARCXML, or the text that MarcEdit writes."""

import logging
import warnings
import xml.sax
from collections.abc import Iterable, Iterator
from typing import IO, BinaryIO, cast

import pymarc
from pymarc.exceptions import BadSubfieldCodeWarning

from linkcheck.core import urls
from linkcheck.core.model.seeds import Chunk, Value
from linkcheck.inputs import tables
from linkcheck.inputs.limits import InputError
from linkcheck.inputs.reading import Reading

HEADINGS = ["Record", "Title", "Field", "URL"]

_LOCATION = "856"
_MARC_8 = "iso8859-1"  # as pymarc names it

# pymarc's remarks on odd indicators and codes don't concern links.
logging.getLogger("pymarc").setLevel(logging.ERROR)
warnings.filterwarnings("ignore", category=BadSubfieldCodeWarning)


def binary_chunks(stream: IO[bytes], name: str, reading: Reading) -> Iterator[Chunk]:
    """A record says whether it is UTF-8. If not, it should be MARC-8, but many are in a code page or in UTF-8 too."""
    is_known = reading.encoding or stream.read(10)[9:] == b"a"
    stream.seek(0)
    for chunk in tables.of_records(name, HEADINGS, _from_binary(stream, reading.encoding or _MARC_8), reading):
        chunk.guessed_encoding = "" if is_known else "MARC-8"
        yield chunk


def _from_binary(stream: IO[bytes], encoding: str) -> Iterator[list[Value]]:
    reader = pymarc.MARCReader(
        cast(BinaryIO, stream), hide_utf8_warnings=True, utf8_handling="replace", file_encoding=encoding
    )
    for number, record in enumerate(reader, 1):
        written = reader.current_chunk.strip(b"\r\n\0\x1a ")
        if record:
            yield from _rows([record])
        elif b"\x1fu" in written or (written and isinstance(reader.current_exception, pymarc.FatalReaderError)):
            raise InputError(f"its MARC record number {number:,} is damaged")  # it has a link, or hides the rest


def from_xml(stream: IO[bytes]) -> Iterator[list[Value]]:
    found: list[list[Value]] = []
    try:
        pymarc.map_xml(lambda record: found.extend(_rows([record])), stream)  # type: ignore[no-untyped-call]
    except (xml.sax.SAXException, pymarc.PymarcException, LookupError, ValueError) as error:
        raise InputError(f"its MARCXML is damaged: {error}") from None
    return iter(found)


def from_text(text: str) -> Iterator[list[Value]]:
    lines = (line.rstrip() for line in text.splitlines())
    records = "\n".join(filter(None, lines)).replace("\n=LDR", "\n\n=LDR")
    try:
        yield from _rows(pymarc.MARCMakerReader(records))
    except pymarc.PymarcException as error:
        raise InputError(f"its MARC text is damaged: {error}") from None


def _rows(records: Iterable[pymarc.Record]) -> Iterator[list[Value]]:
    for record in records:
        number = next((field.value() for field in record.get_fields("001")), "")
        for field in record.fields:
            # Notes have their links in $u too, but some other fields use it for an affiliation or a number.
            for url in field.get_subfields("u"):
                if field.tag == _LOCATION or urls.is_web(url.strip()):
                    yield [number, (record.title or "").rstrip(" /:"), field.tag, url.replace("{dollar}", "$")]
