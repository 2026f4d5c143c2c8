"""The readers of documents. The web finds one by media type and the disk by a file's ending."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath

from linkcheck.core.documents import links, markdown
from linkcheck.core.documents.page import Page, to_utf8
from linkcheck.core.model.findings import Link
from linkcheck.core.text import excerpt


class UnreadableError(Exception):
    """A reader failed on a document. The message is one sentence for people."""


@dataclass(frozen=True)
class Document:
    """What a reader found."""

    links: list[Link]
    anchors: list[str] | None = None  # None where a fragment can't be checked


@dataclass(frozen=True)
class Reader:
    media_types: tuple[str, ...]
    suffixes: tuple[str, ...]
    read: Callable[[str, bytes, str], Document]  # takes the URL, the bytes and the Content-Type header, if any
    is_heavy: bool = False  # too slow to run on a worker's event loop


def _html(url: str, body: bytes, content_type: str) -> Document:
    page = Page(url, body, content_type)
    return Document(links.from_page(page), page.anchors())


def _css(url: str, body: bytes, content_type: str) -> Document:
    return Document(links.from_style_sheet(url, to_utf8(body, content_type).decode(errors="replace")))


def _markdown(url: str, body: bytes, content_type: str) -> Document:
    document = markdown.Document(url, to_utf8(body, content_type).decode(errors="replace"))
    return Document(document.links(), document.anchors())


HTML = Reader(("text/html", "application/xhtml+xml"), (".html", ".htm", ".xhtml"), _html)
CSS = Reader(("text/css",), (".css",), _css)
MARKDOWN = Reader((), (".md", ".markdown"), _markdown)
READERS = (HTML, CSS, MARKDOWN)


def for_reply(media_type: str, url: str) -> Reader | None:
    return next((reader for reader in READERS if media_type in reader.media_types), None)


def for_file(path: PurePath) -> Reader | None:
    return next((reader for reader in READERS if path.suffix.lower() in reader.suffixes), None)


def read_safely(reader: Reader, url: str, body: bytes, content_type: str = "") -> Document:
    try:
        return reader.read(url, body, content_type)
    except (KeyboardInterrupt, SystemExit, UnreadableError):
        raise
    except BaseException as error:  # a panic in a library that is written in Rust is no Exception
        raise UnreadableError(f"Reading it failed: {excerpt(str(error) or type(error).__name__, 150)}.") from error
