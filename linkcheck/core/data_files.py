"""Phrases, and the marks by which walls, proxies and parking show themselves, are kept as data."""

import tomllib
from importlib.resources import files
from typing import Any


def load(name: str) -> dict[str, Any]:
    return tomllib.loads((files("linkcheck.core") / "data" / f"{name}.toml").read_text(encoding="utf-8"))
