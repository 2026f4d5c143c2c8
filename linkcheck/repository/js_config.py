"""Reading the literals in a configuration that is written in JavaScript or TypeScript. Nothing in it is run."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from linkcheck.repository import site_config
from linkcheck.repository.site_config import Table
from linkcheck.repository.tree import Tree, ancestors, is_within, joined

_TOKEN = re.compile(
    r"""(?P<comment>//.*|/\*(?s:.*?)(?:\*/|\Z))
    |(?P<string>'(?:\\.|[^'\\\n])*+'?|"(?:\\.|[^"\\\n])*+"?|`(?s:\\.|[^`\\])*+`?)
    |(?<=[(,:=])[ ]?/(?![/*])(?:\\.|\[[^]\n]{0,200}]|[^/\\\n])*+/?  # a regular expression
    |[\w$]+|\S""",
    re.X,
)
_OPERATOR = re.compile(r"\s*[+?.|&]")
_IMPORT = re.compile(r"""(?:\bfrom|\brequire\()\s*['"]([^'"\n]+)['"]""")
_INLINE_SCRIPT = re.compile(r"<script\b[^<>]*>(.*?)(?:</script|\Z)", re.I | re.S)
_SCRIPTS = (".js", ".mjs", ".cjs", ".ts", ".mts")


@dataclass(frozen=True)
class Code:
    """A token, or an expression whose value can't be known. `name` is how it begins."""

    name: str


class Script:
    """The object literals of a file and of the files that it imports from the repository."""

    def __init__(self, tree: Tree, top: str, *paths: str) -> None:
        self.objects: list[Table] = []
        self.packages: list[str] = []  # those that are imported
        self._constants: dict[object, object] = {Code("true"): True, Code("false"): False}
        files = list(filter(tree.is_file, paths))
        for path in files:
            for name in _IMPORT.findall(tree.text(path)):
                if not name.startswith("."):
                    self.packages.append(name)
                elif (file := _imported(tree, path, name)) and file not in files and is_within(file, top):
                    files.append(file)
        for path in reversed(files):  # so that an imported constant is known where it is used
            text = tree.text(path)
            for script in _INLINE_SCRIPT.findall(text) if path.endswith(".html") else [text]:
                self._read(script)
        self.objects.reverse()  # the main file's outermost object is now the first

    def all(self, key: str) -> list[object]:
        return [each[key] for each in self.objects if key in each]

    def get(self, key: str) -> object:
        return next(iter(self.all(key)), None)

    def names(self, *keys: str) -> Iterator[str]:
        """The plugins in the lists with those keys."""
        for listed in (each for key in keys for each in self.all(key)):
            yield from map(name_of, listed if isinstance(listed, list | dict) else [listed])

    def _read(self, text: str) -> None:
        # For each open bracket, the entries between its commas. An entry is a list of tokens and values.
        opened: list[list[list[object]]] = [[[]]]
        for token in _TOKEN.finditer(text):
            word = token[0]
            if word in "{[(":
                opened.append([[]])
            elif word == ",":
                opened[-1].append([])
            elif not token["comment"]:
                value = self._closed(word, opened.pop()) if word in "}])" and len(opened) > 1 else _literal(token)
                entry = opened[-1][-1]
                if entry[-1:] == [Code("=")] and len(entry) > 1 and isinstance(entry[-2], Code):
                    is_whole = not isinstance(value, Code) and not _OPERATOR.match(text, token.end())
                    self._constants[entry[-2]] = value if is_whole else entry[-2]
                entry.append(value)

    def _closed(self, bracket: str, entries: list[list[object]]) -> object:
        entries = list(filter(None, entries))
        if bracket == "]":
            return [*map(self._value, entries)]
        if bracket == ")":
            return self._value(entries[0]) if len(entries) == 1 else Code("(")
        found: Table = {}
        for key, *rest in entries:
            value = self._value(rest[1:] if rest[1:] and rest[0] == Code(":") else [key, *rest])
            found[key.name if isinstance(key, Code) else site_config.text(key)] = value
        self.objects.append(found)
        return found

    def _value(self, parts: list[object]) -> object:
        first = parts[0]
        if len(parts) == 1 or parts[1] in (Code("as"), Code("satisfies")):
            return self._constants.get(first, first) if isinstance(first, Code) else first
        if first == Code("require") and isinstance(parts[-1], str):
            return Code(parts[-1])
        return first if isinstance(first, Code) else Code("an expression")


def _imported(tree: Tree, path: str, name: str) -> str | None:
    stem = joined(os.path.dirname(path), re.sub(r"\.[cm]?[jt]s$", "", name))
    return next(filter(tree.is_file, (stem + part + ending for part in ("", "/index") for ending in _SCRIPTS)), None)


def _literal(token: re.Match[str]) -> object:
    is_plain = token["string"] and "${" not in token[0]
    return re.sub(r"\\(.)", r"\1", token[0][1:-1]) if is_plain else Code(token[0])


def name_of(plugin: object) -> str:
    """A plugin is listed as a name, a call, or either with its settings."""
    first = plugin[0] if isinstance(plugin, list) and plugin else plugin
    return first.name if isinstance(first, Code) else site_config.text(first, "without a name")


def is_literal(value: object) -> bool:
    """Whether all entries of a list or object are written out, so that none is computed or spread into it."""
    entries = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]
    return not any(isinstance(each, Code) for each in entries)


def dependencies(tree: Tree, folder: str) -> dict[str, str]:
    """Maps each package that a package.json in or above the folder asks for to its major version, or "" if unknown."""
    found, top = {}, tree.top_of(folder)
    for each in reversed([each for each in ancestors(folder) if is_within(each, top)]):
        manifest = site_config.parse(tree.text(joined(each, "package.json")), ".json") or {}
        for kind in ("dependencies", "devDependencies"):
            for name, wanted in site_config.table(manifest.get(kind)).items():
                found[name] = major[1] if (major := re.match(r"[~^v]?(\d+)\b", site_config.text(wanted))) else ""
    return found
