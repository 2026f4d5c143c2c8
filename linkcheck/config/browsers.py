"""Finding the browser that renders pages, without loading Playwright."""

import shutil
from importlib.util import find_spec

from linkcheck.core.model.errors import UsageError

_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")


def find(named: str | None) -> list[str]:
    """Returns the browsers to try in order, since an installed one may not start. Empty if rendering is impossible."""
    programs = dict.fromkeys(filter(None, map(shutil.which, [named] if named else _NAMES)))
    return list(programs) if programs and find_spec("playwright") else []


def require(named: str | None) -> None:
    if find_spec("playwright") is None:
        raise UsageError(
            "render: Playwright is missing; install linkcheck with its extra, as in pip install '.[render]'"
        )
    if find(named):
        return
    if named:
        raise UsageError(f"browser: {named} is no program that can be run")
    raise UsageError("render: no Chromium or Chrome is on PATH; install one (apt install chromium), or give --browser")
