"""Hugo's settings, which may be spread over several files, and whose keys have no case."""

import re
from collections.abc import Callable
from functools import cache

from linkcheck.repository import matching, site_config
from linkcheck.repository.site_config import Table
from linkcheck.repository.tree import Tree, joined

_FLAGS = {"builddrafts": "D", "buildfuture": "F", "buildexpired": "E"}


def lowered(value: object) -> Table:
    return {key.lower(): each for key, each in site_config.table(value).items()}


def tables(value: object) -> list[Table]:
    return [lowered(each) for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)]


def applies(rule: Table, kind: str, path: str, language: str) -> bool:
    """Whether the target of a cascade or a permalink takes in the page at this logical path."""
    target = lowered(rule.get("target", rule.get("_target")))
    facts = {"kind": kind, "path": f"/{path}", "lang": language}
    patterns = {key: each.lower() for key, each in target.items() if key in facts and isinstance(each, str)}
    if len(patterns) < len(target):
        return False  # it depends on how the site is built
    return all(
        any(matching.fits(facts[key], each) for each in pattern.strip("{}").split(","))
        for key, pattern in patterns.items()
    )


def _of_build_commands(tree: Tree, top: str) -> Table:
    """The settings that all of the repository's builds give as options."""
    netlify = site_config.parse(tree.text(joined(top, "netlify.toml")), ".toml") or {}
    production = lowered(lowered(netlify.get("context")).get("production"))
    scripts = [site_config.text((lowered(netlify.get("build")) | production).get("command"))]
    scripts += map(tree.text, tree.files(joined(top, ".github/workflows")))
    builds = re.findall(r"(?<![\w/-])hugo(?: build)?(?= +-|$)(.*)", "\n".join(scripts).replace("\\\n", " "), re.M)
    given = {name: rf"(?i:--{name})(?!=false)| -[DEF]*{letter}" for name, letter in _FLAGS.items()}
    return {name: True for name, flag in given.items() if builds and all(re.search(flag, each) for each in builds)}


class Settings:
    def __init__(self, tree: Tree, folder: str, mark: str, load: Callable[[str], Table]) -> None:
        self._layers = [] if tree.is_folder(mark) else [load(mark)]
        for environment in ("_default", "production"):
            for path in tree.files(joined(folder, f"config/{environment}")):
                if path.endswith((".toml", ".yaml", ".yml", ".json")):
                    key, *language, _ = path.rpartition("/")[2].lower().split(".")
                    table = lowered(load(path))
                    if language:
                        table = {"languages": {language[0]: table if key == "languages" else {key: table}}}
                    elif key not in ("hugo", "config"):
                        table = {key: table.get(key, table)}
                    self._layers.append(table)
        self._layers.append(_of_build_commands(tree, tree.top_of(folder)))
        self.get = cache(self._find)

    def _find(self, *keys: str) -> object:
        """The value below these keys. Tables are merged, and otherwise the last file wins."""
        values: list[object] = [*self._layers]
        for key in keys:
            values = [table[key] for table in map(lowered, values) if key in table]
        merged = {key: each for value in values for key, each in lowered(value).items()}
        return merged or (values[-1] if values else None)

    def text(self, *keys: str, default: str = "") -> str:
        return site_config.text(self.get(*keys), default)

    def is_on(self, *keys: str) -> bool:
        return site_config.is_on(self.get(*keys))
