"""The redirect rules of a static host, from `_redirects` or netlify.toml."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote

from linkcheck.repository.tree import Tree

_PLACEHOLDER = re.compile(r"(:[A-Za-z]\w*|/?\*)")
_MOST_HOPS = 10


class HostRedirects:
    def __init__(self, tree: Tree, folders: Iterable[str]) -> None:
        self._exact: dict[str, str] = {}
        self._patterns: list[tuple[re.Pattern[str], list[str], str]] = []
        for start, end, status in (rule for folder in folders for rule in _rules(tree, folder)):
            if start.startswith("/") and not status.startswith("4"):
                self._add(unquote(start).rstrip("/"), end)

    def _add(self, start: str, end: str) -> None:
        parts = _PLACEHOLDER.split(start)
        if len(parts) == 1:
            self._exact.setdefault(start, end)
        elif start.count("*") <= 1:
            names = [":splat" if "*" in part else part for part in parts[1::2]]
            wildcards = {"*": "(.*)", "/*": "(?:/|$)(.*)"}
            pattern = (wildcards.get(part, "([^/]+)") if n % 2 else re.escape(part) for n, part in enumerate(parts))
            self._patterns.append((re.compile("".join(pattern) + "/?"), names, end))

    def chain(self, address: str) -> Iterator[str]:
        """Yields each successive redirect target. The caller stops at the first one that is a file."""
        for _ in range(_MOST_HOPS):
            if (onward := self._onward(address)) is None:
                return
            yield onward
            address = unquote(re.split("[?#]", onward)[0])

    def _onward(self, address: str) -> str | None:
        if (end := self._exact.get(address.rstrip("/"))) is not None:
            return end
        for pattern, names, end in self._patterns:
            if match := pattern.fullmatch(address):
                values = dict(zip(names, match.groups(), strict=True))
                return "".join(values.get(part, part) for part in _PLACEHOLDER.split(end))
        return None


def _rules(tree: Tree, folder: str) -> Iterator[tuple[str, str, str]]:
    for line in tree.text(os.path.join(folder, "_redirects")).splitlines():
        start, *rest = line.split() or [""]
        rest = [word for word in rest if word.startswith(("/", "http")) or "=" not in word]  # drops conditions
        if rest:
            yield start, rest[0], "".join(rest[1:2])
    with suppress(tomllib.TOMLDecodeError, KeyError, TypeError):
        for rule in tomllib.loads(tree.text(os.path.join(folder, "netlify.toml"))).get("redirects", ()):
            yield str(rule["from"]), str(rule["to"]), str(rule.get("status", ""))
