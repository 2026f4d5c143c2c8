"""What some tests need beside Python. Without it they are skipped, which `--no-skips` turns into a failure."""

import functools
import glob
import os
import shutil
import subprocess

import pytest

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_SYSTEM_FOLDERS = ("/usr/local/sbin", "/usr/sbin")  # Debian keeps servers there, off an ordinary user's PATH


def find(*names):
    path = os.pathsep.join([os.environ.get("PATH", ""), *_SYSTEM_FOLDERS])
    return next(filter(None, (shutil.which(name, path=path) for name in names)), None)


def program(*names, package=None):
    """The path of the first of these programs that is installed. Each must also be listed in .ci/run."""
    return find(*names) or pytest.skip(f"needs {names[0]}: apt install {package or names[0]}")


def browser():
    """The path of a Chromium: the system's, or else the one that Playwright has downloaded."""
    return browser_if_any() or pytest.skip("needs Chromium: apt install chromium")


def browser_if_any():
    return find(*BROWSERS) or _playwrights_browser()


@functools.cache
def _playwrights_browser():
    home = os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or os.path.expanduser("~/.cache/ms-playwright")
    found = max(glob.glob(f"{glob.escape(home)}/chromium_headless_shell-*/*/*headless?shell"), default=None)
    # It comes without the system libraries that it needs.
    return found if found and subprocess.run([found, "--version"], capture_output=True).returncode == 0 else None
