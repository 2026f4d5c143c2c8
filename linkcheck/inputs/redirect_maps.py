"""Reads the target and status that a row of a redirect map expects."""

import re

from linkcheck.core import urls
from linkcheck.core.model.seeds import Chunk, Plan
from linkcheck.core.text import encodable, excerpt
from linkcheck.inputs.columns import Row
from linkcheck.inputs.limits import InputError

_NOTHING = re.compile(r"[-–—]*|n/?a|nan|none|null", re.I)
_STATUS = re.compile(r"(?:[^\W\d]+[ =(]+){0,2}([1-5][0-9]{2})(?:[.,]0+)?(?:[ ),:][^\d/]*)?")
_STATUS_WORDS = {"permanent": 301, "temporary": 302, "gone": 410}
_LONGEST_STATUS = 30


def located(text: str, base_url: str | None) -> str:
    """Resolves a path against the base URL. With a base URL, `about.html` is a path; without one it is a host name."""
    if not base_url or not text or re.match(r"[a-z][a-z0-9+.-]*:|//|www\.", text, re.I):
        return text
    if text.partition("/")[0].lower() == urls.Location(base_url).authority:
        return text
    try:
        return urls.resolve(base_url if base_url.endswith("/") else base_url + "/", text)
    except urls.InvalidUrlError:
        return text


def of_row(row: Row, old: str, target_at: int | None, status_at: int | None, base_url: str | None) -> Plan | None:
    target = "" if target_at is None else row.url(target_at)
    written = "" if status_at is None else row.text(status_at)
    status = _status(written)
    if status is None and not _NOTHING.fullmatch(written):
        raise InputError(
            f"in row {row.number + 1:,}, the status {excerpt(written, 40)!r} is not one such as 301 or 410"
        )
    if (instead := _status(target)) and (instead >= 400 or not base_url):  # a status such as "410" in the target column
        target, status = "", status or instead
    if _NOTHING.fullmatch(target):
        return Plan(None, status) if status else None
    try:
        is_path = target.startswith("/") and not base_url
        target = urls.resolve(urls.normalise(old), target) if is_path else urls.normalise(located(target, base_url))
    except urls.InvalidUrlError:
        target = excerpt(target, 200)  # an invalid target matches no response, so the row fails and shows it
    return Plan(encodable(target), status)


def has_non_ascii_target(chunk: Chunk) -> bool:
    """A plan's target is percent-encoded, so its row must show that it wasn't written that way."""
    planned = zip(chunk.plans, chunk.rows, strict=False)
    return any(plan and re.search("%[C-F]|xn--", plan.target or "") and not str(row).isascii() for plan, row in planned)


def _status(text: str) -> int | None:
    match = _STATUS.fullmatch(text) if len(text) <= _LONGEST_STATUS else None
    return int(match[1]) if match else _STATUS_WORDS.get(text.lower())
