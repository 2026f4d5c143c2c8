"""The TOML file of accepted findings. People commit and edit it, so updates keep comments and use relative paths."""

import datetime as dt
import json
import os
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from linkcheck.config import found_files
from linkcheck.core import urls
from linkcheck.core.model.accepted import AcceptedLink
from linkcheck.core.model.errors import UsageError
from linkcheck.core.text import encodable, excerpt
from linkcheck.jobs.assessment.source import Source

DEFAULT_FILE = "linkcheck-accepted.toml"
_FILE_HEADER = """\
# Findings that linkcheck still checks, and that don't fail a run. One counts again after its `until` day, or when
# a page that is not among its `pages` links to it. Without `pages` and `page_count`, it is accepted on any page.
"""
_KEYS = {"reason": str, "note": str, "until": object, "pages": list, "page_count": int}
_KINDS = {str: "text in quotes", list: "a list", int: "a number"}
# A table's heading, with the comment lines directly above it.
_TABLE = re.compile(r"""^(?:[ \t]*#.*\n)*[ \t]*(\[[ \t]*(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[\w-]+)[ \t]*\])""", re.M)


def load(named: str | None) -> list[AcceptedLink]:
    """Reads the named file, or else the default file if it exists."""
    if not named and not os.path.isfile(DEFAULT_FILE):
        return []
    path = path_of(named)
    return _parse(_read(path), path)


def path_of(named: str | None) -> Path:
    if not named:
        found_files.require_inside_folder(DEFAULT_FILE, "--accepted")
    return Path(named or DEFAULT_FILE)


def in_force(source: Source, loaded: list[AcceptedLink]) -> list[AcceptedLink]:
    """Returns the entries that apply: those just `loaded` replace a job's stored ones, but add to a schedule's."""
    own = source.accepted()
    return [*own, *loaded] if source.spec.schedule else loaded or own


def last_day(value: object) -> str:
    try:
        return dt.datetime.fromisoformat(str(value).strip()).date().isoformat()
    except ValueError:
        raise UsageError(f"until: {excerpt(str(value))!r} is not a day such as 2030-12-31") from None


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"can't read the accepted file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"the accepted file {path} is not saved as UTF-8") from None


def _parse(text: str, path: Path) -> list[AcceptedLink]:
    try:
        tables = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"the accepted file {path} is not valid TOML: {error}") from None
    folder, entries = path.resolve().parent, []
    for name, table in tables.items():
        try:
            entries.append(_entry(name, table, folder))
        except UsageError as error:
            raise UsageError(f"in {path}, {excerpt(urls.without_userinfo(name))!r}: {error}") from None
    return entries


def _entry(name: str, table: Any, folder: Path) -> AcceptedLink:
    if not isinstance(table, dict):
        raise UsageError('each finding is a table, headed as in ["https://example.com/"]')
    for key, value in table.items():
        if key not in _KEYS:
            raise UsageError(f"the key {key!r} is not one of {', '.join(_KEYS)}; a heading needs quotes")
        if not isinstance(value, _KEYS[key]):
            raise UsageError(f"{key} must be {_KINDS[_KEYS[key]]}")
    pages = table.get("pages")
    is_as_written = table.get("reason") == "invalid_url" or (pages is None and urls.looks_like_url(name))
    return AcceptedLink(
        name if is_as_written and not name.startswith("./") else _absolute_url(name, folder),
        table.get("reason", ""),
        table.get("note", ""),
        last_day(table["until"]) if "until" in table else None,
        None if pages is None else tuple(_absolute_url(str(page), folder) for page in pages),
        table.get("page_count"),
    )


def _absolute_url(name: str, folder: Path) -> str:
    if re.match(r"[a-zA-Z][a-zA-Z0-9+.-]*:", name):
        return name
    path, mark, fragment = name.partition("#")
    path = path.replace("%23", "#").replace("%25", "%")
    return Path(os.path.normpath(folder / path)).as_uri() + mark + fragment


def _relative_url(url: str, folder: Path) -> str:
    if not url.startswith("file:///"):
        return url
    target, mark, fragment = url.partition("#")
    path = os.path.relpath(unquote(target.removeprefix("file://")), folder).replace("%", "%25").replace("#", "%23")
    return (path if path.startswith("../") else f"./{path}") + mark + fragment


def updated(path: Path, entries: Iterable[AcceptedLink]) -> str:
    """Returns the file's text with `entries` merged in, sorted."""
    text, folder = _read(path) if path.exists() else _FILE_HEADER, path.resolve().parent
    known = {entry.url: entry for entry in _parse(text, path)}
    headings = list(_TABLE.finditer(text))
    if len(headings) != len(known):
        raise UsageError(f'in {path}, give each finding one heading of its own, as in ["https://example.com/"]')
    starts = [heading.start() for heading in headings] + [len(text)]
    blocks = {url: text[start:end].strip() for url, start, end in zip(known, starts, starts[1:], strict=False)}
    for entry in entries:
        comments = [line for line in blocks.get(entry.url, "").splitlines() if line.lstrip().startswith("#")]
        blocks[entry.url] = "\n".join([*comments, *_lines(entry, folder)])
    ordered = [blocks[url] for url in sorted(blocks, key=lambda url: _relative_url(url, folder))]
    return "\n\n".join(filter(None, [text[: starts[0]].strip(), *ordered])) + "\n"


def _lines(entry: AcceptedLink, folder: Path) -> list[str]:
    is_in_a_clone = entry.reason != "local_path" or entry.url.startswith(folder.as_uri() + "/")
    name = _relative_url(entry.url, folder) if is_in_a_clone else entry.url
    lines = [f"[{_quoted(name)}]", f"reason = {_quoted(entry.reason)}"]
    if entry.note:
        lines.append(f"note = {_quoted(entry.note)}")
    if entry.until:
        lines.append(f"until = {entry.until}")
    pages = [_quoted(_relative_url(page, folder)) for page in entry.pages or ()]
    if len(pages) == 1:
        lines.append(f"pages = [{pages[0]}]")
    elif pages:
        lines += ["pages = [", *(f"  {page}," for page in pages), "]"]
    if entry.page_count:
        lines.append(f"page_count = {entry.page_count}")
    return lines


def _quoted(text: str) -> str:
    """Quotes text for TOML, which accepts JSON strings. Also escapes control characters that a terminal might obey."""
    quoted = json.dumps(encodable(text), ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]", lambda match: f"\\u{ord(match[0]):04x}", quoted)
