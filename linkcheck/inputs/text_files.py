"""Chooses the reader for a text file. The content decides the format; the file name only settles doubts."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import IO

from linkcheck.core.model.seeds import Chunk
from linkcheck.inputs import decoding, delimited, markup, plain, records, tables
from linkcheck.inputs.limits import InputError
from linkcheck.inputs.reading import Reading

_JSON = re.compile(r'\[\s*[\[{"\]]|\[\s*(?:null|true|false|-?[0-9.]+)\s*[,\]]|\{\s*["}]')
_MARKUP = re.compile(r"<(?:[?!]|(?:\w+:)?(?:urlset|sitemapindex|html|head|body|meta|dl|table|a)[\s>])", re.I)


def chunks(stream: IO[bytes], name: str, reading: Reading) -> Iterator[Chunk]:
    text = decoding.Text(stream)
    yield from _by_format(text, name, reading)
    if text.note:
        yield Chunk(notes=[text.note])


def _by_format(text: decoding.Text, name: str, reading: Reading) -> Iterator[Chunk]:
    path = PurePath(name.lower().removesuffix(".gz"))
    title = PurePath(name).name.partition(".")[0] or "links"
    opening = text.opening.lstrip()
    is_named_json = path.suffix in (".json", ".jsonl", ".ndjson")
    if _JSON.match(opening) or (is_named_json and opening.startswith(("[", "{", '"'))):
        return records.chunks(text, title, reading)
    if is_named_json and _JSON.match(opening.partition("\n")[2].lstrip()):
        raise InputError("its first line is no JSON; remove that comment or fence")
    if _MARKUP.match(opening):
        return markup.chunks(text)
    if path.suffix in (".md", ".markdown") and "](" in opening:
        raise InputError("it is a Markdown document and no list; `linkcheck audit` checks the links in those")
    is_table = path.suffix in (".csv", ".tsv", ".tab") or bool(reading.columns) or reading.is_map
    if sheet := delimited.sheet(text, title, is_table):
        return tables.chunks([sheet], reading)
    return plain.chunks(plain.listed(text.lines()))
