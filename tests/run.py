"""Installs what the tests need in .venv, and runs them. Needs only Python 3.11+. Arguments go to pytest.

A test that needs a program which is not there is skipped, with a line that says what to install.
"""

import os
import runpy
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The tests wait a good deal, so more of them than cores can run at once. conftest.py forms the groups.
PYTEST = ("-m", "pytest", "-q", "-rfEs", "-n", "5", "--dist", "loadgroup")


def get_browser(programs):
    if any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        return
    print("No Chromium is on PATH, so Playwright is asked for its own.", flush=True)
    with suppress(subprocess.SubprocessError):
        words = [programs / "playwright", "install", "--only-shell", "chromium"]
        subprocess.run(words, capture_output=True, timeout=180, check=True)
        return
    print("It could not be downloaded. The tests that need a browser will be skipped.", flush=True)


def main(arguments):
    # Modules are compiled when they are first imported, since most of those that are installed never are.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    programs = runpy.run_path(str(ROOT / "examples/run.py"))["install"]("[dev]", "--no-compile")
    if arguments == ["--install-only"]:
        return 0
    get_browser(programs)
    return subprocess.run([programs / "python", *PYTEST, *arguments], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
