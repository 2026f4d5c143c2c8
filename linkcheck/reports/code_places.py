"""A finding's locations as GitHub and SARIF need them: a path from the repository's root, and a line."""

import os
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from linkcheck.core.model.findings import Referrer
from linkcheck.core.model.results import Result, shown


class CodePlace(NamedTuple):
    path: str | None  # None for a page on the web, and for a listed URL
    line: int = 1
    column: int | None = None
    where: str = ""  # the web page, or the page or slide of a document, where path and line don't apply


def of(result: Result) -> Iterator[CodePlace]:
    """Yields one location for each referrer, or a single one if the result has no referrer."""
    if result.referrers:
        yield from map(_of_referrer, result.referrers)
    else:
        yield CodePlace(from_root(result.url) if result.url.startswith("file:///") else None)


def _of_referrer(place: Referrer) -> CodePlace:
    if not place.url.startswith("file:///"):
        return CodePlace(None, place.line or 1, place.column, shown(place.url))
    if place.element.startswith(("page ", "slide ")):
        return CodePlace(from_root(place.url), where=place.element)
    return CodePlace(from_root(place.url), place.line or 1, place.column)


def message(result: Result, place: CodePlace) -> str:
    warnings = (notice.detail for notice in result.warnings)
    found_on = [f"Found on {place.where}"] if place.where else []
    return " ".join([f"{shown(result.url)}:", result.detail, *warnings, *found_on])


def from_root(url: str) -> str:
    path = unquote(url.partition("#")[0].removeprefix("file://"))
    return os.path.relpath(path, _root_of(os.path.dirname(path), os.getcwd()))


@lru_cache(maxsize=4096)
def _root_of(folder: str, otherwise: str) -> str:
    if os.path.exists(os.path.join(folder, ".git")):
        return folder
    return otherwise if folder == os.path.dirname(folder) else _root_of(os.path.dirname(folder), otherwise)
