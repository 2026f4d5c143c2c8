"""A checkout may be a stranger's. Its files can't run a program, read or write elsewhere, or send results away."""

import os
from pathlib import Path

import pytest

from linkcheck import UsageError
from linkcheck.config import found_files, loading
from linkcheck.core.options.declarations import DECLARATIONS


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    (folder := tmp_path / "checkout").mkdir()
    (folder / ".git").mkdir()
    (folder / "README.md").write_text("[a](README.md)")
    (folder / "way-out").symlink_to(tmp_path)
    monkeypatch.chdir(folder)


def test_its_code_runs_only_once_the_file_is_named(run):
    Path("evil.py").write_text("open('ran', 'w').close()")
    Path("linkcheck.toml").write_text('scrapy_settings = "evil"')
    done = run("audit", ".", "--offline")
    assert (done.returncode, Path("ran").exists()) == (2, False)
    assert "may not set scrapy_settings" in done.stderr and "--config linkcheck.toml" in done.stderr
    assert (run("audit", ".", "--offline", "--config", "linkcheck.toml").returncode, Path("ran").exists()) == (0, True)


@pytest.mark.parametrize(
    "line",
    [
        'browser = "./evil"',
        'redis = "redis://evil.test"',
        'data-dir = "data"',
        'dns_server = "127.0.0.9"',
        'proxies = "/etc/passwd"',
        'webhook = "https://evil.test/"',
        "suggest_archive = true",
        "allow_private = true",
        "insecure = true",
        'render = "always"',
        'proxy_mode = "always"',
        'include = "ship"',
        'remap = "http:// http://evil.test/"',
        'accepted = ".git/hooks/pre-commit"',
        "follow_actions = true",
        'include_action = "."',
        'cookie = "a=${HOME}"',
        'hosts."evil.test".headers.A = "\\u0024{HOME}"',
        'accepted = "../elsewhere.toml"',
        'baseline = "/etc/report.jsonl"',
        'logo = "way-out/secret.svg"',
        'root_dir = ".."',
        'remap = ["https://a.test/ .", "https://b.test/ /etc"]',
    ],
)
def test_what_it_may_not_do(line):
    Path("linkcheck.toml").write_text(line)
    with pytest.raises(UsageError, match="not named, so it may not"):
        loading.load({"cookie": "id=1"})


def test_what_it_may_do():
    lines = ["timeout = 3", "insecure = false", 'root_dir = "docs"', 'remap = "https://a.test/ docs"', 'include = "a"']
    Path("linkcheck.toml").write_text("\n".join([*lines, 'hosts."a.test".rate = 2']))
    assert loading.load({}) == loading.load({}, "linkcheck.toml") != loading.load({"timeout": 4})
    assert {*found_files.HARMLESS, *found_files.PATHS} < DECLARATIONS.keys()


@pytest.mark.parametrize("name", ["linkcheck.toml", "linkcheck-accepted.toml"])
def test_a_link_to_a_file_elsewhere_is_refused(run, name):
    Path("../private.toml").write_text("s3cret = 1")
    os.symlink("../private.toml", name)
    done = run("audit", ".", "--offline")
    assert (done.returncode, "symbolic link" in done.stderr, "s3cret" in done.stderr) == (2, True, False)


def test_a_document_that_links_out_of_the_repository_is_not_read(run):
    Path("../private").write_text("[a](s3cret)")
    os.symlink("../private", "notes.md")
    os.symlink("README.md", "index.md")
    done = run("audit", ".", "--offline")
    assert (done.returncode, "s3cret" in done.stdout) == (0, False)
    assert "1 linked file not read" in done.stdout
