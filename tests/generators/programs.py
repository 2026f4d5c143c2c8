"""Installs the real generators, each in a folder of its own that later runs use again."""

import hashlib
import os
import subprocess
import sys

import platformdirs

from tests.support import needs

FOLDER = platformdirs.user_cache_path("linkcheck-generators")


def from_pypi(*packages):
    return _installed(packages, [sys.executable, "-m", "venv", "."], ["bin/pip", "install", "--quiet", *packages])


def from_npm(*packages):
    programs = from_conda("nodejs=24") / "bin"  # the machine's own may be too old
    install = ["env", f"PATH={programs}:{os.defpath}", "npm", "install", "--prefix", ".", "--no-audit", *packages]
    return _installed(packages, install, ["ln", "-s", programs, "bin"])


def from_conda(*packages):
    create = [needs.program("micromamba"), "create", "--yes", "--quiet", "--channel", "conda-forge"]
    return _installed(packages, [*create, "--prefix", "./conda", *packages]) / "conda"


def _installed(packages, *commands):
    folder = FOLDER / hashlib.sha256(" ".join(packages).encode()).hexdigest()[:12]
    if not (done := folder / "installed").exists():
        folder.mkdir(parents=True, exist_ok=True)
        for command in commands:
            subprocess.run(command, cwd=folder, env=_AT_START, check=True)
        done.write_text("\n".join(packages))
    return folder


_AT_START = dict(os.environ)  # the other tests' fixtures take away the proxies and trust roots that a download needs


def run(folder, *command):
    """Runs a program of an installation in the current folder, with no network but loopback."""
    path = os.pathsep.join([f"{folder}/bin", f"{folder}/node_modules/.bin", os.environ["PATH"]])
    private = [
        "unshare",
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        f'{needs.program("ip")} link set lo up; exec "$@"',
        "sh",
    ]
    done = subprocess.run([*private, *command], env=os.environ | {"PATH": path}, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]
