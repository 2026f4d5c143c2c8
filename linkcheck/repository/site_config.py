"""Reading a generator's configuration and a page's front matter as plain data. Nothing in them is run."""

import json
import tomllib
from datetime import UTC, datetime
from typing import Any

from linkcheck.core.documents.markdown_extensions import FRONT_MATTER

Table = dict[str, Any]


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
        return table(yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except (yaml.YAMLError, RecursionError):
        return None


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
