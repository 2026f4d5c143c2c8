"""Matching a user's regular expression with a time limit, since a bad one can backtrack for ever."""

from functools import lru_cache
from typing import Any

from linkcheck.core.model.errors import UsageError
from linkcheck.core.text import excerpt

_TIMEOUT = 1.0  # seconds; a sound pattern takes microseconds


def is_found(pattern: str, text: str) -> bool:
    try:
        return search(pattern, text) is not None
    except TimeoutError:
        advice = "a repeat within a repeat, as in (a+)+, is the usual cause"
        raise UsageError(f"the pattern {excerpt(pattern)} takes too long to match a URL; {advice}") from None


def search(pattern: str, text: str) -> Any:
    """The first match or None. Raises TimeoutError."""
    return _compiled(pattern).search(text, timeout=_TIMEOUT, concurrent=True)


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> Any:
    import regex  # unlike `re`, it can be given a time limit

    return regex.compile(pattern)
