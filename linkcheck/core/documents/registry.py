"""The readers for each document format, chosen by media type on the web and by file ending on disk."""

from dataclasses import dataclass, field
from importlib import import_module
from os import PathLike, fspath
from os.path import splitext

from linkcheck.core.documents.scans import Dialect, Place
from linkcheck.core.model.findings import Link
from linkcheck.core.text import excerpt

_GITHUB = Dialect()
_OFFICE = "application/vnd.openxmlformats-officedocument."
# These media types are too generic to trust, so the URL's ending decides.
_VAGUE_TYPES = ("", "text/plain", "application/octet-stream", "binary/octet-stream", "application/json")


class UnreadableError(Exception):
    """A reader failed on a document. The message is one sentence for people."""


@dataclass(frozen=True)
class Document:
    """The links and anchors of a document."""

    links: list[Link]
    anchors: list[str] | None = None  # None where a fragment can't be checked
    leads_to: str | None = None  # the target of an immediate meta refresh
    # For a source text that was read without a URL:
    places: list[Place] = field(default_factory=list)  # one for each link
    undefined: list[Link] = field(default_factory=list)  # references whose label has no definition
    sections: list[tuple[int, str]] = field(default_factory=list)  # each heading's offset and main anchor
    includes: list[str] = field(default_factory=list)
    has_unknown_anchors: bool = False  # its generator may add others


@dataclass(frozen=True)
class Reader:
    function: str  # as `module.name`, imported on first use: a run should not pay for formats that it doesn't meet
    suffixes: tuple[str, ...]
    media_types: tuple[str, ...] = ()
    is_heavy: bool = False  # too slow to run on a worker's event loop
    is_text: bool = True

    def read(self, url: str, body: bytes, content_type: str = "", dialect: Dialect = _GITHUB) -> Document:
        """HTML and CSS need a URL. Without one, the other formats return relative links unresolved."""
        module, name = self.function.split(".")
        document: Document = getattr(import_module(f"{__package__}.{module}"), name)(url, body, content_type, dialect)
        return document


HTML = Reader("web_formats.read_html", (".html", ".htm", ".xhtml"), ("text/html", "application/xhtml+xml"))
CSS = Reader("web_formats.read_css", (".css",), ("text/css",))
MARKDOWN = Reader(
    "source_texts.read_markdown", (".md", ".markdown", ".mdown", ".mkd"), ("text/markdown", "text/x-markdown"), True
)
MDX = Reader("source_texts.read_mdx", (".mdx",), ("text/mdx",), True)
PANDOC = Reader("source_texts.read_pandoc", (".qmd", ".rmd"), (), True)
RST = Reader("source_texts.read_rst", (".rst", ".rest"), ("text/x-rst", "text/prs.fallenstein.rst"), True)
NOTEBOOK = Reader("source_texts.read_notebook", (".ipynb",), ("application/x-ipynb+json",), True)
PDF = Reader("pdf.read", (".pdf",), ("application/pdf", "application/x-pdf"), True, False)
DOCX = Reader("office.read_docx", (".docx",), (_OFFICE + "wordprocessingml.document",), True, False)
PPTX = Reader("office.read_pptx", (".pptx",), (_OFFICE + "presentationml.presentation",), True, False)
MANIFEST = Reader("manifest.read", (".webmanifest",), ("application/manifest+json",))
READERS = (HTML, CSS, MARKDOWN, MDX, PANDOC, RST, NOTEBOOK, PDF, DOCX, PPTX, MANIFEST)
_BY_SUFFIX = {suffix: reader for reader in READERS for suffix in reader.suffixes}
_BY_TYPE = {media_type: reader for reader in READERS for media_type in reader.media_types}


def for_reply(media_type: str, url: str, expects: str = "") -> Reader | None:
    if expects == "manifest":  # it may come with any type
        return MANIFEST
    if media_type not in _VAGUE_TYPES:
        return _BY_TYPE.get(media_type)
    by_ending = for_file(url.partition("?")[0].partition("://")[2].partition("/")[2])
    return None if by_ending in (HTML, CSS) else by_ending  # a browser would not take it for either


def for_file(path: str | PathLike[str]) -> Reader | None:
    return _BY_SUFFIX.get(splitext(fspath(path))[1].lower())


def read_safely(reader: Reader, url: str, body: bytes, content_type: str = "", dialect: Dialect = _GITHUB) -> Document:
    try:
        return reader.read(url, body, content_type, dialect)
    except (KeyboardInterrupt, SystemExit, UnreadableError):
        raise
    except BaseException as error:  # a panic in a library that is written in Rust is no Exception
        raise UnreadableError(f"Reading it failed: {excerpt(str(error) or type(error).__name__, 150)}.") from error
