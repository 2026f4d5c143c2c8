"""The types for a link in a file and for the target that it resolves to."""

from typing import NamedTuple

from linkcheck.core.model.findings import Finding


class Reference(NamedTuple):
    """A parsed link that has no scheme."""

    name: str  # the path, percent-decoded
    fragment: str = ""
    element: str = "a"
    is_markup: bool = False  # whether the link is in an HTML tag
    query: str = ""


class OnDisk(NamedTuple):
    """A file or folder, which may be missing. `reason` and `detail` become its finding."""

    path: str
    reason: str = "ok"
    detail: str = "The file exists."
    shows: str | None = None  # the file that has the anchors, if not `path`; "" if anchors can't be checked
    by_address: bool = False  # the link names the built page, so the generator leaves its fragment as it is


class Elsewhere(NamedTuple):
    """A URL, with its finding if it needs no request."""

    url: str
    finding: Finding | None = None


Target = OnDisk | Elsewhere


def missing(path: str, detail: str = "There is no such file.") -> OnDisk:
    return OnDisk(path, "not_found", detail)


def unknowable(path: str, detail: str) -> OnDisk:
    return OnDisk(path, "generated", detail)
