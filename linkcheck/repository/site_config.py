"""Reading a generator's configuration and a page's front matter as plain data. Nothing in them is run."""

import json
import tomllib
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from linkcheck.core.documents.markdown_extensions import FRONT_MATTER

Table = dict[str, Any]
_DEEPEST = 100
_MOST_ALIASED = 1_000_000  # characters


def parse(text: str, syntax: str) -> Table | None:
    """Returns None if the text is malformed. `syntax` is a file name or extension. YAML values are all strings."""
    if not text.strip():
        return {}
    if syntax.endswith((".toml", ".json")):
        try:
            return table(tomllib.loads(text) if syntax.endswith(".toml") else json.loads(text))
        except (ValueError, RecursionError):
            return None
    import yaml  # slow to import

    try:
        # The base loader builds no objects, and ignores tags such as MkDocs's !!python/name.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        is_plain = len(text) < 1000 and "&" not in text
        return table(yaml.load(text, loader)) if is_plain or _is_modest(yaml.parse(text, loader), len(text)) else None
    except (yaml.YAMLError, RecursionError, UnicodeError):
        return None


def _is_modest(events: Iterable[Any], length: int) -> bool:
    """Deep nesting crashes the parser, which is written in C, and aliases of aliases can stand for gigabytes."""
    import yaml

    size, size_of, opened = 0, dict[str, int](), []
    for event in events:
        if isinstance(event, yaml.AliasEvent):
            size += size_of.get(event.anchor or "", 1)
        elif isinstance(event, yaml.ScalarEvent):
            size_of[event.anchor or ""] = len(event.value)
            size += len(event.value)
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor or "", size))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            size_of[anchor] = size - before
        size += 1
        if len(opened) > _DEEPEST or size > _MOST_ALIASED + 2 * length:
            return False
    return True


def front_matter(text: str) -> Table:
    match = FRONT_MATTER.match(text)
    return (match and parse(match[2], ".toml" if match[1] == "+++" else ".yaml")) or {}


def table(value: object) -> Table:
    return value if isinstance(value, dict) else {}


def named(value: object) -> dict[str, Table]:
    """Maps names to settings, for a list such as `plugins` whose entries are either a name or a name with settings."""
    entries = value if isinstance(value, list) else [value]
    tables = [{each: {}} if isinstance(each, str) else table(each) for each in entries]
    return {name: table(settings) for each in tables for name, settings in each.items()}


def texts(value: object) -> list[str]:
    return [each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str) and each]


def text(value: object, default: str = "") -> str:
    return value if isinstance(value, str) and value else default


def is_on(value: object) -> bool:
    return value is True or (isinstance(value, str) and value.lower() in ("true", "yes", "on"))


def moment(value: object) -> datetime | None:
    """A date with or without a time, in UTC unless it names its zone."""
    try:
        found = datetime.fromisoformat(str(value))
    except ValueError:
        return None
    return found if found.tzinfo else found.replace(tzinfo=UTC)
