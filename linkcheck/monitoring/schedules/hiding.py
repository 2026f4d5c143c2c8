"""Placeholders for a schedule's secrets, wherever its settings are shown. Given back, one keeps its secret."""

import hashlib
import re
from collections.abc import Callable, Mapping
from typing import Any

from linkcheck.core import urls
from linkcheck.core.model.errors import UsageError
from linkcheck.core.options import targets
from linkcheck.core.options.declarations import SECRET_OPTIONS

_PLACEHOLDER = re.compile(r"(?:[a-z]+://)?hidden-[0-9a-f]{8}")
Path = tuple[str, ...]  # the keys that lead to a value


def _with_each_text(data: Any, change: Callable[[Path, str], str], path: Path = ()) -> Any:
    if isinstance(data, Mapping):
        return {key: _with_each_text(each, change, (*path, key)) for key, each in data.items()}
    if isinstance(data, list | tuple):
        return [_with_each_text(each, change, path) for each in data]
    return change(path, data) if isinstance(data, str) else data


def _start_of_secret(path: Path, text: str) -> int:
    return text.rfind(" ") + 1 if path[0] == "owner" else 0


def _split(path: Path, text: str) -> tuple[str, str]:
    """The part that may be shown, and the secret after it."""
    start = _start_of_secret(path, text)
    has_login = urls.has_userinfo(text) or "?" in text
    is_secret = path[0] in SECRET_OPTIONS or (path[0] == "files" and "://" in text and has_login)
    is_open = targets.is_mail(text[start:]) or path[-1] == "user_agent" or not is_secret
    return (text, "") if is_open else (text[:start], text[start:])


def _placeholder(salt: str, path: Path, secret: str) -> str:
    """It depends on the path, so that a secret can't be moved to where it would be shown or sent elsewhere."""
    scheme = re.match(r"[a-z]+://|", secret)
    return f"{scheme and scheme[0]}hidden-{hashlib.sha256(repr((salt, path, secret)).encode()).hexdigest()[:8]}"


def hidden(table: Mapping[str, Any], salt: str) -> dict[str, Any]:
    def hide(path: Path, text: str) -> str:
        shown, secret = _split(path, text)
        return shown + _placeholder(salt, path, secret) if secret else text

    return dict(_with_each_text(table, hide))


def revealed(given: Mapping[str, Any], stored: Mapping[str, Any], salt: str) -> dict[str, Any]:
    """`given`, with each placeholder replaced by the secret in `stored` that it stands for."""
    secrets: dict[tuple[Path, str], str] = {}

    def note(path: Path, text: str) -> str:
        secret = _split(path, text)[1]
        secrets[path, _placeholder(salt, path, secret)] = secret
        return text

    def reveal(path: Path, text: str) -> str:
        start = _start_of_secret(path, text)
        if not (path[0] in (*SECRET_OPTIONS, "files") and (found := _PLACEHOLDER.fullmatch(text, start))):
            return text
        if (path, found[0]) not in secrets:
            raise UsageError(f"{path[0]}: {found[0]} is no secret that this schedule has there; give the value itself")
        return text[: found.start()] + secrets[path, found[0]]

    _with_each_text(stored, note)
    return {key: value if key == "urls" else _with_each_text(value, reveal, (key,)) for key, value in given.items()}
