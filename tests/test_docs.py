"""The manual's examples are run, with a site on loopback for example.com."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from linkcheck import Client
from linkcheck.cli.parser import Commands
from linkcheck.config import loading
from linkcheck.core.options.declarations import Options
from linkcheck.monitoring.schedules import schedule_file
from linkcheck.monitoring.sending import webhooks
from tests import reference
from tests.conftest import ROOT
from tests.inputs.test_files import xlsx
from tests.support import needs
from tests.support.processes import PATIENCE
from tests.support.sites import Answer, html, links, redirect

PAGES = [ROOT / "README.md", *sorted(reference.DOCS.glob("*.md"))]
# Status 1 is a finding. Any other command, and any other status, is a failure.
TOLERANT = 'set -e\nlinkcheck() { COMMAND "$@" || [ $? = 1 ]; }\n'


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def with_blocks(language):
    return [pytest.param(page, id=page.stem) for page in PAGES if blocks(page, language)]


@pytest.fixture
def example(site, proxy, monkeypatch):
    """Lays out the files that the examples name, and returns the site."""
    home = Answer(html(links("/docs/", "/missing", "/moved")))
    made = site({"/": home, "/docs/": Answer(), "/moved": redirect("/docs/", 301), "/hook": Answer()})
    listed = [made.url(), made.url("/missing")]
    Path("urls.txt").write_text("\n".join(listed))
    Path("links.xlsx").write_bytes(xlsx(Sheet=[["Owner", "Link"], *(["Sales", url] for url in listed)]))
    Path("proxies.txt").write_text(f"127.0.0.1:{proxy().port}")
    shutil.copytree(ROOT / "examples/site", "public")
    shutil.copy(ROOT / "scrapy.cfg", ".")
    Path("docs").mkdir()
    Path("docs/index.md").write_text("# Manual")
    Path("README.md").write_text("[The manual](docs/index.md#manual)")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("LINKCHECK_API_KEY", "the-api-key")
    return made


def succeeds(*words):
    done = subprocess.run(words, capture_output=True, text=True, timeout=3 * PATIENCE)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("page", with_blocks("sh"))
def test_the_shell_examples_run(page, example, fleet, forked_command, request):
    # A webhook uses the system's name server, which does not know the test's names.
    script = "".join(blocks(page, "sh")).replace(
        "https://example.com/hook", f"http://{example.address}:{example.port}/hook"
    )
    script = script.replace("https://example.com/", example.url())
    script = script.replace("redis://:PASSWORD@redis.example.com:6379/0", fleet.url)
    for program in set(re.findall(r"\b(?:curl|git)(?= )", script)):
        needs.program(program)
    if "http://127.0.0.1:8080" in script:
        script = script.replace("http://127.0.0.1:8080", request.getfixturevalue("server"))
    command = "command linkcheck" if page.stem == "README" else shlex.join(forked_command)
    succeeds("bash", "-c", TOLERANT.replace("COMMAND", command) + script)


def test_the_python_examples_run(example):
    for block in blocks(reference.DOCS / "python-api.md", "python") + blocks(ROOT / "README.md", "python"):
        succeeds(sys.executable, "-c", block.replace("https://example.com/", example.url()))
    assert Path("checked.xlsx").exists()


def test_the_webhook_example_tells_our_signature_from_a_forged_one():
    names = {}
    exec(*blocks(reference.DOCS / "messages.md", "python"), names)
    now = str(int(names["time"].time()))
    headers = {"X-Linkcheck-Timestamp": now, "X-Linkcheck-Signature": webhooks.signature("secret", now, b"{}")}
    assert names["is_authentic"](b"secret", headers, b"{}")
    assert not names["is_authentic"](b"secret", headers, b"{ }")


def test_commands_that_are_only_shown_have_real_flags():
    shown = [line for page in PAGES for block in blocks(page, "text") for line in block.splitlines()]
    parsed = [Commands().parse(shlex.split(line, True)[1:]) for line in shown if line.startswith("linkcheck ")]
    assert {"fleet.worker", "fleet.serve"} <= {each.handler for each in parsed}


def test_the_config_examples_and_profiles_load(monkeypatch, store):
    texts = [block for page in PAGES for block in blocks(page, "toml")]
    for text in texts + [path.read_text() for path in (ROOT / "settings").glob("*.toml")]:
        for name in re.findall(r"\$\{(\w+)\}", text):
            monkeypatch.setenv(name, "value")
        Path("given.toml").write_text(text)
        if text.startswith("[schedules."):
            Path("links.xlsx").write_bytes(xlsx(Sheet=[["Link"], ["https://example.com/"]]))
            assert {step.action for step in schedule_file.apply(store, Path("given.toml"), Options(), False, True)} == {
                "added"
            }
        else:
            assert loading.load({}, "given.toml") != loading.load({})


def test_the_generated_tables_are_current():
    stale = [page.name for page in PAGES if reference.refreshed(page.read_text()) != page.read_text()]
    assert not stale, "run `python -m tests.reference`"


def test_every_route_is_documented(server):
    paths = httpx.get(f"{server}/openapi.json").json()["paths"]
    routes = {f"{method.upper()} {path.removeprefix('/api/v1')}" for path in paths for method in paths[path]}
    documented = re.findall(r"`((?:GET|POST|PATCH|DELETE) /\S*)`", (reference.DOCS / "rest-api.md").read_text())
    assert set(documented) == routes - {"GET /healthz"}


def test_the_manual_has_no_broken_link():
    with Client() as client:
        found = client.audit([*PAGES, ROOT / "CONTRIBUTING.md"], internal_only=True)
    assert len(found) > len(PAGES) and not [result.url for result in found.broken]


def test_the_example_site_has_its_planted_faults():
    with Client() as client:
        found = client.audit(ROOT / "examples/site")
    assert len(found.broken) == 4
    assert {result.reason for result in found.broken} == {"not_found", "missing_fragment"}
