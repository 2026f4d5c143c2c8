"""Finding the browser that renders pages, without loading Playwright."""

import shutil
from importlib.util import find_spec

from linkcheck.core.model.errors import UsageError

_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")


def find(named: str | None) -> str | None:
    """The program to start, where this machine can render at all."""
    program = next(filter(None, map(shutil.which, [named] if named else _NAMES)), None)
    return program if program and find_spec("playwright") else None


def require(named: str | None) -> None:
    if find_spec("playwright") is None:
        raise UsageError(
            "render: Playwright is missing; install linkcheck with its extra, as in pip install '.[render]'"
        )
    if find(named) is None and named:
        raise UsageError(f"browser: {named} is no program that can be run")
    if find(named) is None:
        raise UsageError(
            "render: no Chromium or Chrome is on PATH; install one (apt install chromium), or give --browser"
        )
