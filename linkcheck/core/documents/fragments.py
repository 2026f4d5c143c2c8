"""Checking fragments. One is reported as missing only if a browser would certainly not find it."""

import re
from collections.abc import Collection
from urllib.parse import unquote

from linkcheck.core.model.findings import Finding
from linkcheck.core.text import excerpt

# Routes, state and line numbers are read by scripts, and match no element.
_FOR_SCRIPTS = re.compile(
    r"^[/!?]|[=&]|^L[0-9]+(?:C[0-9]+)?(?:-L?[0-9]+(?:C[0-9]+)?)?$|^line(?:s?-|Number)[0-9]+(?:[:-][0-9]+)?$"
)
# Stands among a page's anchors if it has scripts and no anchor with a slash, so that `#inbox/7` may be a route.
ANY_ROUTE = "*/*"
_PREFIX = "user-content-"
_LINE_RANGE = re.compile(r"([0-9]{1,7})-([0-9]{1,7})")
_LONGEST_COMPARED = 200
_LEAST_LIKENESS = 60  # per cent


def anchor_name(fragment: str) -> str:
    """The anchor that the fragment needs, or nothing where any page will do."""
    name = fragment.partition(":~:")[0]
    return "" if name.lower() == "top" or _FOR_SCRIPTS.search(name) else name


def is_found(name: str, anchors: Collection[str]) -> bool:
    decoded = unquote(name)
    if name in anchors or decoded in anchors or _PREFIX + decoded in anchors or _PREFIX + decoded.lower() in anchors:
        return True
    if "/" in name and ANY_ROUTE in anchors:  # unless it is a heading's anchor, mistyped
        return not any(name.lower().replace("/", joint) in anchors for joint in ("", "-"))
    # Source listings give each line an anchor, and a script marks a range of them.
    lines = _LINE_RANGE.fullmatch(name)
    return lines is not None and lines[1] in anchors and lines[2] in anchors and str(int(lines[1]) + 1) in anchors


def nearest(name: str, anchors: Collection[str]) -> str:
    """The anchor that is spelled most like the name, or nothing where none comes close."""
    from rapidfuzz import fuzz, process  # here, since most runs miss no anchor

    spellings = [anchor.removeprefix(_PREFIX) for anchor in anchors if anchor != ANY_ROUTE]
    wanted = unquote(name).lower()[:_LONGEST_COMPARED]
    close = process.extract(
        wanted, spellings, scorer=fuzz.ratio, processor=str.lower, score_cutoff=_LEAST_LIKENESS, limit=None
    )
    # Ties go by spelling, so that the order of the anchors never changes a result.
    return min(spelling for spelling, likeness, _ in close if likeness == close[0][1]) if close else ""


def missing(page: Finding, target: str, name: str, nearest_anchor: str) -> Finding:
    """The finding for a fragment that is missing from a page that works."""
    hint = f" The nearest is #{excerpt(nearest_anchor)}." if nearest_anchor else ""
    return Finding(
        "missing_fragment",
        f"The page works, but has no anchor #{excerpt(unquote(name))}.{hint}",
        page.status_code,
        page.attempts,
        page.elapsed_ms,
        page.checked_at,
        page.final_url or target,
        page.redirects,
        suggestion=f"{page.final_url or target}#{nearest_anchor}" if nearest_anchor else None,
        trace=page.trace,
    )
