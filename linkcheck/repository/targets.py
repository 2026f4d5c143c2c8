"""What a link in a file turns out to mean."""

from typing import NamedTuple

from linkcheck.core.model.findings import Finding


class Reference(NamedTuple):
    """A link without a scheme, taken apart."""

    name: str  # its path, with escapes undone
    fragment: str = ""
    element: str = "a"
    is_markup: bool = False  # it stands in an HTML tag


class OnDisk(NamedTuple):
    """A file or folder, or where one should be. `reason` is the row's."""

    path: str
    reason: str = "ok"
    detail: str = "The file exists."
    shows: str | None = None  # the file whose anchors count, where that is another; empty where none can be told


class Elsewhere(NamedTuple):
    """A URL, with its finding if it needs no request."""

    url: str
    finding: Finding | None = None


Target = OnDisk | Elsewhere


def missing(path: str, detail: str = "There is no such file.") -> OnDisk:
    return OnDisk(path, "not_found", detail)


def unknowable(path: str, detail: str) -> OnDisk:
    return OnDisk(path, "generated", detail)
