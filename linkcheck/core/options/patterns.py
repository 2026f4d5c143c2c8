"""Searching with a user's regular expression, which may take for ever on an ordinary URL."""

from functools import lru_cache
from typing import Any

from linkcheck.core.model.errors import UsageError
from linkcheck.core.text import excerpt

_PATIENCE = 1.0  # seconds; a sound pattern takes microseconds


def is_found(pattern: str, text: str) -> bool:
    try:
        return _compiled(pattern).search(text, timeout=_PATIENCE, concurrent=True) is not None
    except TimeoutError:
        advice = "a repeat within a repeat, as in (a+)+, is the usual cause"
        raise UsageError(f"the pattern {excerpt(pattern)} takes too long to match a URL; {advice}") from None


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> Any:
    import regex  # unlike `re`, it can be given a time limit

    return regex.compile(pattern)
