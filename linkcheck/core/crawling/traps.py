"""Crawl traps. A URL is charged to its pattern's budget only when pages of that same pattern led to it.

So an endless calendar, linked only from its own months, runs out of budget, while products on category pages or in the
sitemap are never charged. Pages that bring new URLs of other patterns, as a paginated list does, earn budget back.
"""

import re
from collections import Counter

from linkcheck.core.model.task import CrawlPath
from linkcheck.core.urls import Location, routes

_ID = re.compile(r"(?<![^/=])(?=[a-zA-Z-]*[0-9])[0-9a-fA-F-]{16,}(?![^/&.])|(?<![%0-9])(?<!%[0-9a-fA-F])[0-9]+")
_SESSION = re.compile(
    r"(?<=[?&;])(?:(?:php|j|asp|os)?sess(?:ion)?_?id\w*|sid|zenid|oscsid|cfid|cftoken)=[\w.%-]{12,}", re.I
)
_MOST_SEGMENTS = 30
_MOST_REPEATS = 3
_CYCLE = 8
_PATTERNS_REMEMBERED = 6


def pattern(url: str) -> str:
    location = Location(routes.as_path(url))
    shape = location.authority + _ID.sub("#", location.path)
    if not location.query:
        return shape
    pairs = location.query.split("&")
    # Facets combine without end, so every longer query counts as one pattern.
    return f"{shape}?{'&'.join(sorted(_ID.sub('#', pair) for pair in pairs)) if len(pairs) <= 2 else '*'}"


def grows_for_ever(url: str) -> bool:
    segments = [segment for segment in Location(url).path.split("/") if segment]
    if len(segments) <= _MOST_REPEATS:
        return False
    repeats = Counter(segment for segment in segments if not segment.isdigit())
    return len(segments) > _MOST_SEGMENTS or max(repeats.values(), default=0) > _MOST_REPEATS


def without_session(url: str) -> str | None:
    """The URL with its session id replaced by a constant, or None if it has no session id."""
    common, count = _SESSION.subn("session", url) if "=" in url else (url, 0)
    return common if count else None


def is_charged(own_pattern: str, parent_pattern: str, crawl_path: CrawlPath) -> bool:
    return own_pattern == parent_pattern or crawl_path.patterns.get(own_pattern, 0) >= _CYCLE


def onward(crawl_path: CrawlPath, parent_pattern: str, scope: str) -> CrawlPath:
    """The crawl path for a page's links. Only patterns with a variable part are counted, since only they can loop."""
    patterns = dict(crawl_path.patterns)
    if "#" in parent_pattern or parent_pattern.endswith("*"):
        patterns[parent_pattern] = patterns.pop(parent_pattern, 0) + 1
    return CrawlPath(crawl_path.depth + 1, scope, dict(list(patterns.items())[-_PATTERNS_REMEMBERED:]))
