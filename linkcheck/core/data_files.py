"""Loads the TOML files in data/: word lists, and the signatures of bot walls, proxies and parking services."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def load(name: str) -> dict[str, Any]:
    """The result is cached and shared, so callers must not change it."""
    return tomllib.loads((files("linkcheck.core") / "data" / f"{name}.toml").read_text(encoding="utf-8"))
