"""Writing to a terminal or a pipe. All text is made printable first, since much of it comes from the checked sites."""

import os
import sys
from collections.abc import Iterable, Sequence
from typing import IO

from linkcheck.core.text import for_a_log, printable

_STYLES = {
    "broken": "1;31",
    "unreachable": "1;33",
    "blocked": "1;35",
    "unknown": "33",
    "ok": "32",
    "skipped": "2",
    "quiet": "2",
    "loud": "1;33",
}


def styled(text: str, style: str, out: IO[str]) -> str:
    has_colour = out.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_STYLES[style]}m{for_a_log(text)}\x1b[0m" if has_colour and style in _STYLES else for_a_log(text)


def say(text: str, style: str = "", out: IO[str] | None = None) -> None:
    out = out or sys.stdout
    print(styled(text, style, out), file=out)


def tell(text: str) -> None:
    """Prints to standard error, so that the message can't mix with a report on standard output."""
    say(text, out=sys.stderr)


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [list(headings), *([printable(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        say("  ".join(map(str.ljust, line, widths)).rstrip(), "" if number else "quiet")


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"
