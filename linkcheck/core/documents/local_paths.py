"""Links that name a place on a disk, and whether that can be only their author's."""

import re
from urllib.parse import unquote

from linkcheck.core.model.findings import Finding

FINDING = Finding("local_path", "It is a path on its author's own computer, so readers don't have it.")
# A path from the root that was meant for a disk, though it could be one of a site.
PERSONAL = re.compile(r"/[A-Za-z]:[/\\]|/(?:Users|home)/[^/]+/(?:Desktop|Documents|Downloads|Library|Pictures)/")

_PATH = re.compile(r"file://(?=/(?!/))|file:/(?=/(?:users|home)/)|(?=[a-z]:/)", re.I)  # any other host is a share
# Installed software is in the same place for each reader, and its manual may point there.
_INSTALLED = re.compile(
    r"/(?:usr|etc|opt|proc|sys|dev|var/(?:lib|log)|Applications|Library|System|android_asset|android_res)(?:/|$)"
    r"|/?[a-z]:/(?:Windows|Program ?(?:Files|Data))\b",
    re.I,
)
_MOUNTED = re.compile(r"/?[f-z]:/|/(?:Volumes|mnt(?!/[a-e]/)|net|srv)/", re.I)
_OF_A_DISK = re.compile(r"/(?:(?:Users|home)/[^/]+|usr|etc|opt|var|tmp|mnt|Volumes)/")
_SCHEME = re.compile(r"(?!file:)[a-z][a-z0-9+.-]+:", re.I)


def judged(screened: Finding, url: str, element: str) -> Finding:
    """Replaces the finding of a link that is skipped for its scheme, if no reader can open it."""
    plain = unquote(url[:300]).replace("\\", "/")
    start = _PATH.match(plain) if screened.reason == "unsupported_scheme" else None
    if start is None or _INSTALLED.match(plain, start.end()):
        return screened
    # Colleagues may all have a share under one drive letter. Office and PDF viewers open it, while browsers don't.
    may_be_shared = element.startswith(("page ", "slide ", "bookmark")) and _MOUNTED.match(plain, start.end())
    return screened if may_be_shared else FINDING


def as_reference(target: str) -> str:
    """The URL, or relative URL, for a target that a desktop program takes for a path."""
    if _SCHEME.match(target):
        return target
    has_scheme = target[:5].lower() == "file:"
    path = re.sub(r"\\|%5[Cc]", "/", target[5:] if has_scheme else target)
    if relative := re.match(r"//+(?=\.\.?/)", path):
        return path[relative.end() :]
    if has_scheme:
        return "file:" + path if path.startswith("/") else path
    if target.startswith("\\\\"):
        return "file://" + path  # a share's name need not be valid as a URL's host
    return "file://" + path if _OF_A_DISK.match(path) else path
