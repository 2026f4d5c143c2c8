"""Asking the Wayback Machine for a copy of a broken link."""

import json
from urllib.parse import urlencode

from linkcheck.core import urls

PACE_NAME = "wayback-api"  # rate-limited separately from a job's own links to the archive
RATE = 19 / 60  # no limit is published; this stays under 20 a minute
_BEFORE_ALL_COPIES = "19960101"
WORTH_ASKING = frozenset({"not_found", "gone", "soft_404", "parked", "no_such_domain"})


def question(api: str, url: str, reason: str = "") -> str:
    """The API URL for the newest copy; for soft 404s and parked domains the oldest, as newer ones may be dead too."""
    query = {"url": urls.without_userinfo(url)}
    if reason in ("soft_404", "parked"):
        query["timestamp"] = _BEFORE_ALL_COPIES
    return f"{api}{'&' if '?' in api else '?'}{urlencode(query)}"


def snapshot(answer: bytes) -> str | None:
    """The URL of a copy that was taken while the page worked."""
    try:
        closest = json.loads(answer)["archived_snapshots"]["closest"]
        url = urls.resolve("about:blank", closest["url"])
        return url if urls.is_web(url) and str(closest["status"]).startswith("2") else None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
