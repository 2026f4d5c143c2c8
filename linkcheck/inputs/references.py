"""Bibliographies in RIS and BibTeX. A DOI gets a column of its own, which `--column DOI` checks."""

import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from linkcheck.core import urls
from linkcheck.core.model.seeds import Value
from linkcheck.inputs import entries
from linkcheck.inputs.limits import InputError

HEADINGS = ["Key", "Title", "Field", "URL", "DOI"]

_RIS_TAG = re.compile(r"^\ufeff?([A-Z][A-Z0-9]) +- ?")
_RIS_LINKS = ("UR", "LK", "L1", "L2", "L3", "L4")
_RIS_TAGS = ("TY", "ID", "TI", "T1", "BT", "DO", *_RIS_LINKS)
_NO_FILE = re.compile(r"(?!file:|internal-pdf:)(?=\S++$).*?\w[.:].")
_COMMENT = re.compile(r"(?<![^\r\n])[ \t]*%[^\r\n]*")
_DOI = re.compile(r"10\.[0-9]{4,9}/\S+")
_IN_A_COMMAND = re.compile(r"\\(?:url|href)\s*\{((?:[^{}]|\{[^{}]*\})*+)\}")
_ESCAPED = re.compile(r"\{?\\(?:([_%&#$~])|textasciitilde\b ?|(textunderscore)\b ?)(?:\{\})?\}?")


def from_ris(lines: Iterable[str]) -> Iterator[list[Value]]:
    import rispy

    # rispy drops a record without an end tag, and a line whose tag is followed by one space in place of two.
    tidied = chain((_RIS_TAG.sub(r"\1  - ", line).replace("TY  - ", "ER  - \nTY  - ", 1) for line in lines), ["ER  - "])
    parser = rispy.RisParser(
        mapping={tag: tag for tag in _RIS_TAGS},
        list_tags=list(_RIS_TAGS),  # each value as a list of its lines
        delimiter_tags_mapping={},  # a semicolon may be part of a URL
        skip_unknown_tags=True,
    )
    for record in parser.parse_lines(part for line in tidied for part in line.splitlines()):
        found = [
            (tag, url)
            for tag in _RIS_LINKS
            for line in record.get(tag, ())
            for url in entries.urls_in(line)
            if urls.is_web(url) or (tag == "UR" and _NO_FILE.match(url))  # the others may name attached files
        ]
        key, doi, *titles = (" ".join(record.get(tag, ())).strip() for tag in ("ID", "DO", "TI", "T1", "BT"))
        yield from _rows(key, next(filter(None, titles), ""), found, doi)


def from_bibtex(text: str) -> Iterator[list[Value]]:
    from bibtexparser.entrypoint import parse_string
    from bibtexparser.model import Entry, ParsingFailedBlock

    logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)
    for block in parse_string(_COMMENT.sub("", text)).blocks:
        if isinstance(block, ParsingFailedBlock):
            entry = block.ignore_error_block  # set if the only fault is a key or a field that is there twice
            if entry is None and re.search("http|www|url", block.raw or ""):
                raise InputError(f"its BibTeX entry at line {(block.start_line or 0) + 1:,} is damaged")
            block = entry or block
        if isinstance(block, Entry):
            fields = [(field.key.lower(), str(field.value)) for field in block.fields]
            found = [(name, url) for name, value in fields if name != "doi" for url in _in_field(name, value)]
            title, doi = (dict(fields).get(name, "") for name in ("title", "doi"))
            yield from _rows(block.key, " ".join(re.sub("[{}]", "", _unescaped(title)).split()), found, _unescaped(doi))


def _in_field(name: str, value: str) -> list[str]:
    if commands := _IN_A_COMMAND.findall(value):
        return ["".join(_unescaped(url).split()) for url in commands]
    plain = _unescaped(value)
    if name == "url" and plain.count("://") == 1:
        plain = re.sub(r"[\r\n]\s*", "", plain)  # an editor has wrapped it
    is_in_a_note = name in ("note", "howpublished") and "://" in plain
    return entries.urls_in(plain) if plain and (name == "url" or is_in_a_note or urls.is_web(plain)) else []


def _unescaped(latex: str) -> str:
    plain = _ESCAPED.sub(lambda match: match[1] or ("_" if match[2] else "~"), latex).strip()
    return plain[1:-1] if re.fullmatch(r"\{[^{}]*\}", plain) else plain


def _rows(key: str, title: str, found: list[tuple[str, str]], doi: str) -> Iterator[list[Value]]:
    resolved = f"https://doi.org/{match[0]}" if (match := _DOI.search(doi)) else ""
    fields = {url: field for field, url in reversed(found)}
    for url in dict.fromkeys(url for _, url in found) or ([""] if resolved else []):
        yield [key, title, fields.get(url, ""), url, resolved]
