"""The links of a PDF file's annotations and bookmarks, to URLs and files. No script runs and no stream is drawn."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import suppress

from pypdf import PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError, PyPdfError
from pypdf.generic import PdfObject, TextStringObject

from linkcheck.core.documents.paged import Found, paged_document
from linkcheck.core.documents.registry import Document, UnreadableError
from linkcheck.core.documents.scans import Dialect

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it logs every flaw that it recovers from

_URL = re.compile(r"[a-z][a-z0-9+.-]+:/|mailto:", re.I)
_PROGRAM = re.compile(r"[\w-]+(?:\.exe)?", re.I)  # the system looks for it along its PATH
_SPECIAL_IN_A_URL = re.compile(r"[%?]|(?<!\.pdf)#", re.I)
_MOST_STEPS = 100_000  # and one for each byte; objects that are shared can stand for billions of links


def read(url: str, body: bytes, content_type: str, dialect: Dialect) -> Document:
    try:
        return paged_document(url, "page", _targets(PdfReader(io.BytesIO(body)), _MOST_STEPS + len(body)))
    except (FileNotDecryptedError, DependencyError):
        raise UnreadableError("It is a PDF file that needs a password.") from None
    except PyPdfError:
        raise UnreadableError("It is no PDF file, or a damaged one.") from None


def _targets(reader: PdfReader, most_steps: int) -> Iterator[Found]:
    base = _text(_at(reader.root_object, "/URI", "/Base"))
    actions = ((each, owner, number) for owner, number in _owners(reader) for each in _chain(_at(owner, "/A"), "/Next"))
    for step, (action, owner, number) in enumerate(actions):
        if step > most_steps:
            raise UnreadableError("It is a PDF file that repeats its links too many times to be read.")
        kind, title = _at(action, "/S"), "" if number else _text(_at(owner, "/Title"))
        if uri := _text(_at(action, "/URI")):
            yield Found(uri, number, title, base)
        elif kind in ("/GoToR", "/GoToE", "/Launch"):
            file = _at(action, "/F") or _at(action, "/Win", "/F")
            name = _file_name(file)
            if not (kind == "/Launch" and _PROGRAM.fullmatch(name)):
                is_url = _at(file, "/FS") == "/URL" or _URL.match(name)
                yield Found(name, number, title, escaped="" if is_url else _escaped(name))


def _owners(reader: PdfReader) -> Iterator[tuple[object, int | None]]:
    """The annotations, each with its page's number, and the bookmarks."""
    for number, page in enumerate(reader.pages, 1):
        yield from ((annotation, number) for annotation in _each(_at(page, "/Annots")))
    yield from ((bookmark, None) for bookmark in _chain(_at(reader.root_object, "/Outlines"), "/Next", "/First"))


def _file_name(specification: object) -> str:
    if _at(specification, "/EF"):
        return ""  # the file is embedded in this one
    names = (_at(specification, key) for key in ("/UF", "/F", "/Unix", "/DOS"))
    return next(filter(None, map(_text, (specification, *names))), "")


def _escaped(name: str) -> str:
    """In a file specification, /C/a is on drive C, and //a is on a server."""
    name = re.sub(r"^/([A-Zc])/", r"\1:/", re.sub(r"^//", r"\\\\", name))
    return _SPECIAL_IN_A_URL.sub(lambda match: f"%{ord(match[0]):02X}", name)


def _text(value: object) -> str:
    """Most programs write UTF-8 without the mark that the standard asks for. Other text is hardly ever valid UTF-8."""
    if isinstance(value, bytes):
        return value.decode(errors="replace").strip("\0")
    if isinstance(value, TextStringObject) and value.autodetect_pdfdocencoding:
        with suppress(UnicodeDecodeError):
            return value.original_bytes.decode()
    return str(value).strip("\0") if isinstance(value, str) else ""


def _at(value: object, *keys: str) -> object:
    """The value at the end of those keys, or None. A damaged file may have any type anywhere."""
    for key in keys:
        value = value[key] if isinstance(value, dict) and key in value else None
    return value


def _each(value: object) -> list[object]:
    items = value if isinstance(value, list) else [value]
    return [item.get_object() for item in items if isinstance(item, PdfObject)]


def _chain(first: object, *keys: str) -> Iterator[object]:
    """The dictionary and all that those keys lead on to, each once, even in a ring. Any other step gives None."""
    waiting, seen = [first], dict[int, object]()
    while waiting:
        if isinstance(item := waiting.pop(), dict) and id(item) not in seen:
            seen[id(item)] = item
            yield item
            waiting += [each for key in keys if key in item for each in reversed(_each(item[key]))]
        else:
            yield None
