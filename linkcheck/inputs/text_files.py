"""Chooses the reader for a text file. The content decides the format; the file name only settles doubts."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import IO

from linkcheck.core.model.seeds import Chunk
from linkcheck.inputs import decoding, delimited, plain, server_rules, tables
from linkcheck.inputs.limits import InputError
from linkcheck.inputs.reading import Reading

_JSON = re.compile(r'\[\s*[\[{"\]]|\[\s*(?:null|true|false|-?[0-9.]+)\s*[,\]]|\{\s*["}]')
_MARKUP = re.compile(r"<(?:[?!]|(?:\w+:)?[A-Za-z][\w-]*(?:\s*>|\s+[\w:-]+=))")
_RIS = re.compile(r"(?:^|[\r\n])TY +- ")
_BIBTEX = re.compile(r"(?:^|[\r\n])[ \t]*@\w+\s*[{(][^\s,]*\s*[,=]")


def chunks(stream: IO[bytes], name: str, reading: Reading) -> Iterator[Chunk]:
    text = decoding.Text(stream, reading.encoding)
    for chunk in _by_format(text, name, reading):
        chunk.guessed_encoding = text.guess
        yield chunk


def _by_format(text: decoding.Text, name: str, reading: Reading) -> Iterator[Chunk]:
    """A reader is imported only when it is needed, since its library takes time to load."""
    suffix, title = PurePath(name.lower().removesuffix(".gz")).suffix, tables.title_of(name)
    opening = text.opening.lstrip()
    is_named_json = suffix in (".json", ".jsonl", ".ndjson")
    if _JSON.match(opening) or (is_named_json and opening.startswith(("[", "{", '"'))):
        from linkcheck.inputs import records

        return records.chunks(text, title, reading)
    if is_named_json and _JSON.match(opening.partition("\n")[2].lstrip()):
        raise InputError("its first line is no JSON; remove that comment or fence")
    if _MARKUP.match(opening):
        from linkcheck.inputs import markup

        return markup.chunks(text, title, reading)
    if opening.startswith("=LDR "):
        from linkcheck.inputs import marc

        return tables.of_records(title, marc.HEADINGS, marc.from_text(text.whole()), reading)
    if suffix in (".md", ".markdown") and "](" in opening:
        raise InputError("it is a Markdown document and no list; `linkcheck audit` checks the links in those")
    is_named_table, is_ris = suffix in (".csv", ".tsv", ".tab"), _RIS.search(opening)
    if not is_named_table and (is_ris or suffix == ".bib" or _BIBTEX.search(opening)):
        from linkcheck.inputs import references

        rows = references.from_ris(text.lines()) if is_ris else references.from_bibtex(text.whole())
        return tables.of_records(title, references.HEADINGS, rows, reading)
    is_table = is_named_table or bool(reading.columns) or reading.is_map
    if not is_named_table and server_rules.are_in(name, opening, is_table):
        return server_rules.chunks(text, title, reading)
    if sheet := delimited.sheet(text, title, is_table):
        return tables.chunks([sheet], reading)
    return plain.chunks(plain.listed(text.lines()))
