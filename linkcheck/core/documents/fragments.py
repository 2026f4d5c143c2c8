"""Fragments. Only one that a browser would certainly not find is reported."""

import difflib
import re
from collections.abc import Collection
from urllib.parse import unquote

from linkcheck.core.model.findings import Finding
from linkcheck.core.text import excerpt

# Routes, state and line numbers are read by scripts, and match no element.
_FOR_SCRIPTS = re.compile(r"^[/!?]|[=&]|^L[0-9]+(?:C[0-9]+)?(?:-L?[0-9]+(?:C[0-9]+)?)?$|^lines?-[0-9]+(?:[:-][0-9]+)?$")
_PREFIX = "user-content-"
_MOST_COMPARED = 2000


def anchor_name(fragment: str) -> str:
    """The anchor that the fragment needs, or nothing where any page will do."""
    name = fragment.partition(":~:")[0]
    return "" if name.lower() == "top" or _FOR_SCRIPTS.search(name) else name


def is_found(name: str, anchors: Collection[str]) -> bool:
    decoded = unquote(name)
    return name in anchors or decoded in anchors or _PREFIX + decoded in anchors or _PREFIX + decoded.lower() in anchors


def nearest(name: str, anchors: Collection[str]) -> str:
    wanted = unquote(name).lower()[:200]
    spellings = {anchor.removeprefix(_PREFIX).lower()[:200]: anchor.removeprefix(_PREFIX) for anchor in sorted(anchors)}
    candidates = list(spellings)
    if len(candidates) > _MOST_COMPARED:
        candidates = [each for each in candidates if each[:3] == wanted[:3]][:_MOST_COMPARED]
    close = difflib.get_close_matches(wanted, candidates, n=1)
    return spellings[close[0]] if close else ""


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
