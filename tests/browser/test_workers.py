"""Which worker renders, and what becomes of its browser."""

import asyncio
import os
import signal
import subprocess
from pathlib import Path

import pytest

from linkcheck import Client
from linkcheck.crawl.browser.chromium import Chromium, LaunchError
from tests.conftest import QUICK
from tests.support import needs
from tests.support.apps import app
from tests.support.processes import until
from tests.support.sites import html


def living_processes():
    """Each one's parent."""
    listed = subprocess.check_output([needs.program("ps", package="procps"), "-A", "-o", "pid=,ppid=,stat="], text=True)
    return {int(own): int(parent) for own, parent, state in map(str.split, listed.splitlines()) if state[0] != "Z"}


def descendants(pid):
    found, parents = {pid}, living_processes()
    while more := {own for own, parent in parents.items() if parent in found} - found:
        found |= more
    return found - {pid}


@pytest.mark.slow
def test_pages_wait_for_a_worker_with_a_browser_which_does_not_outlive_it(site, own_redis, spawn):
    program, host, plain = needs.browser(), app(site), site({"/": html()})
    spawn("worker", "--redis", own_redis.url, env=os.environ | {"PATH": ""})
    with Client(own_redis.url, workers=0, render="auto", **QUICK) as client:
        job = client.submit([host.url("/swim"), plain.url()])
        until(lambda: (status := client.status(job)).finished == 1 and "browser" in " ".join(status.notices))
        worker = spawn("worker", "--redis", own_redis.url, "--browser", program)
        status = client.wait(job)
    assert (status.counts["broken"], status.notices) == (1, [])
    started = descendants(worker.pid)
    assert len(started) > 2
    worker.send_signal(signal.SIGKILL)
    until(lambda: not started & living_processes().keys())


def test_a_missing_browser_is_named_before_the_run(site, run):
    host = app(site)
    missing = run("check", host.url(), "--render", "auto", env={"PATH": ""})
    misnamed = run("check", host.url(), "--render", "auto", "--browser", "chromimu")
    assert (missing.returncode, misnamed.returncode, host.requests) == (2, 2, [])
    assert "apt install chromium" in missing.stderr and "chromimu" in misnamed.stderr


def test_explain_shows_what_the_browser_saw(site, run, rendering, fleet):
    told = run("explain", app(site).url("/swim"), "--screenshot", "seen.png", "--redis", fleet.url, "--workers", "0")
    assert told.returncode == 1
    assert "The browser asks for GET" in told.stdout and "“Page not found”" in told.stdout
    assert Path("seen.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_a_browser_that_dies_at_launch_gives_way_to_the_next_or_fails_the_run(site, run):
    url, folder = app(site).url("/swim"), Path("bin").resolve()
    folder.mkdir()
    (dying := folder / "chromium-headless-shell").write_text("#!/bin/sh\nexit 1\n")
    dying.chmod(0o755)
    (folder / "google-chrome").symlink_to(needs.browser())
    alone = run("check", url, "--render", "auto", "--browser", dying)
    assert (alone.returncode, "1 unknown" in alone.stdout, "No browser would start" in alone.stdout) == (3, True, True)
    assert run("check", url, "--render", "auto", env={"PATH": f"{folder}:{os.environ['PATH']}"}).returncode == 1


@pytest.mark.parametrize(
    ("words", "is_driver", "cause"),
    [
        ("No usable sandbox!", False, "its sandbox needs namespaces"),
        ("Failed to move to new namespace: PID namespaces supported", False, "its sandbox needs namespaces"),
        ("error while loading shared libraries: libatomic.so.1", True, "Playwright's driver does not run"),
    ],
)
def test_a_failed_launch_names_a_cause_that_another_browser_would_not_mend(words, is_driver, cause, monkeypatch):
    (dying := Path("program").resolve()).write_text(f"#!/bin/sh\necho '{words}' >&2\nexit 1\n")
    dying.chmod(0o755)
    if is_driver:
        monkeypatch.setenv("PLAYWRIGHT_NODEJS_PATH", str(dying))

    async def open_a_tab():
        browser = Chromium([str(dying)])
        with pytest.raises(LaunchError, match=cause):
            await browser.tab("job", "agent").__aenter__()
        await browser.close()

    asyncio.run(open_a_tab())
