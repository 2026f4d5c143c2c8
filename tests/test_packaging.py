"""Installing as users do. No test may reach a package index, so the dependencies are lent from this environment."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.support import needs
from tests.support.sites import Answer


def call(*words, **details):
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(words, capture_output=True, text=True, env=clean, **details)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    shutil.copytree(ROOT / "linkcheck", folder / "linkcheck")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def wheel(source):
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", cwd=source)
    return next((source / "dist").glob("*.whl"))


def git_url(source):
    needs.program("git")
    for words in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@a.test", "commit", "-m", "test"],
    ):
        call("git", *words, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_works_from_an_empty_folder(source, package, site, tmp_path):
    clean, empty = tmp_path / "clean", tmp_path / "empty"
    venv.create(clean, symlinks=True)
    packages = next(clean.glob("lib/*/site-packages"))
    (packages / "lent.pth").write_text(sysconfig.get_path("purelib"))
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check", "--ignore-installed")
    call(clean / "bin/python", "-m", "pip", "install", *offline, package(source))
    empty.mkdir()
    assert (
        Path(
            call(clean / "bin/python", "-c", "import linkcheck; print(linkcheck.__path__[0])", cwd=empty).strip()
        ).parent
        == packages
    )
    assert "1 ok" in call(clean / "bin/linkcheck", "check", site({"/": Answer()}).url(), "-o", "report.html", cwd=empty)
    assert (empty / "report.html").exists() and not (packages / "settings").exists()
