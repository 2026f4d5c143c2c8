"""Phrases, and the marks by which walls, proxies and parking show themselves, are kept as data."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def load(name: str) -> dict[str, Any]:
    """Shared between its callers, so not to be changed."""
    return tomllib.loads((files("linkcheck.core") / "data" / f"{name}.toml").read_text(encoding="utf-8"))
