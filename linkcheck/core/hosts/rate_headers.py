"""What a reply's headers say about when to come back: Retry-After, and the several forms of RateLimit."""

import re
from datetime import UTC
from email.utils import parsedate_to_datetime

_NUMBER = re.compile(r"[0-9]{1,15}(\.[0-9]+)?")
_PREFIXES = ("ratelimit-", "x-ratelimit-", "x-rate-limit-")
_REMAINING = tuple(f"{prefix}remaining" for prefix in _PREFIXES)
_RESET = ("x-ratelimit-reset-after", *(f"{prefix}reset" for prefix in _PREFIXES))
_PARAMETER = re.compile(r"\b(r|remaining|t|reset)=([0-9]{1,9})")
_EPOCH_SECONDS, _EPOCH_MILLISECONDS = 1e9, 1e12  # a reset above these is a point in time, and not a duration


def retry_after(headers: dict[str, str], now: float) -> float | None:
    """The seconds that Retry-After asks for, or None where it is absent or odd."""
    value = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return min(float(value), 1e9)
    until = _timestamp(value)
    if until is None:
        return None
    # The server's own Date spares us the difference between its clock and ours.
    return max(0.0, until - (_timestamp(headers.get("date", "")) or now))


def allowance(headers: dict[str, str], now: float) -> tuple[int | None, float | None]:
    """How many requests the host has left for us, and the seconds until it has more."""
    if "ratelimit" in headers:
        # `"name";r=0;t=30` for each of several limits, or in earlier drafts `remaining=0, reset=30`.
        limits = [_parameters(each) for each in re.split(r',\s*(?=["a-z][^=,]*;)', headers["ratelimit"])]
        return min(limits, key=lambda limit: (limit[0] is None, limit[0] or 0, -(limit[1] or 0)))
    left = next((headers[name] for name in _REMAINING if name in headers), "")
    reset = next((headers[name] for name in _RESET if name in headers), "")
    return int(float(left)) if _NUMBER.fullmatch(left) else None, _seconds_until(reset, headers, now)


def _parameters(limit: str) -> tuple[int | None, float | None]:
    found = {name: int(value) for name, value in _PARAMETER.findall(limit)}
    return found.get("r", found.get("remaining")), found.get("t", found.get("reset"))


def _seconds_until(reset: str, headers: dict[str, str], now: float) -> float | None:
    if not _NUMBER.fullmatch(reset):
        return retry_after({"retry-after": reset, "date": headers.get("date", "")}, now) if reset else None
    number = float(reset)
    if number < _EPOCH_SECONDS:
        return number
    moment = number / 1000 if number >= _EPOCH_MILLISECONDS else number
    return max(0.0, moment - (_timestamp(headers.get("date", "")) or now))


def _timestamp(text: str) -> float | None:
    try:
        moment = parsedate_to_datetime(text)
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
    except (ValueError, OverflowError):
        return None
