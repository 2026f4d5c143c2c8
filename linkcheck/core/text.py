"""Making text from users and sites safe to store and show."""

import re
from collections.abc import Callable
from typing import Any

# Control characters, direction overrides, lone surrogates and the two code points that XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_RUNNER_COMMAND = re.compile(r"##[a-z]*\[|^\s*::")
_SURROGATE = re.compile("[\ud800-\udfff]")


def printable(text: str) -> str:
    """Escapes characters that could control a terminal or break a line."""
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def for_a_log(line: str) -> str:
    """Like `printable`, and also defuses CI commands: `##[error]` anywhere in a line, `::error::` at its start."""
    return _RUNNER_COMMAND.sub(lambda mark: f"{mark[0][:-1]} {mark[0][-1]}", printable(line))


def encodable(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def excerpt(text: str, length: int = 80) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else text[: length - 1] + "…"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def with_each_text(data: Any, change: Callable[[str], str], keys_too: bool = False) -> Any:
    """A copy of nested lists and dicts, with `change` applied to every string in them."""
    if isinstance(data, list):
        return [with_each_text(each, change, keys_too) for each in data]
    if isinstance(data, dict):
        return {change(key) if keys_too else key: with_each_text(each, change, keys_too) for key, each in data.items()}
    return change(data) if isinstance(data, str) else data
