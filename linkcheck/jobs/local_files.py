"""HTML, Markdown and CSS files on disk, and which file a link means."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from linkcheck.core import urls
from linkcheck.core.documents import links
from linkcheck.core.documents.markdown import Document
from linkcheck.core.documents.page import Page, to_utf8
from linkcheck.core.model.errors import UsageError
from linkcheck.core.model.findings import Link
from linkcheck.core.options.declarations import Options

HTML, MARKDOWN = (".html", ".htm", ".xhtml"), (".md", ".markdown")
_READ = (*HTML, *MARKDOWN, ".css")
_LEFT_OUT = ("node_modules", "__pycache__", "site-packages")
# Without a base URL, a file gets a made-up one. Relative links keep the marker, and links from the root lose it.
_ORIGIN = "https://files.invalid"
_MARKER = _ORIGIN + "/-on-disk-"


@dataclass(frozen=True)
class Source:
    path: Path
    root: Path  # what a link that starts with a slash starts from


@dataclass(frozen=True)
class Parsed:
    links: list[Link]
    anchors: list[str] | None
    is_truncated: bool


def sources(paths: Sequence[Path]) -> Iterator[Source]:
    for given in paths:
        if not given.is_dir() and given.suffix.lower() not in _READ:
            raise UsageError(f"{given} is not HTML, Markdown or CSS; `linkcheck check` reads lists of URLs")
        found = list(_walk(given)) if given.is_dir() else [given]
        if not found:
            raise UsageError(f"there is no HTML or Markdown file in {given}")
        folder = given if given.is_dir() else given.parent
        repository = next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
        yield from (Source(path, repository if path.suffix.lower() in MARKDOWN else folder) for path in found)


def _walk(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _LEFT_OUT)
        yield from (Path(parent, name) for name in sorted(names) if name.lower().endswith(_READ))


def parse(path: Path, url: str, most_bytes: int) -> Parsed:
    if not path.is_file():
        raise OSError(0, "Not a regular file")
    with path.open("rb") as file:
        body, is_truncated = file.read(most_bytes), bool(file.read(1))
    if path.suffix.lower() in HTML:
        page = Page(url, body)
        return Parsed(links.from_page(page), page.anchors(), is_truncated)
    text = to_utf8(body, "").decode(errors="replace")
    if path.suffix.lower() in MARKDOWN:
        document = Document(url, text)
        return Parsed(document.links(), document.anchors(), is_truncated)
    return Parsed(links.from_style_sheet(url, text), None, is_truncated)


class Mapper:
    def __init__(self, options: Options) -> None:
        self._base = options.base_url and options.base_url.rstrip("/") + "/"
        self._remaps = [tuple(remap.split(maxsplit=1)) for remap in options.remap]
        for _, replacement in self._remaps:
            if not urls.is_web(replacement) and not os.path.isdir(replacement):
                raise UsageError(f"remap: {replacement} is neither an http or https URL nor a folder")

    def url_of(self, source: Source) -> str:
        if self._base and source.path.suffix.lower() not in MARKDOWN:
            return self._base + quote(os.fsencode(source.path.relative_to(source.root)))
        return _MARKER + quote(os.fsencode(source.path))

    def locate(self, target: str, source: Source) -> Path | str:
        """The file that a link's target stands for, or else the URL to check."""
        if self._base and target.startswith(_ORIGIN + "/") and not target.startswith(_MARKER):
            target = urls.resolve(self._base, target.removeprefix(_ORIGIN))
        for prefix, replacement in self._remaps:
            start = _ORIGIN + prefix if prefix.startswith("/") and target.startswith(_ORIGIN) else prefix
            if target.startswith(start):
                rest = target.removeprefix(start)
                return (
                    urls.resolve("about:blank", replacement + rest)
                    if urls.is_web(replacement)
                    else _file(Path(replacement), rest)
                )
        if target.startswith(_MARKER):
            return _file(Path("/"), target.removeprefix(_MARKER))
        for prefix in filter(None, (_ORIGIN + "/", self._base)):
            if (target + "/").startswith(prefix):
                return _file(source.root, target[len(prefix) :])
        return target


def _file(folder: Path, rest: str) -> Path:
    """As static hosts serve them: a folder by its index, and a page without its ending."""
    name = unquote(rest.partition("?")[0], errors="surrogateescape").replace("\0", "%00")
    path = Path(os.path.abspath(folder / name.lstrip("/")))
    candidates = (str(path), f"{path}/index.html", f"{path}/index.htm", f"{path}.html")
    if name.endswith("/") and os.path.isfile(path):
        return path / "index.html"  # a file is no folder
    return Path(next(filter(os.path.isfile, candidates), path))
