"""Installs linkcheck in .venv, checks the example list, and audits the example site. Needs only Python 3.11+."""

import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COMMANDS = (["check", "examples/urls.txt"], ["audit", "examples/site"])


def install(extras: str = "", *pip_flags: str) -> Path:
    """Returns the environment's folder of programs. It installs again only when the dependencies have changed."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("linkcheck needs Python 3.11 or later")
    programs, stamp = ROOT / ".venv/bin", ROOT / f".venv/installed{extras}"
    wanted = (ROOT / "pyproject.toml").read_text()
    if not stamp.exists() or stamp.read_text() != wanted:
        print("Installing into .venv; this takes a minute.", flush=True)
        venv.create(ROOT / ".venv", with_pip=True, symlinks=True)
        pip = [programs / "python", "-m", "pip", "install", "--quiet", "--quiet", "--disable-pip-version-check"]
        # The pip that comes with Python 3.11 takes three times as long to choose the packages.
        subprocess.run([*pip, *pip_flags, "pip>=25"])
        subprocess.run([*pip, *pip_flags, "-e", f".{extras}"], cwd=ROOT, check=True)
        stamp.write_text(wanted)
    return programs


def main() -> int:
    programs = install()
    for words in COMMANDS:
        print(f"\n$ .venv/bin/linkcheck {' '.join(words)}", flush=True)
        # Both examples have faults, for which the exit status is 1.
        if (status := subprocess.run([programs / "linkcheck", *words], cwd=ROOT).returncode) != 1:
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
