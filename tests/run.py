"""Installs what the tests need in .venv, and runs them. Needs only Python 3.11+. Arguments go to pytest."""

import runpy
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

if __name__ == "__main__":
    programs = runpy.run_path(str(ROOT / "examples/run.py"))["install"]("[dev]")
    if not any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        subprocess.run([programs / "playwright", "install", "--only-shell", "chromium"], check=True)
    # The tests mostly wait, so more of them than cores can run at once.
    sys.exit(subprocess.run([programs / "python", "-m", "pytest", "-q", "-n", "4", *sys.argv[1:]], cwd=ROOT).returncode)
